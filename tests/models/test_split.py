from datetime import date

import pytest

from flight_delays.models.split import SPLITS, TooLittleData, model_splits, split_days
from flight_delays.periods import between, days_in


def days(first, last):
    return [day for period in between(first, last) for day in days_in(period)]


def starts(splits):
    return {name: min(d for d in splits if splits[d] == name) for name in set(splits.values())}


def test_the_last_fifth_is_the_test_period_and_the_rest_is_in_time_order():
    splits = split_days(days("2013-01", "2013-12"), None)
    assert list(splits.values()) == sorted(splits.values(), key=SPLITS.index)
    assert starts(splits) == {
        "train": date(2013, 1, 1),
        "early_stopping": date(2013, 9, 13),
        "calibration": date(2013, 9, 27),
        "gap": date(2013, 10, 18),
        "test": date(2013, 10, 20),
    }


def test_with_36_months_the_last_twelve_are_the_test_period():
    assert starts(split_days(days("2017-01", "2019-12"), None))["test"] == date(2019, 1, 1)
    assert starts(split_days(days("2017-02", "2019-12"), None))["test"] == date(2019, 6, 2)


def test_planning_learns_only_from_months_that_were_published_before_its_test_period():
    found = starts(model_splits(days("1995-01", "1995-10"), "1995-09", "planning"))
    assert (found["gap"], found["test"]) == (date(1995, 7, 1), date(1995, 9, 1))
    short = days("1995-01", "1995-04")
    assert model_splits(short, None, "planning") == split_days(short, None)


def test_test_from_sets_it():
    assert starts(split_days(days("1995-01", "1995-10"), "1995-09"))["test"] == date(1995, 9, 1)


@pytest.mark.parametrize(
    ("have", "test_from", "words"),
    [
        (days("2019-01", "2019-01")[:7], None, "the lake has 7"),
        (days("2019-01", "2019-02"), "2019-03", "after the last flight"),
        (days("2019-01", "2019-02"), "2019-01", "only 0 days"),
    ],
)
def test_too_little_data_says_why(have, test_from, words):
    with pytest.raises(TooLittleData, match=words):
        split_days(have, test_from)

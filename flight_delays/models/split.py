"""Shares the labelled days out, in time order only, and says when there are too few."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import date, timedelta

from flight_contracts.contract import PUBLICATION_DAYS, SPLIT
from flight_delays.periods import first_day, period_of

SPLITS = ("train", "early_stopping", "calibration", "gap", "test")
MIN_DAYS = 20
MIN_PUBLISHED_DAYS = 50


class TooLittleData(Exception):
    """Why no model can be trained. The lake is sound, so this is no failure."""


def split_days(
    days: Sequence[date], test_from: str | None, gap_days: int = SPLIT.gap_days
) -> dict[date, str]:
    """Each day's split. The days must be sorted and distinct."""
    if len(days) < MIN_DAYS:
        raise TooLittleData(
            f"training needs {MIN_DAYS} days of flights with a departure delay, and the lake has "
            f"{len(days)}. Load more months."
        )
    if not test_from and len({period_of(day) for day in days}) >= SPLIT.long_history_months:
        months = sorted({period_of(day) for day in days})
        test_from = months[-SPLIT.long_history_test_months]
    if test_from:
        test = bisect_left(days, first_day(test_from))
    else:
        test = len(days) - round(len(days) * SPLIT.short_history_test_share)
    if test == len(days):
        raise TooLittleData(
            f"the test period starts in {test_from}, after the last flight ({days[-1]}). "
            "Choose an earlier --test-from."
        )
    gap = bisect_left(days, days[test] - timedelta(gap_days))
    calibration = gap - min(round(gap * SPLIT.calibration_share), SPLIT.max_calibration_days)
    stopping_days = min(round(gap * SPLIT.early_stopping_share), SPLIT.max_early_stopping_days)
    early_stopping = calibration - stopping_days
    if not 0 < early_stopping < calibration < gap:
        raise TooLittleData(
            f"only {gap} days of flights come before the test period, which starts on "
            f"{days[test]}. Load earlier months, or choose a later --test-from."
        )
    starts = (early_stopping, calibration, gap, test)
    return {day: SPLITS[sum(n >= start for start in starts)] for n, day in enumerate(days)}


def model_splits(days: Sequence[date], test_from: str | None, model: str) -> dict[date, str]:
    """planning's gap goes back to its own cutoff: BTS had not published the days since. A lake
    with too few days before that keeps the short gap."""
    splits = split_days(days, test_from)
    test = next(day for day, split in splits.items() if split == "test")
    published = first_day(period_of(test - timedelta(PUBLICATION_DAYS)))
    if model == "planning" and bisect_left(days, published) >= MIN_PUBLISHED_DAYS:
        return split_days(days, test_from, (test - published).days)
    return splits

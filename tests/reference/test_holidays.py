from datetime import date

from flight_delays.reference.holidays import holiday_windows


def test_thanksgiving_is_the_fourth_thursday_of_five():
    november = {day.day: near for day, near in holiday_windows(2018).items() if day.month == 11}
    assert sorted(november) == [*range(8, 15), *range(19, 26)]
    assert (november[22], november[8]) == (("Thanksgiving", 0), ("Veterans Day", -3))


def test_december_sees_thanksgiving_and_the_new_year():
    near = holiday_windows(2013)
    assert near[date(2013, 12, 1)] == ("Thanksgiving", 3)
    assert near[date(2013, 12, 29)] == ("New Year's Day", -3)


def test_juneteenth_starts_in_2021():
    assert [date(y, 6, 19) in holiday_windows(y) for y in (2020, 2021)] == [False, True]

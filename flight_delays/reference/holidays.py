"""The US federal holidays, on the days on which they fall rather than those that are observed."""

from datetime import date, timedelta
from functools import cache

WINDOW_DAYS = 3

_MONDAY, _THURSDAY = 1, 4
# Name, month, earliest day, weekday if the day moves, and the first year.
_RULES = (
    ("New Year's Day", 1, 1, None, 0),
    ("Martin Luther King Jr. Day", 1, 15, _MONDAY, 0),
    ("Washington's Birthday", 2, 15, _MONDAY, 0),
    ("Memorial Day", 5, 25, _MONDAY, 0),
    ("Juneteenth", 6, 19, None, 2021),
    ("Independence Day", 7, 4, None, 0),
    ("Labor Day", 9, 1, _MONDAY, 0),
    ("Columbus Day", 10, 8, _MONDAY, 0),
    ("Veterans Day", 11, 11, None, 0),
    ("Thanksgiving", 11, 22, _THURSDAY, 0),
    ("Christmas Day", 12, 25, None, 0),
)


@cache
def holiday_windows(year: int) -> dict[date, tuple[str, int]]:
    """Each of the year's days that is near a holiday, with its name and the days after it."""
    near = {}
    for its_year in (year, year + 1):
        for name, month, earliest, weekday, first_year in _RULES:
            day = date(its_year, month, earliest)
            day += timedelta((weekday - day.isoweekday()) % 7 if weekday else 0)
            for offset in range(-WINDOW_DAYS, WINDOW_DAYS + 1) if its_year >= first_year else ():
                near[day + timedelta(offset)] = (name, offset)
    return {day: holiday for day, holiday in near.items() if day.year == year}

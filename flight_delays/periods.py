"""Months, spelt YYYY-MM so that they sort as text."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from flight_contracts.contract import FIRST_PERIOD
from flight_delays.errors import UserError


def parse_period(text: str) -> str:
    match = re.fullmatch(r"([0-9]{4})[-/](0?[1-9]|1[0-2])", text.strip())
    if not match:
        raise UserError(f"{text!r} is not a month. Write it as YYYY-MM, such as 2024-01.")
    period = f"{match[1]}-{int(match[2]):02}"
    if period < FIRST_PERIOD:
        raise UserError(f"{period} is before {FIRST_PERIOD}, the first month that BTS published.")
    return period


def period_of(day: date) -> str:
    return f"{day.year:04}-{day.month:02}"


def first_day(period: str) -> date:
    return date.fromisoformat(f"{period}-01")


def shift(period: str, months: int) -> str:
    day = first_day(period)
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return period_of(date(year, month + 1, 1))


def with_neighbours(period: str) -> list[str]:
    return [shift(period, months) for months in (-1, 0, 1)]


def days_in(period: str) -> list[date]:
    start, end = first_day(period), first_day(shift(period, 1))
    return [start + timedelta(days) for days in range((end - start).days)]


def due_date(period: str, lag_days: int) -> date:
    """The day by which BTS should have published the month."""
    return days_in(period)[-1] + timedelta(lag_days)


def between(first: str, last: str) -> list[str]:
    """The months from first to last, both included."""
    periods = []
    while first <= last:
        periods.append(first)
        first = shift(first, 1)
    return periods


def describe(periods: Iterable[str]) -> str:
    """Months in words, with runs folded: "1995-01 to 1995-10, 2006-02"."""
    runs: list[list[str]] = []
    for period in sorted(periods):
        if runs and shift(runs[-1][-1], 1) == period:
            runs[-1].append(period)
        else:
            runs.append([period])
    return ", ".join(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)

"""Flight dates in any spelling. Day-first or month-first is settled once, for the whole file."""

import re
from collections.abc import Collection, Mapping
from datetime import UTC, date, datetime, timedelta
from itertools import starmap
from typing import NamedTuple

from flight_contracts.contract import FIRST_PERIOD
from flight_delays.errors import CheckError
from flight_delays.periods import first_day

_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PARTS = re.compile(r"([0-9]+|[a-z]+)([-/., ]+)([0-9]+|[a-z]+)[-/., ]+([0-9]+)(?:[ t,].*)?")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_ORDERS = ("mdy", "dmy", "ymd")


class DateCells(NamedTuple):
    """What a row says of its date. A cell that is empty or absent is ""."""

    text: str
    year: str = ""
    month: str = ""
    day: str = ""


def iso_date(text: str | None) -> date | None:
    found = re.fullmatch(r"([0-9]{4})-([0-9]{2})-([0-9]{2})", text or "")
    return _up_to(_date(*found.groups())) if found else None


def resolve_dates(
    rows: Collection[DateCells], name: str, latest: date | None = None
) -> dict[DateCells, date | None]:
    """Takes the order that reads most dates, and agrees with the Year, Month and Day columns."""
    readings = {
        order: {row: _up_to(_read(row.text, order), latest) for row in rows} for order in _ORDERS
    }
    scores = {order: sum(starmap(_agrees, days.items())) for order, days in readings.items()}
    best = {
        order: days for order, days in readings.items() if scores[order] == max(scores.values())
    }
    return {
        row: _settle(row, {o: days[row] for o, days in best.items()}, name, latest) for row in rows
    }


def _settle(
    row: DateCells, readings: Mapping[str, date | None], name: str, latest: date | None
) -> date | None:
    """The row's date under the orders that the file leaves open. None if it contradicts itself."""
    days = sorted(set(filter(None, readings.values())))
    from_parts = _up_to(_date(row.year, row.month, row.day), latest)
    if len(days) > 1:
        if customary := from_parts or readings.get(_customary_order(row.text)):
            return customary
        raise CheckError(
            "schema",
            f"The dates in {name} are ambiguous: {row.text!r} could be {days[0]} or {days[1]}, and "
            "no other row settles it. Write them as YYYY-MM-DD, or add a Month column.",
        )
    if days:
        return days[0] if _agrees(row._replace(day=""), days[0]) else None
    return from_parts


def _customary_order(text: str) -> str:
    """BTS's download form writes midnight so, and dots are written only day first."""
    return "mdy" if text.upper().endswith(" 12:00:00 AM") else "dmy" if "." in text[:3] else ""


def stated_month(row: DateCells) -> date | None:
    return _up_to(_date(row.year, row.month, "1"))


def _agrees(row: DateCells, day: date | None) -> bool:
    if day is None:
        return False
    stated = zip(row[1:], (day.year, day.month, day.day), strict=True)
    return all(_number(cell) in (None, part) for cell, part in stated)


def _read(text: str, order: str) -> date | None:
    """The date, taking `order` only where the spelling leaves the order open."""
    text = text.strip().lower()
    if re.fullmatch(r"[0-9]{8}", text):
        return _date(text[:4], text[4:6], text[6:])
    if re.fullmatch(r"[0-9]{5}(\.0+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(int(text[:5]))
    found = _PARTS.fullmatch(text)
    if not found:
        return None
    first, separator, second, third = found.groups()
    if first.isalpha():
        order = "mdy"
    elif len(first) == 4:
        order = "ymd"
    elif second.isalpha():
        order = "dmy"
    elif order == "ymd" and (separator != "-" or len(third) == 4):
        return None
    parts = dict(zip(order, (first, second, third), strict=True))
    return _date(parts["y"], parts["m"], parts["d"])


def _number(text: str) -> int | None:
    text = text.strip().lower()
    if text[:3] in _MONTH_NAMES:
        return _MONTH_NAMES.index(text[:3]) + 1
    found = re.fullmatch(r"([0-9]{1,4})([.,]0*)?", text)
    return int(found[1]) if found else None


def _date(year: str, month: str, day: str) -> date | None:
    y, m, d = map(_number, (year, month, day))
    if y is None or m is None or d is None:
        return None
    if y < 100:
        y += 1900 if y >= int(FIRST_PERIOD[2:4]) else 2000
    try:
        return date(y, m, d)
    except ValueError:
        return None


def _up_to(day: date | None, latest: date | None = None) -> date | None:
    """A flight before BTS's records, or after tomorrow by default, is a typing error."""
    latest = latest or datetime.now(UTC).date() + timedelta(1)
    return day if day and first_day(FIRST_PERIOD) <= day <= latest else None

"""Report times in any spelling, as IEM would write them."""

import re
from collections.abc import Collection
from datetime import UTC, date, datetime, time, timedelta

from flight_delays.reading.dates import DateCells, resolve_dates
from flight_delays.weather.window import as_text

_DAY_AND_CLOCK = re.compile(
    r"(?P<day>.+?)[ t,]+(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])(?::[0-9.]+)?\s*(?P<half>[ap]m)?"
    r"\s*(?:z|utc|(?P<sign>[-+])(?P<hours>[0-9]{2}):?(?P<minutes>[0-9]{2})?)?"
)
_SERIAL = re.compile(r"(?P<day>[0-9]{5})(?:[.,](?P<fraction>[0-9]+))?")


def resolve_times(texts: Collection[str], name: str) -> dict[str, str]:
    """Those that can be read. A time that states no offset is in UTC."""
    parts = {text: found for text in texts if (found := _split(text.strip().lower()))}
    days = resolve_dates({DateCells(day) for day, _ in parts.values()}, name)
    return {
        text: _join(known, clock)
        for text, (day, clock) in parts.items()
        if (known := days[DateCells(day)])
    }


def _split(text: str) -> tuple[str, timedelta] | None:
    """The date as written, and the time since its midnight in UTC."""
    if found := _SERIAL.fullmatch(text):
        return found["day"], timedelta(minutes=round(float(f"0.{found['fraction'] or 0}") * 1440))
    found = _DAY_AND_CLOCK.fullmatch(text)
    if not found or (hour := int(found["hour"])) > 24:
        return None
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "pm")
    offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
    clock = timedelta(hours=hour, minutes=int(found["minute"]))
    return found["day"], clock + offset if found["sign"] == "-" else clock - offset


def _join(day: date, clock: timedelta) -> str:
    return as_text(datetime.combine(day, time(), UTC) + clock)

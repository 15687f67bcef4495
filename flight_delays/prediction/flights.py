"""Turns flights as they were typed into ids and instants, or says which row is wrong and why."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np

from flight_delays.errors import UserError
from flight_delays.features.ledger import Array
from flight_delays.features.world import Schedule, day_number
from flight_delays.prediction.schedule import Typed
from flight_delays.reading.dates import DateCells, resolve_dates
from flight_delays.reading.numbers import blank_to_null
from flight_delays.reference.lookup import (
    Airport,
    Carrier,
    find_airport,
    find_carrier,
    has_iata_code,
    is_carriers_code,
)
from flight_delays.weather.stations import iem_id

MAX_YEARS_AHEAD = 10
_FAULTS_SHOWN = 10

# 17.00 is a clock, though 17.0 and 1700.00 are numbers.
_HHMM = re.compile(r"(?![0-9]{1,2}[.,]00$)([0-9]{1,4})(?:[.,]0+)?")
_CLOCK = re.compile(r"([0-9]{1,2})(?:[:.h]([0-9]{2})(?::[0-9]{2})?)? ?(?:([ap])\.? ?m?\.?)?")
_DATE_AND_TIME = re.compile(r"(.*[-/., ].*[-/., ]\w+?)[ t]([0-9]{1,2}:[0-9]{2}.*)")


@dataclass(frozen=True)
class Flight:
    date: date
    carrier: Carrier
    origin: Airport
    dest: Airport
    hhmm: int
    number: int | None

    @property
    def minutes(self) -> int:
        return self.hhmm // 100 * 60 + self.hhmm % 100

    @property
    def time(self) -> str:
        return f"{self.hhmm // 100:02}:{self.hhmm % 100:02}"

    @property
    def sched_dep(self) -> datetime:
        """As in silver: a repeated clock is the earlier instant, a skipped one moves forward."""
        wall = datetime.combine(self.date, datetime.min.time()) + timedelta(minutes=self.minutes)
        return wall.replace(tzinfo=ZoneInfo(str(self.origin.time_zone))).astimezone(UTC)


def as_schedule(flights: Sequence[Flight]) -> Schedule:
    def column(values: Iterable[int]) -> Array:
        return np.fromiter(values, np.int32, len(flights))

    return Schedule(
        carrier=column(f.carrier.carrier_dot_id for f in flights),
        number=column(-1 - f.hhmm if f.number is None else f.number for f in flights),
        origin=column(f.origin.airport_id for f in flights),
        dest=column(f.dest.airport_id for f in flights),
        day=column(day_number(f.date) for f in flights),
        clock=column(f.minutes for f in flights),
        sched_dep=column(int(f.sched_dep.timestamp()) // 60 for f in flights),
    )


def parse_flights(
    rows: Sequence[Typed], airports: Mapping[str, Airport], carriers: Mapping[str, Carrier]
) -> list[Flight]:
    """The lake's own airports and carriers, by code, stand in where the reference has none."""
    parts = [_date_and_time(row) for row in rows]
    latest = datetime.now(UTC).date() + timedelta(365 * MAX_YEARS_AHEAD)
    dates = resolve_dates(
        {cells for part in parts for cells in part[:2] if cells}, "the schedule", latest
    )
    as_hhmm = any((m := _HHMM.fullmatch(t)) and len(m[1]) > 2 for t in {t for *_, t in parts})
    airport: Callable[[str, date], Airport] = cache(lambda code, day: _airport(code, day, airports))
    carrier: Callable[[str, date], Carrier] = cache(lambda code, day: _carrier(code, day, carriers))
    flights, faults = [], []
    for row, (cells, stated, clock) in zip(rows, parts, strict=True):
        try:
            if not (day := dates[cells]):
                raise UserError(
                    f"{' '.join(cells).strip()[:40]!r} is not a date between 1987-10 and "
                    f"{MAX_YEARS_AHEAD} years from now. Write it as YYYY-MM-DD."
                )
            if stated and dates[stated] != day:
                raise UserError(f"it has two dates, {day} and the one in {row.time[:40]!r}.")
            ends = airport(row.origin, day), airport(row.dest, day)
            if ends[0] == ends[1]:
                raise UserError(f"the origin and the destination are both {ends[0].code}.")
            who = carrier(row.carrier, day)
            flights.append(Flight(day, who, *ends, _hhmm(clock, as_hhmm), _number(row.number, who)))
        except UserError as fault:
            faults.append(f"{row.place}: {fault}")
    if faults:
        more = [f"{len(faults) - _FAULTS_SHOWN:,} more rows are wrong."] * (
            len(faults) > _FAULTS_SHOWN
        )
        raise UserError("\n".join([*faults[:_FAULTS_SHOWN], *more]))
    return flights


def _date_and_time(row: Typed) -> tuple[DateCells, DateCells | None, str]:
    """The row's date, any date that the time's cell holds, and the clock."""
    both = _DATE_AND_TIME.fullmatch(row.time.lower())
    day, clock = both.groups() if both else ("", row.time.lower())
    return (
        DateCells(row.date or day, row.year, row.month, row.day),
        DateCells(day) if day else None,
        clock,
    )


def _hhmm(text: str, as_hhmm: bool) -> int:
    """A bare 9 is 00:09 where other rows have times such as 930. Elsewhere it could be 09:00."""
    hours = minutes = -1
    if (found := _HHMM.fullmatch(text)) and as_hhmm:
        hours, minutes = divmod(int(found[1]), 100)
    elif (found := _CLOCK.fullmatch(text)) and (found[2] or found[3]):
        hours, minutes = int(found[1]), int(found[2] or 0)
        if found[3]:
            hours = hours % 12 + 12 * (found[3] == "p") if 1 <= hours <= 12 else -1
    if not (0 <= hours < 24 and minutes < 60) and (hours, minutes) != (24, 0):
        raise UserError(
            f"{text[:40]!r} is not a clear local time. Write it as HH:MM, such as 17:30."
        )
    return hours * 100 + minutes


def _number(text: str, carrier: Carrier) -> int | None:
    if blank_to_null(text) is None:
        return None
    code = re.escape(carrier.code or "")
    found = re.fullmatch(rf"(?:{code} ?)?([0-9]{{1,6}})(?:[.,]0+)?", text.upper())
    if not found:
        raise UserError(f"{text[:40]!r} is not a flight number of {carrier.code}.")
    return int(found[1])


def _airport(text: str, day: date, in_lake: Mapping[str, Airport]) -> Airport:
    code = iem_id(text)
    found = find_airport(None, code, day) if code else None
    if code in in_lake:
        found = found if found and found.airport_id > 0 else in_lake[code]
    # BTS also lists strips and lakes under codes such as XXX, which a slip could hit.
    elif not (found and has_iata_code(found)):
        found = None
    if found is None or not found.time_zone:
        raise UserError(f"{text[:40]!r} is not a known US airport. Give its code, such as JFK.")
    return found


def _carrier(text: str, day: date, in_lake: Mapping[str, Carrier]) -> Carrier:
    found = find_carrier(None, text.upper(), day) if text else None
    if text.upper() in in_lake:
        found = found if found and found.carrier_dot_id > 0 else in_lake[text.upper()]
    # AAL, American's ICAO code, was another airline's in BTS's tables.
    elif not is_carriers_code(text.upper(), day):
        found = None
    if found is None:
        raise UserError(f"{text[:40]!r} is not a known carrier. Give its code, such as AA.")
    return found

"""Reads one reply of `/states/all`, and one row of it."""

import re
from typing import Any, NamedTuple

from flight_delays.live.messages import Position

_ADDRESS = re.compile("[0-9a-f]{6}")
_CALLSIGN = re.compile("[ -~]{1,16}")
_ROW_LENGTH = 17
# Surface vehicles and obstacles.
_NOT_AIRCRAFT = range(16, 21)
_CLOCK_SLACK_SECONDS = 60
_YEAR_2100 = 4_102_444_800


class Reply(NamedTuple):
    time: int
    rows: list[Any]


def read_reply(body: object) -> Reply:
    """Raises ValueError, saying what it lacks, for any other JSON."""
    if not isinstance(body, dict) or "time" not in body or "states" not in body:
        raise ValueError('it is not an object with "time" and "states"')
    if (time := _number(body["time"], 1, _YEAR_2100)) is None:
        raise ValueError('its "time" is not a number of seconds since 1970')
    if not isinstance(body["states"], list | None):
        raise ValueError('its "states" is neither a list nor null')
    return Reply(int(time), body["states"] or [])


def read_row(row: object, polled_at: int) -> Position | str:
    """The position, or why there is none. A measurement that cannot be right becomes null."""
    if not isinstance(row, list) or len(row) < _ROW_LENGTH or not isinstance(row[0], str):
        return "malformed"
    if not _ADDRESS.fullmatch(icao24 := row[0].strip().lower()):
        return "malformed"
    if row[3] is None or row[5] is None or row[6] is None:
        return "no_position"
    latest = polled_at + _CLOCK_SLACK_SECONDS
    time, contact = _number(row[3], 1, latest), _number(row[4], 1, latest)
    longitude, latitude = _number(row[5], -180, 180), _number(row[6], -90, 90)
    if time is None or longitude is None or latitude is None:
        return "malformed"
    if not isinstance(row[8], bool | None):
        return "malformed"
    category = _number(row[17], 0, 20) if len(row) > _ROW_LENGTH else None
    if category in _NOT_AIRCRAFT:
        return "not_an_aircraft"
    callsign = row[1].strip() if isinstance(row[1], str) else ""
    return Position(
        icao24=icao24,
        polled_at=polled_at,
        time_position=int(time),
        last_contact=None if contact is None else int(contact),
        callsign=callsign if _CALLSIGN.fullmatch(callsign) else None,
        longitude=longitude,
        latitude=latitude,
        baro_altitude_m=_number(row[7], -2_000, 50_000),
        geo_altitude_m=_number(row[13], -2_000, 50_000),
        on_ground=row[8],
        velocity_mps=_number(row[9], 0, 2_000),
        track_deg=_number(row[10], -360, 360),
        vertical_rate_mps=_number(row[11], -200, 200),
        category=None if category is None else int(category),
    )


def _number(value: Any, least: float, most: float) -> float | None:
    return float(value) if type(value) in (int, float) and least <= value <= most else None

"""All that is remembered of one aircraft, and its form as text."""

import json
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple

from flight_delays.live.events import Event, EventType
from flight_delays.live.geometry import Place

VERSION = 1


class Fix(NamedTuple):
    """A new position that was believed."""

    time: int
    latitude: float
    longitude: float
    altitude_m: float | None
    speed_mps: float | None
    track_deg: float | None
    climb_mps: float | None


class Approach(NamedTuple):
    """The lowest point of a descent towards an airport, and what has happened since."""

    airport: str
    time: int
    latitude: float
    longitude: float
    altitude_m: float
    height_m: float
    descent_m: float
    best_climb_mps: float = 0
    rises: int = 0
    """Fixes in a row that were climbing, or clearly above the lowest point."""


class Mark(NamedTuple):
    """A point of the last minutes' path."""

    time: int
    latitude: float
    longitude: float
    altitude_m: float
    turned_deg: float


class Hold(NamedTuple):
    airport: str
    latitude: float
    longitude: float
    direction: int
    """1 for right turns, -1 for left."""
    start: int
    start_turned_deg: float
    end: int
    end_turned_deg: float
    height_m: float
    displacement_m: float


@dataclass(slots=True)
class Aircraft:
    polled_at: int = 0
    callsign: str | None = None
    phase: Literal["unknown", "flying", "ground"] = "unknown"
    silent_polls: int = 0
    slow_fixes: int = 0
    doubted_positions: int = 0
    doubted_altitudes: int = 0
    altitude_m: float | None = None
    """The last that was believed. It is barometric, so that changes in it are real."""
    altitude_time: int = 0
    altitude_is_estimate: bool = False
    correction_m: float = 0
    """Geometric less barometric altitude, when both were last given."""
    peak_m: float | None = None
    landed_altitude_m: float | None = None
    turned_deg: float = 0
    fix: Fix | None = None
    approach: Approach | None = None
    hold: Hold | None = None
    trail: list[Mark] = field(default_factory=list)


_FIELDS = tuple(f.name for f in fields(Aircraft))


def dump(aircraft: Aircraft) -> str:
    values = [getattr(aircraft, name) for name in _FIELDS]
    return json.dumps([VERSION, *values], separators=(",", ":"))


def load(text: str | None) -> Aircraft:
    """Another version's state is forgotten. That costs no more than an outage does."""
    version, *values = json.loads(text) if text else [None]
    if version != VERSION:
        return Aircraft()
    aircraft = Aircraft(*values)
    fix, approach, hold, trail = values[-4:]
    aircraft.fix = Fix(*fix) if fix else None
    aircraft.approach = Approach(*approach) if approach else None
    aircraft.hold = Hold(*hold) if hold else None
    aircraft.trail = [Mark(*mark) for mark in trail]
    return aircraft


class Finding(NamedTuple):
    """An event, before it is known whose it is."""

    type: EventType
    airport: str
    time: int
    place: Place
    evidence: dict[str, Any]
    end_time: int | None = None

    def of(self, icao24: str, callsign: str | None) -> Event:
        return Event(
            id=f"{self.type}-{self.airport}-{icao24}-{self.time}",
            type=self.type,
            icao24=icao24,
            callsign=callsign,
            airport=self.airport,
            time=self.time,
            end_time=self.end_time,
            latitude=round(self.place.latitude, 5),
            longitude=round(self.place.longitude, 5),
            # Adding zero turns -0.0, which PostgreSQL's JSON does not keep, into 0.0.
            evidence={
                name: round(value, 1) + 0 if isinstance(value, float) else value
                for name, value in self.evidence.items()
            },
        )

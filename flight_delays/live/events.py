"""What the detector finds."""

from dataclasses import dataclass
from typing import Any, Literal

EventType = Literal["arrival", "hold", "go_around"]


@dataclass(frozen=True, slots=True)
class Event:
    id: str
    """The same for the same event, however often it is found."""
    type: EventType
    icao24: str
    callsign: str | None
    airport: str
    time: int
    """Seconds since 1970, in UTC. For a hold, its start."""
    end_time: int | None
    """A hold's end."""
    latitude: float
    longitude: float
    evidence: dict[str, Any]

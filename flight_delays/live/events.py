"""What the detector finds."""

from collections.abc import Iterable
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
    """The end of a hold's last turn so far."""
    latitude: float
    longitude: float
    evidence: dict[str, Any]


def last_reports(events: Iterable[Event]) -> list[Event]:
    """Each event once. A hold is reported again, under the same id, as it goes on."""
    return list({event.id: event for event in events}.values())

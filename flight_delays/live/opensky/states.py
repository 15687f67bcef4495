"""Turns successive replies into messages, for the poller and for `live detect` alike."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from flight_delays.live.airports import Airport
from flight_delays.live.messages import Poll, Position
from flight_delays.live.opensky.boxes import surroundings
from flight_delays.live.opensky.rows import Reply, read_row

UNLISTED_SECONDS = 300
"""For how long an aircraft that is no longer listed still gets messages."""
CROWD = 5
"""So many aircraft do not fall silent in the same poll. If they seem to, the feed has failed."""
SURVIVORS = 0.05
"""Nor do all but this share of them."""


@dataclass
class Memory:
    """What the next reply is compared with."""

    polled_at: int = 0
    newest_contact: int = 0
    heard: int = 0
    """How many aircraft had news, in the last reply that was believed."""
    listed_at: dict[str, int] = field(default_factory=dict)


class Feed:
    def __init__(self, airports: Sequence[Airport], memory: Memory | None = None) -> None:
        self.memory = memory or Memory()
        self._codes = [airport.icao for airport in airports]
        self._boxes = surroundings(airports)

    def read(
        self, reply: Reply, credits_left: int | None = None
    ) -> tuple[Poll | None, list[Position]]:
        """Nothing for a reply that is not newer than the last. One from a feed that has frozen
        or emptied gives no positions, and a poll that watched no airport."""
        memory, now = self.memory, reply.time
        if now <= memory.polled_at:
            return None, []
        memory.polled_at = now
        listed, dropped = self._listed(reply)
        contacts = [min(_contact(position), now) for position in listed.values()]
        heard = sum(contact > memory.newest_contact for contact in contacts)
        if memory.heard >= CROWD and heard < memory.heard * SURVIVORS:
            dropped += Counter(frozen_feed=len(listed))
            return Poll(now, [], len(reply.rows), dict(dropped), credits_left), []

        memory.heard, memory.newest_contact = heard, max([memory.newest_contact, *contacts])
        memory.listed_at = {
            icao24: time
            for icao24, time in memory.listed_at.items()
            if now - time <= UNLISTED_SECONDS
        } | dict.fromkeys(listed, now)
        positions = [listed.get(i) or Position(i, now) for i in sorted(memory.listed_at)]
        return Poll(now, self._codes, len(reply.rows), dict(dropped), credits_left), positions

    def _listed(self, reply: Reply) -> tuple[dict[str, Position], Counter[str]]:
        listed: dict[str, Position] = {}
        dropped: Counter[str] = Counter()
        for row in reply.rows:
            position = read_row(row, reply.time)
            if isinstance(position, str):
                dropped[position] += 1
            elif not self._is_watched(position):
                dropped["out_of_range"] += 1
            elif other := listed.get(position.icao24):
                dropped["repeated"] += 1
                listed[position.icao24] = max(other, position, key=lambda p: p.time_position or 0)
            else:
                listed[position.icao24] = position
        return listed, dropped

    def _is_watched(self, position: Position) -> bool:
        """The same rows are kept whichever box was asked for, and so the events are the same."""
        assert position.latitude is not None and position.longitude is not None
        return any(box.holds(position.latitude, position.longitude) for box in self._boxes)


def _contact(position: Position) -> int:
    return max(position.last_contact or 0, position.time_position or 0)

"""The detector's state for each aircraft of one Kafka partition, and when to forget it.

Spark's watermark is the newest time in any partition. It would drop the rows of a partition that
is read more slowly, and one wrong time would expire every aircraft. A partition is in order, so
each keeps a clock of its own here instead, and no row is ever late.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from flight_delays.live.airports import Airport
from flight_delays.live.detector.machine import advance
from flight_delays.live.detector.thresholds import FORGET_SECONDS
from flight_delays.live.events import Event
from flight_delays.live.messages import Position

CLOCK_POLLS = 10
"""The clock is the earliest of the last so many polls, so fewer wrong ones cannot move it on."""


@dataclass
class Fleet:
    aircraft: dict[str, tuple[int, str]] = field(default_factory=dict)
    """By `icao24`: its newest poll, and the detector's state."""
    polls: list[int] = field(default_factory=list)

    @classmethod
    def loads(cls, text: str) -> "Fleet":
        return cls(**json.loads(text))

    def dumps(self) -> str:
        return json.dumps(vars(self), separators=(",", ":"))

    def advance(self, positions: Iterable[Position], airports: Sequence[Airport]) -> list[Event]:
        """Takes the partition's next messages, in the order of their offsets."""
        tracks = defaultdict(list)
        for position in positions:
            tracks[position.icao24].append(position)
            if position.polled_at not in self.polls:
                self.polls = [*self.polls, position.polled_at][-CLOCK_POLLS:]
        events = []
        for icao24, track in tracks.items():
            seen, before = self.aircraft.get(icao24, (0, None))
            state, found = advance(before, track, airports)
            self.aircraft[icao24] = (max(seen, *(p.polled_at for p in track)), state)
            events += found
        oldest = min(self.polls, default=0) - FORGET_SECONDS
        self.aircraft = {name: kept for name, kept in self.aircraft.items() if kept[0] >= oldest}
        return events

"""Finds the events in a series of replies, in one process, as the poller and the stream do."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from flight_delays.live.airports import Airport
from flight_delays.live.detector.machine import observe
from flight_delays.live.detector.state import Aircraft
from flight_delays.live.detector.thresholds import FORGET_SECONDS
from flight_delays.live.events import Event, last_reports
from flight_delays.live.opensky.rows import Reply
from flight_delays.live.opensky.states import Feed


@dataclass
class Detection:
    events: list[Event] = field(default_factory=list)
    """By time, and then by id."""
    replies: int = 0
    frozen_replies: int = 0
    rows: int = 0
    dropped: Counter[str] = field(default_factory=Counter)


def find_events(replies: Iterable[Reply], airports: Sequence[Airport]) -> Detection:
    result, feed, swept_at = Detection(), Feed(airports), 0
    sky: dict[str, Aircraft] = {}
    for reply in replies:
        poll, positions = feed.read(reply)
        if not poll:
            continue
        result.replies += 1
        result.frozen_replies += not poll.airports
        result.rows += poll.rows
        result.dropped.update(poll.dropped)
        for position in positions:
            aircraft = sky.get(position.icao24) or Aircraft()
            sky[position.icao24], events = observe(aircraft, position, airports)
            result.events += events
        if reply.time - swept_at >= FORGET_SECONDS:
            sky = {i: a for i, a in sky.items() if reply.time - a.polled_at < FORGET_SECONDS}
            swept_at = reply.time
    result.events = sorted(last_reports(result.events), key=lambda event: (event.time, event.id))
    return result

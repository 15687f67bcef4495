"""Finds the events again from what Kafka holds, and makes the database agree.

It runs the stream's own decoder and fleet, but needs neither Spark nor the checkpoints.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby

from flight_delays.errors import UserError
from flight_delays.live.airports import Airport, find_airports
from flight_delays.live.database import open_database
from flight_delays.live.events import Event, last_reports
from flight_delays.live.messages import TOPICS, Position
from flight_delays.live.settings import LiveSettings
from flight_delays.live.stream.broker import read_partitions
from flight_delays.live.stream.decode import decode
from flight_delays.live.stream.fleet import Fleet
from flight_delays.live.stream.sinks import upsert

WARM_UP_SECONDS = 3600
"""So soon after messages that have expired, a flight's start may be missing."""


@dataclass(frozen=True)
class Replayed:
    found: int
    added: int
    removed: int


def _text(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _detect(address: str, airports: Sequence[Airport], since: int) -> list[Event]:
    """What was reported from that time on, which includes events that began before it. It reads
    from the oldest message, since an aircraft's state can go back any length of time."""
    events: list[Event] = []
    starts, after_expiry, ends = [], [], []
    for expired, chunks in read_partitions(address, TOPICS[Position]):
        fleet, first = Fleet(), None
        for chunk in chunks:
            decoded = (decode(Position, r.value(), r.timestamp()[1] // 1000) for r in chunk)
            positions = [position for position in decoded if position]
            first = first or next((position.polled_at for position in positions), None)
            for is_wanted, run in groupby(positions, lambda position: position.polled_at >= since):
                reported = fleet.advance(run, airports)
                events += reported if is_wanted else []
        if first:
            starts.append(first)
            ends.append(max(fleet.polls))
            after_expiry += [first + WARM_UP_SECONDS] if expired else []
        elif expired:
            raise UserError(f"The positions in Kafka at {address} have expired. Nothing changed.")
    if not starts:
        raise UserError(f"Kafka at {address} holds no positions. `live poll` publishes them.")
    earliest, latest = max([min(starts), *after_expiry]), max(ends)
    if not earliest <= since <= latest:
        raise UserError(
            f"Kafka's positions allow a replay from between {_text(earliest)} and {_text(latest)}. "
            f"--from {_text(since)} is outside that, so nothing was changed."
        )
    return last_reports(events)


def replay_events(settings: LiveSettings, since: datetime) -> Replayed:
    chosen = {airport.icao for airport in find_airports(settings.airports)}
    with open_database() as db:
        # Listed before Kafka is read, so what a running stream adds meanwhile is never removed.
        listed = "select id, airport from events where coalesce(end_time, time) >= %s"
        stored: dict[str, str] = dict(db.execute(listed, [since]))
    # A hold that is a neighbour's would otherwise be found again as a chosen airport's.
    watched = find_airports(sorted({*chosen, *stored.values()}))
    events = _detect(settings.kafka, watched, int(since.timestamp()))
    events = [event for event in events if event.airport in chosen]
    found = [event.id for event in events]
    gone = {id_ for id_, airport in stored.items() if airport in chosen} - set(found)
    with open_database() as db, db.transaction():
        db.execute("delete from events where id = any(%s)", [list(gone)])
        known = db.execute("select id from events where id = any(%s)", [found]).fetchall()
        upsert(db, events)
    return Replayed(len(found), len(found) - len(known), len(gone))

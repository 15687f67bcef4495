"""Times a day of positions through Kafka and the stream's three queries, and sizes the state.

The day is made up: copies of three real hours over Paris, shifted in time. One starts every half
hour, with addresses of its own, so state that was never forgotten would grow all day. The broker
and the database are the tests' own, on this machine.
"""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pkgutil import resolve_name

from deltalake import DeltaTable

from benchmarks.bench import Bench
from benchmarks.measure import flight_delays
from benchmarks.results import Results
from flight_delays.home import DATABASE_VARIABLE, Home
from flight_delays.live.airports import find_airports
from flight_delays.live.database import open_database
from flight_delays.live.kafka import Publisher, create_topics
from flight_delays.live.messages import Position
from flight_delays.live.settings import LiveSettings
from flight_delays.live.stream.archive import TABLE

_HOURS = 24
_AIRPORTS = ("LFPB", "LFPG", "LFPO")
_POLL_SECONDS, _COPY_SECONDS = 30, 1_800
_STATE = """
select messages, aircraft, state_bytes from stream_batches where query = 'detector'
order by started_at
"""


def made_up_day(hours: float) -> Iterator[Position]:
    replies = resolve_name("tests.live.tracks:replies")("quickstart")
    polls, start = defaultdict(list), replies[0]["time"]
    for position in resolve_name("tests.live.stream.flights:as_positions")(
        replies, find_airports(_AIRPORTS)
    ):
        polls[position.polled_at].append(position)
    numbers = {name: n for n, name in enumerate({p.icao24: 0 for at in polls.values() for p in at})}
    # From the end of the first copy, when the sky is as full as it gets.
    first = replies[-1]["time"]
    for now in range(first, first + int(hours * 3600), _POLL_SECONDS):
        for copy, shift in enumerate(range(0, now - start + 1, _COPY_SECONDS)):
            for p in polls.get(now - shift, ()):
                yield replace(
                    p,
                    icao24=f"{copy:03x}{numbers[p.icao24]:03x}",
                    polled_at=now,
                    time_position=p.time_position and p.time_position + shift,
                    last_contact=p.last_contact and p.last_contact + shift,
                )


def publish(settings: LiveSettings, hours: float) -> tuple[int, set[tuple[str, int]]]:
    """Gives the number of messages, and the different positions among them."""
    create_topics(settings)
    publisher, messages, fixes = Publisher(settings), 0, set()
    for position in made_up_day(hours):
        publisher.send(position)
        messages += 1
        if position.time_position:
            fixes.add((position.icao24, position.time_position))
    publisher.flush()
    return messages, fixes


def run(home: Home, kafka: str, hours: float, results: Results) -> None:
    messages, fixes = publish(LiveSettings(kafka=kafka), hours)
    aircraft = len({icao24 for icao24, _ in fixes})
    print(
        f"{hours:g} hours of shifted copies of Paris: {messages:,} messages, {aircraft:,} aircraft"
    )
    took = flight_delays(
        home.root, "live", "stream", "--until-idle", "--airports", ",".join(_AIRPORTS)
    )
    results.add("The day, with Spark's start", took)
    results.at_least("Messages a second", messages / took.seconds, 1_000, "")
    with open_database() as db:
        batches = db.execute(_STATE).fetchall()
        events: dict[str, int] = dict(
            db.execute("select type, count(*) from events group by 1").fetchall()
        )
    archived = DeltaTable(str(home.table(TABLE))).to_pyarrow_dataset().count_rows()
    print(f"Archived: {archived:,} positions. Events: {events}\n\n hour  aircraft  state bytes")
    read = 0
    for count, kept, size in batches:
        read += count
        print(f"{hours * read / messages:5.1f}  {kept:8,}  {size:11,}")

    sizes, third = [size for _, _, size in batches], max(len(batches) // 3, 1)
    growth = max(sizes[-third:]) / max(sizes[:third])
    results.at_most("The state's peak, last third over first", growth, 1.15)
    if (read, archived) != (messages, len(fixes)):
        sys.exit("Not every message was read, and every position archived, once.")


def replayed_day(bench: Bench, results: Results) -> None:
    with (
        resolve_name("tests.servers.kafka:serve_kafka")() as broker,
        resolve_name("tests.servers.postgres:serve_postgres")() as postgres,
    ):
        os.environ[DATABASE_VARIABLE] = postgres.new_database()
        os.environ["FLIGHT_DELAYS_LIVE_KAFKA"] = broker.address
        run(Home(bench.fresh("stream")), broker.address, _HOURS, results)

"""Times a day of positions through Kafka and the stream's three queries, and sizes the state.

python benchmarks/live_stream.py [--hours 24]

The day is made up: copies of three real hours over Paris, shifted in time. One starts every half
hour, with addresses of its own, so state that was never forgotten would grow all day. The broker
and the database are the tests' own, on this machine.
"""

import argparse
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from deltalake import DeltaTable
from measure import measure

from flight_delays.home import DATABASE_VARIABLE, Home
from flight_delays.live.airports import find_airports
from flight_delays.live.database import open_database
from flight_delays.live.kafka import Publisher, create_topics
from flight_delays.live.messages import Position
from flight_delays.live.settings import LiveSettings
from flight_delays.live.stream.archive import TABLE

MIN_MESSAGES_A_SECOND = 1_000
MAX_STATE_GROWTH = 1.15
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


def run(home: Home, kafka: str, hours: float) -> list[str]:
    messages, fixes = publish(LiveSettings(kafka=kafka), hours)
    aircraft = len({icao24 for icao24, _ in fixes})
    print(
        f"{hours:g} hours of shifted copies of Paris: {messages:,} messages, {aircraft:,} aircraft"
    )
    options = ["--until-idle", "--airports", ",".join(_AIRPORTS), "--home", home.root]
    took = measure(["-m", "flight_delays", "live", "stream", *options])
    rate = messages / took.seconds
    print(f"{took.seconds:.0f} s with Spark's start: {rate:,.0f} a second, {took.gigabytes:.1f} GB")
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
    print(f"\nThe state's peak in the last third is {growth:.2f} times that in the first.")
    aims = {
        f"{MIN_MESSAGES_A_SECOND:,} messages a second": rate >= MIN_MESSAGES_A_SECOND,
        f"state that grows under {MAX_STATE_GROWTH} times": growth < MAX_STATE_GROWTH,
        "every message read, and every position archived once": (read, archived)
        == (messages, len(fixes)),
    }
    return [aim for aim, is_met in aims.items() if not is_met]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=24)
    hours = parser.parse_args().hours
    if hours < 1:
        parser.error("--hours must be at least 1")
    sys.path.append(str(Path(__file__).parents[1]))
    with (
        tempfile.TemporaryDirectory() as folder,
        resolve_name("tests.servers.kafka:serve_kafka")() as broker,
        resolve_name("tests.servers.postgres:serve_postgres")() as postgres,
    ):
        os.environ[DATABASE_VARIABLE] = postgres.new_database()
        os.environ["FLIGHT_DELAYS_LIVE_KAFKA"] = broker.address
        missed = run(Home(Path(folder)), broker.address, hours)
    if missed:
        sys.exit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()

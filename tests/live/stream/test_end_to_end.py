"""The live path on real parts: the poller, a Kafka broker, Apache Spark and PostgreSQL."""

import json
import sys
from collections import Counter
from contextlib import ExitStack
from datetime import UTC, datetime

import psutil
import pytest
from confluent_kafka import Consumer, Producer, TopicPartition
from deltalake import DeltaTable

from flight_delays.errors import UserError
from flight_delays.live.airports import find_airports
from flight_delays.live.kafka import POSITION_PARTITIONS
from flight_delays.live.messages import TOPICS, Alert, Observation, Poll, Position
from flight_delays.live.opensky.boxes import cheapest_boxes
from flight_delays.live.settings import LiveSettings
from flight_delays.live.stream.replay import replay_events
from flight_delays.live.stream.sinks import GONE_SECONDS
from tests.live import tracks
from tests.live.stream.flights import as_positions, stored_events
from tests.servers import nws
from tests.servers.kafka import serve_kafka
from tests.servers.opensky import CREDENTIALS, serve_opensky
from tests.servers.processes import kill, running, wait_for
from tests.support import clean_environment

pytestmark = pytest.mark.heavy

CODES = ["CYVR", "EGLL", "EHAM", "KJFK", "LFPB", "LFPG", "LFPO"]
QUERIES = {"detector": [Position], "archive": [Position], "latest": list(TOPICS)}
HOLD_FROM = datetime(2018, 5, 30, 15, 20, tzinfo=UTC).timestamp()


class Rig:
    def __init__(self, stack, folder, home, db, replies):
        self.stack, self.folder, self.home, self.db = stack, folder, home, db
        self.broker = stack.enter_context(serve_kafka())
        self.opensky = stack.enter_context(serve_opensky(replies))
        weather = stack.enter_context(nws.serve_nws({"KJFK": [nws.observation()]}, [nws.alert()]))
        self.environment = {
            **CREDENTIALS,
            **self.opensky.environment,
            **weather.environment,
            "FLIGHT_DELAYS_HOME": str(home.root),
            "FLIGHT_DELAYS_LIVE_AIRPORTS": ",".join(CODES),
            "FLIGHT_DELAYS_LIVE_KAFKA": self.broker.address,
            "FLIGHT_DELAYS_LIVE_POLL_SECONDS": "0.005",
            # These JVMs end before their optimising compiler would have paid for itself.
            "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1",
        }
        self.client = {"bootstrap.servers": self.broker.address, "log_level": 0}
        self.stream = None

    def start(self, name):
        words = [sys.executable, "-m", "flight_delays", "live", name]
        environment = clean_environment() | self.environment
        return self.stack.enter_context(running(words, self.folder / name, env=environment))

    def log(self):
        return (self.folder / "stream").read_text()

    def while_streaming(self, condition, what):
        wait_for(lambda: self.stream.poll() is not None or condition(), what, seconds=600)
        assert self.stream.poll() is None, self.log()

    def value(self, sql):
        return self.db.execute(sql).fetchone()[0]

    def produce(self, kind, values, key=None):
        producer = Producer(self.client)
        for value in values:
            producer.produce(TOPICS[kind], value, key)
        assert producer.flush(60) == 0

    def ends(self, kinds):
        consumer = Consumer({"group.id": "test", **self.client})
        ends = {
            TOPICS[kind]: {
                str(n): consumer.get_watermark_offsets(TopicPartition(TOPICS[kind], n), 60)[1]
                for n in range(POSITION_PARTITIONS if kind is Position else 1)
            }
            for kind in kinds
        }
        consumer.close()
        return ends

    def expire(self, kind, share):
        """Deletes the oldest messages, as the topic's retention would."""
        ends, admin = self.ends([kind])[TOPICS[kind]], self.broker.admin()
        until = [TopicPartition(TOPICS[kind], int(n), int(end * share)) for n, end in ends.items()]
        for deletion in admin.delete_records(until).values():
            deletion.result()

    def newest(self, query, log):
        """The newest file of Spark's `offsets` or `commits`."""
        files = self.home.root.glob(f"live/checkpoints/{query}/*/{log}/[0-9]*")
        return max(files, key=lambda file: int(file.name), default=None)

    def catch_up(self):
        wanted = {query: self.ends(kinds) for query, kinds in QUERIES.items()}

        def is_done(query):
            commit = self.newest(query, "commits")
            offsets = commit and (commit.parents[1] / "offsets" / commit.name).read_text()
            return offsets and json.loads(offsets.splitlines()[-1]) == wanted[query]

        self.while_streaming(lambda: all(map(is_done, QUERIES)), "the stream to catch up")

    def publish_until(self, polls):
        self.opensky.pause_at(polls)
        wait_for(lambda: self.opensky.served == polls, "the poller")
        wait_for(lambda: self.ends([Poll])[TOPICS[Poll]]["0"] == polls, "Kafka to have the polls")


def test_kills_of_the_stream_and_the_broker_change_nothing(home, db, postgres, command, tmp_path):
    paris = tracks.replies("quickstart")
    others = [
        *tracks.replies("belevingsvlucht", start=HOLD_FROM, end=HOLD_FROM + 3000),
        *tracks.replies("london_heathrow"),
    ]
    replies = sorted([*others, *paris], key=lambda reply: reply["time"])
    file = tracks.write_replies(tmp_path / "replies.jsonl", replies)
    printed = command("live", "detect", file, "--airports", ",".join(CODES)).stdout
    expected = [json.loads(line) for line in printed.splitlines()]
    types = Counter(event["type"] for event in expected)
    assert types["arrival"] > 50 and types["hold"] and types["go_around"]
    airports = find_airports(CODES)
    assert len(cheapest_boxes(airports)) == 1, "The stand-in moves on at each request."

    with ExitStack() as stack:
        rig = Rig(stack, tmp_path, home, db, replies)
        rig.opensky.pause_at(0)
        poller = rig.start("poll")
        wait_for(lambda: rig.opensky.requests, "the poller to make the topics")
        rig.publish_until(len(others) + len(paris) // 3)
        rig.stream = rig.start("stream")
        rig.catch_up()
        assert "already running" in command("live", "stream", code=1, env=rig.environment).stderr
        (jvm,) = psutil.Process(rig.stream.pid).children()
        assert postgres.password not in str(jvm.cmdline())

        kill_in_mid_batch(rig, len(others) + len(paris) * 2 // 3)
        assert 0 < len(stored_events(db)) < len(expected)
        rig.opensky.resume()
        wait_for(lambda: rig.opensky.served == len(replies), "the poller, without its broker")
        rig.broker.start()
        rig.publish_until(len(replies))
        poller.terminate()
        assert poller.wait() == 0
        spoil(rig, replies[-1])

        rig.stream = rig.start("stream")
        rig.catch_up()
        assert stored_events(db) == expected
        positions = [p for p in as_positions(replies, airports) if p.time_position]
        check_archive(home, positions)
        check_latest(db, positions)
        assert rig.value("select count(*) from polls") == len(replies)
        assert db.execute("select station, wind_mps from observations").fetchall() == [("KJFK", 10)]
        assert db.execute("select airport, event from alerts").fetchall() == [
            ("KJFK", "Wind Advisory")
        ]
        check_replay(rig, command, expected)
        check_it_rides_out_the_broker(rig)

        rig.stream.terminate()
        assert rig.stream.wait() == 0
        check_replay_alone(rig, replies, expected)

    skipped = "select query, sum(malformed), sum(lost) from stream_batches group by 1 order by 1"
    assert db.execute(skipped).fetchall() == [
        ("archive", 4, 0),
        ("detector", 4, 0),
        ("latest", 4, 5),
    ]
    assert "Kafka deleted 5 messages before the latest query" in rig.log()
    assert "Traceback" not in rig.log() and "Exception" not in rig.log()
    for written in [tmp_path / "stream", *home.root.rglob("*")]:
        assert written.is_dir() or postgres.password.encode() not in written.read_bytes()


def kill_in_mid_batch(rig, polls):
    rig.opensky.pause_at(polls)
    rig.while_streaming(
        lambda: rig.newest("detector", "offsets").name != rig.newest("detector", "commits").name,
        "a batch to begin",
    )
    kill(rig.stream)
    rig.broker.kill()
    # As if the kill had also come between the archive's write and Spark's note of it.
    commit = rig.newest("archive", "commits")
    for file in (commit, commit.with_name(f".{commit.name}.crc")):
        file.unlink()


def spoil(rig, last_reply):
    """Four messages that are no positions, and five that expire before they are read."""
    future = json.dumps({"icao24": "abcdef", "polled_at": 4_000_000_000})
    nul = json.dumps({"icao24": "\0", "polled_at": last_reply["time"]})
    rig.produce(Position, [b"\xff not JSON", None, future, nul])
    rig.produce(Alert, ["{}"] * 5)
    rig.expire(Alert, 1)


def first_reports(positions):
    return {(p.icao24, p.time_position): p for p in reversed(positions)}


def check_archive(home, positions):
    table = DeltaTable(home.table("live_positions"))
    rows, wanted = table.to_pyarrow_dataset().to_table().to_pylist(), first_reports(positions)
    assert len(rows) == len(wanted) < len(positions)
    for row in rows:
        moment = row["time_position"]
        assert (row.pop("date"), row.pop("hour")) == (moment.date(), moment.hour)
        row |= {name: int(v.timestamp()) for name, v in row.items() if isinstance(v, datetime)}
        assert Position(**row) == wanted.pop((row["icao24"], row["time_position"]))
    assert "OPTIMIZE" in {commit["operation"] for commit in table.history()}
    assert len(table.file_uris()) == len(table.partitions())


def check_latest(db, positions):
    newest = {icao24: p for (icao24, _), p in sorted(first_reports(positions).items())}
    since = max(p.time_position for p in positions) - GONE_SECONDS
    wanted = {
        (p.icao24, p.time_position, p.latitude, p.longitude, p.on_ground)
        for p in newest.values()
        if p.time_position >= since
    }
    columns = "icao24, extract(epoch from time_position)::int, latitude, longitude, on_ground"
    assert set(db.execute(f"select {columns} from latest_positions")) == wanted
    assert 0 < len(wanted) < len(newest)


def check_replay(rig, command, expected):
    """From the very second of an arrival, which only the flight before it can show."""
    arrivals = [event for event in expected if event["type"] == "arrival"]
    since = datetime.fromtimestamp(arrivals[-20]["time"], UTC)
    later = sum(event["time"] >= arrivals[-20]["time"] for event in expected)
    rig.db.execute("delete from events where id in (%s, %s)", [arrivals[n]["id"] for n in (0, -20)])
    rig.db.execute("update events set id = 'no longer found' where id = %s", [arrivals[-2]["id"]])
    rig.db.execute("update events set latitude = 0 where id = %s", [arrivals[-1]["id"]])

    said = command("live", "replay", "--from", since.isoformat(), env=rig.environment).stdout
    assert int(said.split()[1]) >= later and said.endswith("2 added, 1 removed.\n")
    assert stored_events(rig.db) == [event for event in expected if event != arrivals[0]]


def check_replay_alone(rig, replies, expected):
    settings = LiveSettings(airports=CODES, kafka=rig.broker.address)

    def replay(seconds):
        return replay_events(settings, datetime.fromtimestamp(seconds, UTC))

    rig.db.execute("delete from events")
    replay(replies[0]["time"])
    for outside in (replies[0]["time"] - 1, replies[-1]["time"] + 1):
        with pytest.raises(UserError, match="between 2018-01-12T23:39:00Z and 2021-10-07T15:"):
            replay(outside)
    # Events that began before the time, and were reported after it.
    silent = next(e for e in expected if e["evidence"].get("sign") == "silence")
    hold = next(e for e in expected if e["type"] == "hold")
    for event in (silent, hold):
        rig.db.execute("delete from events where id = %s", [event["id"]])
        assert replay(event["time"] + 60).added == 1
    rig.expire(Position, 0.5)
    with pytest.raises(UserError, match="between 2021-10-07T14:"):
        replay(replies[0]["time"])
    assert replay(replies[-1]["time"] - 900).found > 0
    rig.expire(Position, 1)
    with pytest.raises(UserError, match="have expired"):
        replay(replies[-1]["time"])
    assert stored_events(rig.db) == expected


def check_it_rides_out_the_broker(rig):
    rig.broker.kill()
    rig.broker.start()
    columns = "row_to_json(observations)::jsonb"
    filled_in = rig.value(f"select {columns} from observations") | {"gust_mps": 17.0}
    for name in ("observed_at", "fetched_at"):
        filled_in[name] = int(datetime.fromisoformat(filled_in[name]).timestamp())
    rig.produce(Observation, [json.dumps(filled_in)])
    rig.while_streaming(lambda: rig.value("select gust_mps from observations") == 17, "the gust")

from dataclasses import asdict, replace
from itertools import permutations

import pytest

from flight_delays.errors import UserError
from flight_delays.home import DATABASE_VARIABLE
from flight_delays.live.database import database_url
from flight_delays.live.events import Event
from flight_delays.live.messages import Alert, Observation, Poll, Position
from flight_delays.live.stream.batches import record_batch
from flight_delays.live.stream.sinks import GONE_SECONDS, forget_gone_aircraft, upsert
from tests.live.stream.flights import stored_events

T = 1_700_000_000
POSITION = Position("abc123", T, T, longitude=2.5, latitude=49.0)
OBSERVATION = Observation("KJFK", T, T, *[None] * 8)
ALERT = Alert("a", "KJFK", T, "Wind Advisory", "Minor", None, T, T + 60, [])


def test_the_newest_wins_in_whatever_order_it_comes(db):
    for table, column, first, clock in (
        ("latest_positions", "callsign", POSITION, "time_position"),
        ("observations", "description", OBSERVATION, "fetched_at"),
        ("alerts", "headline", ALERT, "fetched_at"),
    ):
        versions = [replace(first, **{clock: T + n, column: str(n)}) for n in range(3)]
        for order in permutations(versions):
            db.execute(f"delete from {table}")
            upsert(db, order * 2)
            assert db.execute(f"select {column} from {table}").fetchall() == [("2",)]


def test_events_and_polls_are_stored_once_and_as_they_are(db):
    text = "'); drop table events; -- %s {}"
    hold = Event("h", "hold", "abc123", text, "KJFK", T, T + 300, 40.5, -73.5, {"turn_deg": 370.5})
    upsert(db, [replace(hold, end_time=None), hold, hold])
    assert stored_events(db) == [asdict(hold)]
    upsert(db, [Poll(T, ["KJFK"], 3, {"malformed": 1}, None), Poll(T + 30, [], 0, {}, 7)] * 2)
    assert db.execute("select airports, dropped, credits_left from polls").fetchall() == [
        (["KJFK"], {"malformed": 1}, None),
        ([], {}, 7),
    ]


def test_the_last_report_of_a_hold_wins_in_whatever_order_it_comes(db):
    reports = [
        Event(
            "h", "hold", "abc123", None, "KJFK", T, T + seconds, 40.5, -73.5, {"ongoing": ongoing}
        )
        for seconds, ongoing in ((240, True), (300, True), (300, False))
    ]
    for count in (2, 3):
        for order in permutations(reports[:count]):
            db.execute("delete from events")
            upsert(db, order)
            assert stored_events(db) == [asdict(reports[count - 1])]


def test_aircraft_are_gone_an_hour_before_the_newest_position(db):
    ages = {"newest": 0, "kept": GONE_SECONDS, "gone": GONE_SECONDS + 1}
    upsert(db, [replace(POSITION, icao24=name, time_position=T - ages[name]) for name in ages])
    forget_gone_aircraft(db)
    assert set(db.execute("select icao24 from latest_positions")) == {("newest",), ("kept",)}


@pytest.mark.parametrize(
    ("day", "read", "kept"), [(2999, 30, [(0,)]), (2020, 30, []), (2020, 12, [(18,)])]
)
def test_a_batch_is_remembered_for_a_week_unless_it_lost_messages(db, caplog, day, read, kept):
    offsets = {"startOffset": {"t": {"0": 100}}, "endOffset": {"t": {"0": 125, "1": 5}}}
    record_batch(
        {
            "name": "latest",
            "timestamp": f"{day}-01-01T00:00:00.000Z",
            "durationMs": {"triggerExecution": 1500},
            "sources": [{"numInputRows": read, **offsets}],
            "stateOperators": [],
        }
    )
    assert db.execute("select lost from stream_batches").fetchall() == kept
    assert ("Kafka deleted 18 messages" in caplog.text) == (read == 12)


@pytest.mark.parametrize("password", ["hunter2/x", "1/hunter2", "x@hunter2"])
def test_no_part_of_an_unescaped_password_is_repeated(password, monkeypatch):
    monkeypatch.setenv(DATABASE_VARIABLE, f"postgresql://flights:{password}@127.0.0.1/live")
    with pytest.raises(UserError, match="give it in PGPASSWORD") as error:
        database_url()
    assert "hunter2" not in str(error.value)

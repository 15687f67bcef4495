"""What is pulled, and which days each change sends to be scored."""

from datetime import UTC, datetime, timedelta

import pytest

from flight_delays.errors import UserError
from flight_delays.gold.project import DATABASE
from flight_delays.lake.reader import open_duckdb
from flight_delays.live.scoring import marts
from flight_delays.live.scoring.reference import Pull, store_reference
from flight_delays.live.scoring.tables import connected
from tests.live.scoring.rows import at, event, march, observe, pull, record, watch


def taken(db):
    return sorted({day.day for (day,) in db.execute("delete from changed_days returning day_utc")})


def listed(db):
    return db.execute("select icao24, time, callsign from reference_arrivals order by 1").fetchall()


def test_misshapen_repeated_and_foreign_records_are_dropped(db):
    good = record("ABC123", at(10))
    records = [
        good,
        good,
        good | {"icao24": "b", "callsign": None, "estArrivalAirport": None},
        good | {"icao24": "c", "callsign": "X\0Y"},
        record("nextday", at(11)),
        record("elsewhere", at(10), "KLGA"),
        *(good | {"lastSeen": seen} for seen in (None, "noon", 1e300, float("nan"))),
        *(good | {"icao24": name} for name in (None, "", "a\0")),
        {},
    ]
    assert store_reference(db, "KJFK", march(10), records) == Pull(listed=3, dropped=11, kept=3)
    assert listed(db) == [("abc123", at(10), "T1"), ("b", at(10), None), ("c", at(10), "XY")]


def test_a_list_never_replaces_a_fuller_one(db):
    a, b, c = ((name, at(10, "12:00")) for name in "abc")
    kept = [pull(db, 10, arrivals).kept for arrivals in ([], [a], [b, c], [a], [])]
    assert kept == [0, 1, 2, 2, 2]
    assert [name for name, *_ in listed(db)] == ["b", "c"]


def test_every_kind_of_change_marks_its_day(db):
    event(db, "a", at(1))
    watch(db, at(2), at(2, "00:01"))
    observe(db, at(3, "23:59"))
    assert taken(db) == [1, 2, 3]
    db.execute("update events set time = time; update observations set fetched_at = now()")
    assert taken(db) == []
    db.execute("update events set time = %s", [at(5)])
    assert taken(db) == [1, 5]
    db.execute("set time zone 'America/New_York'; delete from events")
    assert taken(db) == [5]
    for day in (17, 18):
        pull(db, day, [])
    assert taken(db) == [17, 18]
    pull(db, 10, [("a", at(10))])
    assert taken(db) == [10, 17], "The 10th is among the seven days that the 17th is judged by."


def test_a_run_copies_a_bounded_window_and_a_failed_one_forgets_nothing(db, monkeypatch):
    monkeypatch.setattr(marts, "MAX_CHANGED_DAYS", 1)
    for day in range(1, 29):
        event(db, "a", at(day))
    db.execute("delete from changed_days where day_utc not in (%s, %s)", [march(3), march(15)])
    seen = {}

    def build(folder):
        with open_duckdb(file=folder / DATABASE) as duck:
            seen["events"] = duck.sql("select day(event_utc) from events order by 1").fetchall()
            seen["days"] = duck.sql("select day_utc from scored_days order by 1").fetchall()
        raise UserError("dbt did not run")

    with pytest.raises(UserError, match="did not run"), connected() as other:
        marts.refresh_scores(other, build)
    assert seen["events"] == [(day,) for day in range(13, 18)]
    assert seen["days"][:3] == [(march(day),) for day in (14, 15, 16)]
    assert len(seen["days"]) == 6
    assert abs(seen["days"][4][0] - datetime.now(UTC).date()) <= timedelta(days=1)
    assert taken(db) == [3, 15]

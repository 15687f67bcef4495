"""Writes the live database's rows, as the stream and the daily pull would."""

from datetime import UTC, date, datetime, timedelta
from itertools import count

from psycopg import sql

from flight_delays.live.scoring.reference import store_reference

_IDS = count()


def at(day, clock="00:00"):
    """A moment of March 2025."""
    return datetime.fromisoformat(f"2025-03-{day:02}T{clock}").replace(tzinfo=UTC)


def march(day):
    return date(2025, 3, day)


def insert(db, table, **values):
    statement = sql.SQL("insert into {} ({}) values ({})").format(
        sql.Identifier(table),
        sql.SQL(",").join(map(sql.Identifier, values)),
        sql.SQL(",").join(sql.Placeholder() * len(values)),
    )
    db.execute(statement, list(values.values()))


def event(db, icao24, time, airport="KJFK", type="arrival", minutes=None, **more):
    given = {"id": f"event-{next(_IDS)}", "latitude": 40.64, "longitude": -73.78}
    end = minutes and time + timedelta(minutes=minutes)
    columns = {"type": type, "icao24": icao24, "airport": airport, "time": time, "end_time": end}
    insert(db, "events", **{"evidence": "{}", **columns, **given, **more})


def position(db, icao24, time, **more):
    given = {"latitude": 40.7, "longitude": -73.9, **more}
    insert(db, "latest_positions", icao24=icao24, time_position=time, **given)


def observe(db, time, station="KJFK", **values):
    insert(db, "observations", station=station, observed_at=time, fetched_at=time, **values)


def watch(db, since, until, airports=("KJFK",), every=100):
    db.execute(
        "insert into polls select t, %s, 10, '{}' from generate_series(%s, %s, %s) as t "
        "on conflict (polled_at) do update set airports = polls.airports || excluded.airports",
        [list(airports), since, until - timedelta(seconds=1), timedelta(seconds=every)],
    )


def record(icao24, time, airport="KJFK"):
    """An arrival as OpenSky lists it."""
    seen = int(time.timestamp())
    return {"icao24": icao24, "lastSeen": seen, "estArrivalAirport": airport, "callsign": "T1  "}


def pull(db, day, arrivals, airport="KJFK"):
    return store_reference(db, airport, march(day), [record(*a, airport) for a in arrivals])


def dicts(db, query):
    cursor = db.execute(query)
    return [dict(zip((c.name for c in cursor.description), row, strict=True)) for row in cursor]

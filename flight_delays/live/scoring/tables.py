"""The live database as its readers see it: a connection, and how new each table is."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import psycopg
from psycopg import sql

from flight_delays.live.database import database_errors, open_database

STREAM_TIMES = {
    "events": "time",
    "latest_positions": "time_position",
    "polls": "polled_at",
    "observations": "observed_at",
    "alerts": "fetched_at",
}
REFERENCE = "reference_arrivals"
TIMES = STREAM_TIMES | {REFERENCE: "time"}


@contextmanager
def connected(patience_seconds: int = 0) -> Iterator[psycopg.Connection]:
    """Any fault of the database is a UserError. With patience, so is a query that outlasts it."""
    with database_errors(), open_database() as db:
        db.execute("select set_config('statement_timeout', %s, false)", [f"{patience_seconds}s"])
        db.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        yield db


def newest(db: psycopg.Connection, table: str) -> datetime | None:
    """A time in the future is passed over, because it would hide every silence until then."""
    query = sql.SQL("select max({0}) from {1} where {0} <= now() + interval '1 minute'")
    names = map(sql.Identifier, (TIMES[table], table))
    found: datetime | None
    [(found,)] = db.execute(query.format(*names))
    return found

"""The live dbt project, and private copies of it with their sources filled from PostgreSQL."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import LiteralString

import psycopg
import pyarrow as pa

from flight_delays.gold.project import (
    DATABASE,
    ProjectFiles,
    copy_project,
    monthly_project,
    read_project,
)
from flight_delays.lake.reader import open_duckdb
from flight_delays.live.scoring.reference import RECENT_DAYS

_BORROWED = ("profiles.yml", "tests/generic/grain.sql")

_TIME = pa.timestamp("us", "UTC")
_ARROW_TYPES = {
    "text": pa.string(),
    "int4": pa.int32(),
    "float8": pa.float64(),
    "date": pa.date32(),
    "timestamptz": _TIME,
}

# Each is asked a day at a time, so that an index finds the rows however the days are spread.
_DAILY: Mapping[str, LiteralString] = {
    "events": """
        select id, type as event_type, icao24, callsign, airport, time as event_utc,
            end_time as end_utc
        from events where time >= %(day)s and time < %(day)s + 1""",
    "watched_slots": "select * from watched_slots(%(day)s, %(day)s + 1)",
    "observations": """
        select station, observed_at as observed_utc, temperature_c, wind_mps, gust_mps,
            wind_from_deg, visibility_m, ceiling_m, precip_mm, description
        from observations where observed_at >= %(day)s and observed_at < %(day)s + 1""",
    "reference_arrivals": """
        select airport, icao24, callsign, time as reference_utc
        from reference_arrivals where time >= %(day)s and time < %(day)s + 1""",
    "reference_days": """
        select airport, day_utc, arrivals, (
            select nullif(max(arrivals), 0) from reference_days
            where airport = pulled.airport
                and day_utc between %(day)s - %(recent)s and %(day)s - 1
        ) as recent_most
        from reference_days as pulled where day_utc = %(day)s""",
}


@cache
def live_project() -> ProjectFiles:
    own = read_project(Path(__file__).parents[1] / "dbt_project")
    return {**own, **{name: monthly_project()[name] for name in _BORROWED}}


def read_days(db: psycopg.Connection, days: list[date]) -> dict[str, pa.Table]:
    """Through Arrow, because DuckDB's own reader of PostgreSQL is a download."""
    return {
        name: pa.concat_tables(
            _as_arrow(db.execute(query, {"day": day, "recent": RECENT_DAYS})) for day in days
        )
        for name, query in _DAILY.items()
    }


def _as_arrow(cursor: psycopg.Cursor) -> pa.Table:
    schema = pa.schema((c.name, _ARROW_TYPES[c.type_display]) for c in cursor.description or [])
    return pa.Table.from_pylist([dict(zip(schema.names, r, strict=True)) for r in cursor], schema)


def newest_rows(times: Mapping[str, datetime | None]) -> dict[str, pa.Table]:
    columns = {"name": list(times), "newest": pa.array(times.values(), _TIME)}
    return {"newest_rows": pa.table(columns)}


@contextmanager
def private_project(sources: Mapping[str, pa.Table]) -> Iterator[Path]:
    with TemporaryDirectory(prefix="flight-delays-live-") as temporary:
        folder = Path(temporary)
        copy_project(folder, live_project())
        with open_duckdb(file=folder / DATABASE) as duck:
            for name, rows in sources.items():
                duck.from_arrow(rows).create(name)
        yield folder

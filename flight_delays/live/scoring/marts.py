"""Builds the marts for the days that have changed, and publishes them if every test passes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import psycopg
import pyarrow as pa
from psycopg import sql

from flight_delays.checks.results import SAMPLE_SIZE
from flight_delays.gold.build import Results, failed_tests
from flight_delays.gold.project import DATABASE
from flight_delays.lake.reader import fetch_dicts, open_duckdb
from flight_delays.live.scoring.project import private_project, read_days

MARTS = ("mart_arrival_match", "mart_detection_score", "mart_live_airport_hour")
MAX_CHANGED_DAYS = 60
"""In one run, newest first. The rest of a long backfill waits for the next."""

_SCORING_LOCK = 0x73636F72


@dataclass
class Scoring:
    days: list[date]
    days_waiting: int
    results: Results
    faults: dict[str, list[dict[str, object]]] = field(default_factory=dict)
    """Some rows of each failed test, by its id. If there are any, nothing was published."""
    rows: dict[str, int] = field(default_factory=dict)


def _with_neighbours(days: Iterable[date]) -> list[date]:
    """A pair, a hold and the last known weather can each reach across midnight."""
    return sorted({day + timedelta(days=step) for day in days for step in (-1, 0, 1)})


def refresh_scores(db: psycopg.Connection, build: Callable[[Path], Results]) -> Scoring:
    """One transaction sees one moment, so a change that it missed is left for the next run."""
    # Taken first, and held until the connection closes, so that runs publish in order.
    db.execute("select pg_advisory_lock(%s)", [_SCORING_LOCK])
    with db.transaction():
        now = datetime.now(UTC)
        waiting = sorted(day for (day,) in db.execute("select distinct day_utc from changed_days"))
        changed = waiting[-MAX_CHANGED_DAYS:]
        # Today gains hours even when nothing is written.
        days = _with_neighbours([*changed, now.date()])
        sources = read_days(db, _with_neighbours(days))
        sources["scored_days"] = pa.table({"day_utc": days, "copied_utc": [now] * len(days)})
        with private_project(sources) as folder:
            scoring = Scoring(days, len(waiting) - len(changed), build(folder))
            with open_duckdb(file=folder / DATABASE) as duck:
                for test in failed_tests(scoring.results):
                    sample = f"from ({test['compiled_code']}) limit {SAMPLE_SIZE}"
                    scoring.faults[test["unique_id"]] = fetch_dicts(duck, sample)
                if scoring.faults:
                    return scoring
                for mart in MARTS:
                    rows = duck.table(mart).to_arrow_table()
                    _replace_days(db, mart, days, rows)
                    scoring.rows[mart] = rows.num_rows
        db.execute("delete from changed_days where day_utc = any(%s)", [changed])
    return scoring


def _replace_days(db: psycopg.Connection, mart: str, days: list[date], rows: pa.Table) -> None:
    """Whole days, because an upsert would keep the rows of events that a replay withdrew."""
    table, columns = sql.Identifier(mart), sql.SQL(",").join(map(sql.Identifier, rows.column_names))
    db.execute(sql.SQL("delete from {} where day_utc = any(%s)").format(table), [days])
    with db.cursor().copy(sql.SQL("copy {} ({}) from stdin").format(table, columns)) as copy:
        for batch in rows.to_batches(10_000):
            for row in batch.to_pylist():
                copy.write_row(list(row.values()))

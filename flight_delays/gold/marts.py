"""Builds and tests the report's marts for a batch of months, from published gold and weather."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from flight_contracts.marts import REPORT_MARTS
from flight_contracts.tables import DBT_TABLES, DIMENSION_MEMBERS, FACT_FLIGHT
from flight_contracts.weather import FACT_WEATHER
from flight_delays.checks.results import Finding
from flight_delays.gold.build import Gold, RunDbt, blame, export, failed_tests
from flight_delays.gold.project import DATABASE, MARTS_SELECTOR, copy_project
from flight_delays.lake.manifest import row_count
from flight_delays.lake.reader import create_view, open_duckdb
from flight_delays.lake.staging import Staged
from flight_delays.lake.writer import LakeWriter
from flight_delays.periods import with_neighbours

CHECK = "marts_add_up"


def build_marts(lake: LakeWriter, periods: Sequence[str], run_dbt: RunDbt) -> Gold:
    """A failed test stops the marts built on that one, so dbt runs again without its months."""
    rows = {period: row_count(lake.manifest, FACT_FLIGHT.name, period) for period in periods}
    findings: dict[str, list[Finding]] = {}
    while rows:
        folder = lake.staging / f"marts-{len(rows)}"
        _prepare(lake, list(rows), folder / "dbt")
        failed = failed_tests(run_dbt(folder / "dbt", ("--select", MARTS_SELECTOR)))
        with open_duckdb(folder, folder / "dbt" / DATABASE) as db:
            if not failed:
                exports = [Staged(folder, mart, p) for mart in REPORT_MARTS for p in rows]
                with ThreadPoolExecutor(2) as pool:
                    parts = list(pool.map(partial(export, db), exports))
                return Gold(parts, findings | {p: [Finding(CHECK, n)] for p, n in rows.items()})
            findings |= blame(db, failed, rows, CHECK)
        rows = {period: count for period, count in rows.items() if period not in findings}
    return Gold(findings=findings)


def _prepare(lake: LakeWriter, periods: Sequence[str], project: Path) -> None:
    """Views of the published tables stand where dbt would have built them."""
    copy_project(project)
    nearby = {near for period in periods for near in with_neighbours(period)}
    with open_duckdb(file=project / DATABASE) as db:
        for table in (*DBT_TABLES, DIMENSION_MEMBERS, FACT_WEATHER):
            create_view(db, table, lake.files(table, nearby if table.monthly else None))
        db.execute("create table mart_months as select unnest(?) as period", [periods])

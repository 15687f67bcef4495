"""Builds and tests a batch of months with dbt, and stages the tables of those that pass."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from flight_contracts.tables import DBT_TABLES, DIMENSION_MEMBERS, FACT_FLIGHT, SILVER_FLIGHTS
from flight_delays.checks.results import SAMPLE_SIZE, Finding, same_count
from flight_delays.errors import UserError
from flight_delays.gold.members import month_members
from flight_delays.gold.project import DATABASE, copy_project
from flight_delays.lake.manifest import WHOLE, periods_at
from flight_delays.lake.reader import create_view, fetch_dicts, open_duckdb
from flight_delays.lake.staging import Staged, count_rows
from flight_delays.lake.writer import LakeWriter

RunDbt = Callable[[Path], Sequence[Mapping[str, Any]]]
"""Runs `dbt build` in a project folder, and returns the results in its run_results.json."""


@dataclass
class Gold:
    parts: list[Staged] = field(default_factory=list)
    findings: dict[str, list[Finding]] = field(default_factory=dict)


def build_gold(lake: LakeWriter, silver: Mapping[str, Sequence[Path]], run_dbt: RunDbt) -> Gold:
    """dbt's start-up is paid once for the batch, and again only if a month must be left out."""
    gold = Gold()
    remaining = dict(silver)
    while remaining:
        attempt = _attempt(lake, remaining, run_dbt, lake.staging / f"gold-{len(remaining)}")
        gold.findings |= attempt.findings
        failed = [p for p, found in attempt.findings.items() if any(f.failed for f in found)]
        if not failed:
            gold.parts = attempt.parts
            break
        remaining = {period: files for period, files in remaining.items() if period not in failed}
    return gold


def _attempt(
    lake: LakeWriter, silver: Mapping[str, Sequence[Path]], run_dbt: RunDbt, folder: Path
) -> Gold:
    project = folder / "dbt"
    copy_project(project)
    with open_duckdb(folder, project / DATABASE) as db:
        create_view(db, SILVER_FLIGHTS, [file for files in silver.values() for file in files])
        parts = [
            Staged(folder, DIMENSION_MEMBERS, period).write_rows(month_members(db, period))
            for period in silver
        ]
        others = [period for period in periods_at(lake.manifest, "gold") if period not in silver]
        staged = [file for part in parts for file in part.files()]
        create_view(db, DIMENSION_MEMBERS, [*lake.files(DIMENSION_MEMBERS, others), *staged])

    results = run_dbt(project)
    if errors := [result for result in results if result["status"] == "error"]:
        raise UserError(f"dbt could not build {errors[0]['unique_id']}: {errors[0]['message']}")

    rows = {period: count_rows(files) for period, files in silver.items()}
    with open_duckdb(folder, project / DATABASE) as db:
        if failed := [result for result in results if result["status"] == "fail"]:
            return Gold(findings=_blame(db, failed, rows))
        exports = [
            Staged(folder, table, period)
            for table in DBT_TABLES
            for period in (silver if table.monthly else [WHOLE])
        ]
        # DuckDB encodes one file largely on one core, so two are written at once.
        with ThreadPoolExecutor(2) as pool:
            parts += pool.map(partial(_export, db), exports)
    findings = {
        period: [
            Finding("grain_unique", count),
            Finding("no_orphans", count),
            same_count("row_counts_equal", count, Staged(folder, FACT_FLIGHT, period).rows()),
        ]
        for period, count in rows.items()
    }
    return Gold(parts, findings)


def _export(db: duckdb.DuckDBPyConnection, part: Staged) -> Staged:
    rows = f"where period = '{part.period}'" if part.period else "order by all"
    with db.cursor() as cursor:
        return part.write_query(cursor, f"from {part.table.name} {rows}")


def _blame(
    db: duckdb.DuckDBPyConnection, tests: Sequence[Mapping[str, Any]], rows: Mapping[str, int]
) -> dict[str, list[Finding]]:
    """Finds the months at fault by running the failed tests again. A dimension's fault is all's."""
    faults: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    for test in tests:
        name = test["unique_id"].split(".")[2]
        check = "grain_unique" if name.endswith("_grain") else "no_orphans"
        for row in fetch_dicts(db, f"from ({test['compiled_code']}) order by all"):
            for period in [row["period"]] if row.get("period") in rows else rows:
                faults[period, check].append({"test": name, **row})
    findings: dict[str, list[Finding]] = defaultdict(list)
    for (period, check), found in faults.items():
        failed = sum(row["rows_at_fault"] for row in found)
        findings[period].append(Finding(check, rows[period], failed, found[:SAMPLE_SIZE]))
    return findings

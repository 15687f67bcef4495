"""Builds and tests a batch of months with dbt, and stages the tables of those that pass."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb

from flight_contracts.tables import (
    DBT_TABLES,
    DIM_AIRPORT,
    DIMENSION_MEMBERS,
    FACT_FLIGHT,
    SILVER_FLIGHTS,
)
from flight_contracts.weather import FACT_WEATHER, SILVER_WEATHER
from flight_delays.checks.results import SAMPLE_SIZE, Finding, same_count
from flight_delays.errors import UserError
from flight_delays.gold.members import create_holidays, month_members
from flight_delays.gold.project import DATABASE, MARTS_SELECTOR, copy_project
from flight_delays.lake.manifest import WHOLE, periods_at
from flight_delays.lake.reader import create_view, fetch_dicts, open_duckdb
from flight_delays.lake.staging import Staged, count_rows
from flight_delays.lake.writer import LakeWriter
from flight_delays.storage.files import Place

Results = Sequence[Mapping[str, Any]]
RunDbt = Callable[[Path, Sequence[str]], Results]
"""Runs `dbt build` in a project folder with these arguments, and returns its run_results.json."""

Months = Mapping[str, Sequence[Place]]
"""Each month's silver files."""

_BOTH = ("--exclude", MARTS_SELECTOR)
_FLIGHTS_ONLY = ("--exclude", f"{MARTS_SELECTOR} {FACT_WEATHER.name}")
_WEATHER_ONLY = (
    "--select",
    f"{FACT_WEATHER.name} {DIM_AIRPORT.name}",
    "--indirect-selection=cautious",
)


@dataclass
class Gold:
    parts: list[Staged] = field(default_factory=list)
    findings: dict[str, list[Finding]] = field(default_factory=dict)


def build_gold(
    lake: LakeWriter, flights: Months, weather: Months, run_dbt: RunDbt
) -> tuple[Gold, Gold]:
    """Returns the flights' gold and the weather's. dbt's start-up is paid once for both, and
    again only if a month's flights must be left out. Its weather is then left out too."""
    findings: dict[str, list[Finding]] = {}
    while flights or weather:
        folder = lake.staging / f"gold-{len(flights)}"
        members = _prepare(lake, flights, weather, folder)
        selection = _BOTH if flights and weather else _FLIGHTS_ONLY if flights else _WEATHER_ONLY
        results = run_dbt(folder / "dbt", selection)
        of_weather = [r for r in results if not flights or FACT_WEATHER.name in r["unique_id"]]
        with open_duckdb(folder, folder / "dbt" / DATABASE) as db:
            gold = _flights(db, flights, [r for r in results if r not in of_weather], folder)
            findings |= gold.findings
            failed = [p for p, found in gold.findings.items() if any(f.failed for f in found)]
            if not failed:
                skies = _weather(db, weather, of_weather, folder)
                return Gold([*members, *gold.parts], findings), skies
        flights = {period: files for period, files in flights.items() if period not in failed}
        weather = {period: files for period, files in weather.items() if period not in failed}
    return Gold(findings=findings), Gold()


def weather_fault(error: Exception) -> Finding:
    return Finding("weather_gold", 1, 1, note=str(error) or repr(error))


def _prepare(lake: LakeWriter, flights: Months, weather: Months, folder: Path) -> list[Staged]:
    """Sets up the project and its sources. Returns the months' member lists."""
    copy_project(folder / "dbt")
    with open_duckdb(folder, folder / "dbt" / DATABASE) as db:
        create_view(db, SILVER_FLIGHTS, chain(*flights.values()))
        create_view(db, SILVER_WEATHER, chain(*weather.values()))
        create_holidays(db, [*periods_at(lake.manifest, "gold"), *flights])
        parts = [
            Staged(folder, DIMENSION_MEMBERS, period).write_rows(month_members(db, period))
            for period in flights
        ]
        others = [period for period in periods_at(lake.manifest, "gold") if period not in flights]
        staged = [file for part in parts for file in part.files()]
        create_view(db, DIMENSION_MEMBERS, [*lake.files(DIMENSION_MEMBERS, others), *staged])
    return parts


def failed_tests(results: Results) -> Results:
    if errors := [result for result in results if result["status"] == "error"]:
        raise UserError(f"dbt could not build {errors[0]['unique_id']}: {errors[0]['message']}")
    return [result for result in results if result["status"] == "fail"]


def _flights(db: duckdb.DuckDBPyConnection, silver: Months, results: Results, folder: Path) -> Gold:
    if not silver:
        return Gold()
    rows = {period: count_rows(files) for period, files in silver.items()}
    if failed := failed_tests(results):
        return Gold(findings=blame(db, failed, rows))
    exports = [
        Staged(folder, table, period)
        for table in DBT_TABLES
        for period in (silver if table.monthly else [WHOLE])
    ]
    # DuckDB encodes one file largely on one core, so two are written at once.
    with ThreadPoolExecutor(2) as pool:
        parts = list(pool.map(partial(export, db), exports))
    findings = {
        period: [
            Finding("grain_unique", count),
            Finding("no_orphans", count),
            same_count("row_counts_equal", count, Staged(folder, FACT_FLIGHT, period).rows()),
        ]
        for period, count in rows.items()
    }
    return Gold(parts, findings)


def _weather(db: duckdb.DuckDBPyConnection, silver: Months, results: Results, folder: Path) -> Gold:
    """Nothing is built on fact_weather, so its good months need no second run of dbt."""
    rows = {period: count_rows(files) for period, files in silver.items()}
    try:
        findings = blame(db, failed_tests(results), rows, "weather_gold")
        parts = [export(db, Staged(folder, FACT_WEATHER, p)) for p in rows if p not in findings]
    except (UserError, duckdb.Error) as error:
        return Gold(findings={period: [weather_fault(error)] for period in rows})
    for part in parts:
        findings[part.period] = [same_count("weather_gold", rows[part.period], part.rows())]
    return Gold(parts, findings)


def export(db: duckdb.DuckDBPyConnection, part: Staged) -> Staged:
    rows = f"where period = '{part.period}'" if part.period else "order by all"
    with db.cursor() as cursor:
        return part.write_query(cursor, f"from {part.table.name} {rows}")


def blame(
    db: duckdb.DuckDBPyConnection, tests: Results, rows: Mapping[str, int], as_check: str = ""
) -> dict[str, list[Finding]]:
    """Finds the months at fault by running the failed tests again. A dimension's fault is all's."""
    faults: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    for test in tests:
        name = test["unique_id"].split(".")[2]
        check = as_check or ("grain_unique" if name.endswith("_grain") else "no_orphans")
        for row in fetch_dicts(db, f"from ({test['compiled_code']}) order by all"):
            for period in [row["period"]] if row.get("period") in rows else rows:
                faults[period, check].append({"test": name, **row})
    findings: dict[str, list[Finding]] = defaultdict(list)
    for (period, check), found in faults.items():
        failed = sum(row["rows_at_fault"] for row in found)
        findings[period].append(Finding(check, rows[period], failed, found[:SAMPLE_SIZE]))
    return findings

"""Trains all three models on over 40 million rows, and measures the time and memory.

The rows are shifted copies of the latest real month, with its features. They show what
training costs. Their scores mean nothing.
"""

from copy import deepcopy

from benchmarks.bench import Bench
from benchmarks.measure import measure
from benchmarks.results import Results
from flight_contracts.tables import FACT_FLIGHT, FEATURE_TABLES, SILVER_FLIGHTS
from flight_contracts.types import Table
from flight_delays.gold.build import build_gold
from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest, row_count
from flight_delays.lake.reader import open_duckdb, published_files, table_query
from flight_delays.lake.staging import Staged
from flight_delays.lake.writer import LakeWriter, open_writer
from flight_delays.orchestration.dbt import run_dbt
from flight_delays.periods import first_day, shift
from flight_delays.pipeline import plan

_MONTHS = 78
_BATCH_MONTHS = 13
_TRAIN = """
import sys
from pathlib import Path
from flight_delays.home import Home
from flight_delays.lake.writer import open_writer
from flight_delays.pipeline.model import refresh_models
from flight_delays.settings import Settings
with open_writer(Home(Path(sys.argv[1]))) as lake:
    sys.exit(refresh_models(lake, Settings(), "benchmark", force=True)["not_trained"])
"""


def shifted(source: Home, month: str, table: Table, lake: LakeWriter, period: str) -> Staged:
    days = (first_day(period) - first_day(month)).days
    moved = ", ".join(
        f"{column.name} + to_days({days}) as {column.name}"
        for column in table.columns
        if column.type in ("date", "timestamp")
    )
    rows = table_query(table, published_files(source, read_manifest(source), table, [month]))
    copy = f"from (select * replace ({moved}) from ({rows}))"
    with open_duckdb(lake.staging) as db:
        query = f"{copy} where flight_date < '{first_day(shift(period, 1))}'"
        return Staged(lake.staging, table, period).write_query(db, query)


def build_lake(source: Home, target: Home, months: int) -> None:
    """Gold is built by dbt from the shifted silver. Features are shifted as they are."""
    manifest = read_manifest(source)
    month = plan.fresh_features(manifest)[-1]
    periods = [shift(month, n) for n in range(months)]
    with open_writer(target) as lake:
        for start in range(0, months, _BATCH_MONTHS):
            batch = periods[start : start + _BATCH_MONTHS]
            silver = [shifted(source, month, SILVER_FLIGHTS, lake, period) for period in batch]
            gold, _ = build_gold(lake, {part.period: part.files() for part in silver}, {}, run_dbt)
            lake.manifest["months"] |= {p: deepcopy(manifest["months"][month]) for p in batch}
            lake.publish([*silver, *gold.parts])
        for period, version in plan.feature_versions(lake.manifest).items():
            lake.manifest["months"][period]["versions"]["features"] = version
            lake.publish([shifted(source, month, t, lake, period) for t in FEATURE_TABLES.values()])


def at_scale(bench: Bench, results: Results) -> None:
    bench.run_national("features")
    target = Home(bench.fresh("training"))
    build_lake(Home(bench.national), target, _MONTHS)
    print(f"{row_count(read_manifest(target), FACT_FLIGHT.name):,} shifted flights", flush=True)
    results.add("Training and testing", timing := measure(["-c", _TRAIN, target.root]))
    results.at_most("Memory", timing.gigabytes, 8, " GB")

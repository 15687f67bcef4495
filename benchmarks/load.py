"""Archive to checked gold on the real months, beside the peers."""

import sys
from functools import cache
from pathlib import Path

import duckdb

from benchmarks.bench import Bench, rows_in
from benchmarks.measure import Timing, flight_delays, measure, to_gold
from benchmarks.results import Results
from flight_delays import connect
from flight_delays.lake.delta import open_table

QUERY = "select origin, avg(dep_del15) from fact_flight group by origin"
_TOTALS = """
count(*), sum(dep_del15), sum(arr_delay), sum(epoch(arr_utc)::long) filter (not schedule_unknown)
"""


@cache
def _fetch_jars() -> None:
    measure(["-c", "from benchmarks.peers.usual_spark import start_spark; start_spark()"])


def _usual(out: Path, *archives: Path) -> Timing:
    _fetch_jars()
    return measure(["-m", "benchmarks.peers.usual_spark", out, *archives])


def _require_same_flights(home: Path, usual: Path) -> None:
    ours = connect(home).sql(f"select {_TOTALS} from fact_flight").fetchall()
    files = open_table(usual / "fact_flight").file_uris()
    if ours != (theirs := duckdb.read_parquet(files).aggregate(_TOTALS).fetchall()):
        sys.exit(f"The usual design has other flights: {theirs}, against our {ours}.")


def backfill(bench: Bench, results: Results) -> None:
    for round_ in range(bench.rounds):
        bare = bench.fresh("bare")
        results.add(
            "Bare DuckDB", measure(["-m", "benchmarks.peers.bare_duckdb", bench.archives, bare])
        )
        bench.fresh(bench.national.name)
        results.add("Ours to gold", bench.run_national("gold"))
        theirs = duckdb.read_parquet(str(bare / "*.f.parquet")).count("*").fetchall()
        if theirs != [(rows_in(bench.national),)]:
            sys.exit(f"The bare script has other rows: {theirs}.")
        results.add("Ours: features", bench.run_national("features"))
        if round_ < bench.slow_rounds:
            results.add("Usual Spark", _usual(usual := bench.fresh("usual"), *bench.real.values()))
            _require_same_flights(bench.national, usual)
    print(f"{len(bench.real)} real months, {rows_in(bench.national):,} rows")
    if bench.slow_rounds:
        results.at_least(
            "Usual Spark's time over ours", results.ratio("Usual Spark", "Ours to gold"), 8
        )
    results.at_most(
        "Our time over bare DuckDB's", results.ratio("Ours to gold", "Bare DuckDB"), 1.25
    )
    results.at_most("Features over the load", results.ratio("Ours: features", "Ours to gold"), 2)


def new_month(bench: Bench, results: Results) -> None:
    """Each round adds the next of the last real months to the lake that the one before left."""
    home, usual = bench.fresh("monthly"), bench.fresh("usual")
    for place, period in enumerate(list(bench.real)[-bench.rounds - 1 :]):
        ours, theirs = to_gold(home, bench.archives, [period]), _usual(usual, bench.real[period])
        if place:
            results.add("Ours", ours)
            results.add("Usual Spark", theirs)
    _require_same_flights(home, usual)
    results.at_least("Usual Spark's time over ours", results.ratio("Usual Spark", "Ours"), 4)


def light(bench: Bench, results: Results) -> None:
    bench.run_national("report")
    limits = {"`run` with nothing to do": 2, "`status`": 1, "`sql`": 0.5}
    for _ in range(3 * bench.rounds):
        results.add("`import dagster`", measure(["-c", "import dagster"]))
        results.add("`run` with nothing to do", bench.run_national("report"))
        results.add("`status`", flight_delays(bench.national, "status"))
        results.add("`sql`", flight_delays(bench.national, "sql", QUERY))
    for name, limit in limits.items():
        results.at_most(
            f"{name} over `import dagster`", results.ratio(name, "`import dagster`"), limit
        )

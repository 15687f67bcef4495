"""The other commands, each on a small input and a large one."""

from pathlib import Path
from pkgutil import resolve_name

from benchmarks.bench import Bench, rows_in
from benchmarks.load import QUERY
from benchmarks.measure import flight_delays, measure
from benchmarks.predict import time_predict
from benchmarks.report import time_report
from benchmarks.results import Results
from benchmarks.shifted import shifted_home
from benchmarks.ui import time_pages
from flight_contracts.contract import FIRST_PERIOD
from flight_delays.periods import shift

_CONNECT = (
    "import sys, flight_delays; flight_delays.connect(sys.argv[1]).sql(sys.argv[2]).fetchall()"
)
_ALL_MONTHS, _THINNED_TO_ONE_IN = 470, 300


def _time_reading(home: Path, size: str, rounds: int, results: Results) -> None:
    for _ in range(rounds):
        results.add(f"`status`, {size}", flight_delays(home, "status"))
        results.add(f"`sql`, {size}", flight_delays(home, "sql", QUERY))
        results.add(f"`connect` and a query, {size}", measure(["-c", _CONNECT, home, QUERY]))


def _time_commands(bench: Bench, home: Path, size: str, results: Results) -> None:
    _time_reading(home, size, bench.rounds, results)
    for _ in range(bench.rounds):
        results.add(f"`evaluate`, {size}", flight_delays(home, "evaluate"))
    time_predict(home, size, bench.rounds, results)
    time_report(home, bench.fresh("report"), size, bench.rounds, results)


def on_demo(bench: Bench, results: Results) -> None:
    for _ in range(bench.rounds):
        results.add("`demo`", flight_delays(home := bench.fresh("demo"), "demo"))
    _time_commands(bench, home, "demo", results)
    time_pages(home, "demo", bench.rounds, results)


def on_national(bench: Bench, results: Results) -> None:
    bench.run_national("features")
    if not (bench.national / "models").exists():
        results.add("Training, national", bench.run_national("models"))
    _time_commands(bench, bench.national, "national", results)


def on_all_months(bench: Bench, results: Results) -> None:
    """Every partition that there is, each a thinned and shifted copy."""
    periods, size = [shift(FIRST_PERIOD, n) for n in range(_ALL_MONTHS)], f"{_ALL_MONTHS} months"
    home = shifted_home(bench.fresh("all-months"))
    run = ["run", "--source", bench.shifted(periods, _THINNED_TO_ONE_IN), "--until", "gold"]
    results.add(f"To gold, {size}", flight_delays(home, *run))
    print(f"{size}, {rows_in(home):,} rows")
    for _ in range(bench.rounds):
        results.add(f"`run --until gold` again, {size}", flight_delays(home, *run))
    _time_reading(home, size, bench.rounds, results)
    time_pages(home, size, bench.rounds, results)


def detect(bench: Bench, results: Results) -> None:
    # The tests' helpers have no types, so they are not imported where mypy would follow.
    replies, write = (resolve_name(f"tests.live.tracks:{n}") for n in ("replies", "write_replies"))
    for every in (30, 2):
        recorded = replies("quickstart", every)
        file = write(bench.work / "paris.jsonl", recorded)
        name = f"`live detect`, {sum(len(r['states'] or ()) for r in recorded):,} positions"
        for _ in range(bench.rounds):
            words = ["live", "detect", file, "--airports", "LFPB,LFPG,LFPO"]
            results.add(name, flight_delays(bench.fresh("detect"), *words))

"""Runs the benchmarks, prints their tables, and fails if a target is missed."""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import commands, engines, live_detector, live_stream, load, scale, training, ui
from benchmarks.bench import Bench
from benchmarks.mllib import compare
from benchmarks.results import Results
from flight_delays.orchestration.dbt import parsed_project

PARTS: dict[str, Callable[[Bench, Results], None]] = {
    "backfill": load.backfill,
    "month": load.new_month,
    "ui": ui.ui_backfill,
    "scale": scale.long_history,
    "features": scale.long_features,
    "demo": commands.on_demo,
    "national": commands.on_national,
    "light": load.light,
    "partitions": commands.on_all_months,
    "detect": commands.detect,
    "engines": engines.each_engine,
    "mllib": compare.against_mllib,
    "training": training.at_scale,
    "detector": live_detector.throughput,
    "stream": live_stream.replayed_day,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("archives", type=Path, help="a folder of BTS's monthly zip files")
    parser.add_argument(
        "--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=", ".join(PARTS)
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--slow-rounds", type=int, default=3, help="for work of several minutes")
    parser.add_argument("--work", type=Path, help="keep the copies and lakes here for next time")
    options = parser.parse_args()
    print(f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}")
    # Made once for an installation, so no timing should pay for it.
    parsed_project()
    missed = []
    with tempfile.TemporaryDirectory() as scratch:
        work = (options.work or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        bench = Bench(options.archives.resolve(), work, options.rounds, options.slow_rounds)
        if len(bench.real) <= bench.rounds:
            parser.error(f"{options.archives} needs more of BTS's zips than there are rounds")
        for part in options.only:
            print(f"\n## {part}\n", flush=True)
            PARTS[part](bench, results := Results())
            print(results.tables(), flush=True)
            missed += [f"{part}: {what}" for what in results.missed]
    if missed:
        sys.exit("\n".join(["\nMissed:", *missed]))


if __name__ == "__main__":
    main()

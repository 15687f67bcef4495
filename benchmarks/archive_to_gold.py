"""Times archive to checked gold beside the bare DuckDB script, taking turns within one run.

python benchmarks/archive_to_gold.py ARCHIVES [--repeats N]
"""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path
from statistics import median

import duckdb
from measure import Timing, measure

import flight_delays

MAX_RATIO = 2.0
MAX_GIGABYTES = 3.0


def one_round(archives: Path) -> dict[str, Timing]:
    with tempfile.TemporaryDirectory() as folder:
        bare, home = Path(folder, "bare"), Path(folder, "home")
        run = [
            "-m",
            "flight_delays",
            "run",
            "--source",
            archives,
            "--until",
            "gold",
            "--home",
            home,
        ]
        timings = {
            "bare DuckDB": measure([Path(__file__).with_name("bare_duckdb.py"), archives, bare]),
            "flight-delays": measure(run),
            "the same again": measure(run),
        }
        theirs = duckdb.read_parquet(str(bare / "*.f.parquet")).count("*").fetchall()
        ours = flight_delays.connect(home).sql(
            "select (select count(*) from fact_flight) + (select count(*) from silver_rejects)"
        )
        if ours.fetchall() != theirs:
            sys.exit(f"The two did not load the same rows: {ours.fetchall()} and {theirs}.")
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", type=Path, help="a folder of BTS's monthly zips")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    months = len(list(options.archives.glob("*.zip")))
    print(f"{months} months, {os.cpu_count()} {platform.machine()} cores, {options.repeats} rounds")

    rounds = [one_round(options.archives) for _ in range(options.repeats)]
    for name in rounds[0]:
        seconds = [timings[name].seconds for timings in rounds]
        peak = max(timings[name].gigabytes for timings in rounds)
        spread = f"{min(seconds):.1f} to {max(seconds):.1f}"
        print(f"{name:15} {median(seconds):6.1f} s ({spread}), peak {peak:.2f} GB")
    ratio = median(t["flight-delays"].seconds / t["bare DuckDB"].seconds for t in rounds)
    print(f"flight-delays takes {ratio:.2f}× the bare script's time")
    if ratio > MAX_RATIO or max(t["flight-delays"].gigabytes for t in rounds) > MAX_GIGABYTES:
        sys.exit(f"Missed: the limits are {MAX_RATIO}× and {MAX_GIGABYTES} GB.")


if __name__ == "__main__":
    main()

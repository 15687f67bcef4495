"""Times the report on a long lake, and opens it in Chromium. The lake itself is not changed.

python benchmarks/report_scale.py HOME [--keep DIR]
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from measure import measure
from playwright.sync_api import Page, sync_playwright

from flight_contracts.tables import FACT_FLIGHT
from flight_delays.home import Home
from flight_delays.lake.manifest import periods_at, read_manifest, row_count, write_manifest

MAX_MEGABYTES = 15
MAX_USABLE_SECONDS = 2
ROUNDS = 3


def build(home: Home, name: str, forgotten: list[str]) -> None:
    if forgotten:
        manifest = read_manifest(home)
        manifest["marts"] = {
            p: marts for p, marts in manifest.get("marts", {}).items() if p not in forgotten
        }
        write_manifest(home, manifest)
    timing = measure(["-m", "flight_delays", "report", "--home", home.root])
    print(f"{name:24} {timing.seconds:6.1f} s, peak {timing.gigabytes:.2f} GB", flush=True)


def use(page: Page, file: Path) -> dict[str, float]:
    """Seconds from the request until the cards and filters are up, and then for each step."""
    seconds, started = {}, perf_counter()
    page.goto(file.as_uri(), wait_until="commit")
    page.wait_for_function("() => document.querySelector('#cards .card')")
    seconds["usable"] = perf_counter() - started
    page.wait_for_function("() => document.body.ariaBusy === 'false'")
    seconds["every chart drawn"] = perf_counter() - started
    for name in ("carrier", "airport"):
        started = perf_counter()
        page.select_option(f"select[name={name}]", index=1)
        page.wait_for_function(
            "name => document.querySelector('nav a').hash.includes(name) "
            "&& document.body.ariaBusy === 'false'",
            arg=name,
        )
        seconds[f"filter by {name}"] = perf_counter() - started
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="a home with months in gold")
    parser.add_argument("--keep", type=Path, help="a new folder to leave the copy in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.home.parent) as scratch:
        home = Home.find(options.keep or scratch)
        # No file of a lake is changed in place, so links serve as a copy.
        shutil.copytree(options.home / "lake", home.root / "lake", copy_function=os.link)
        manifest = read_manifest(home)
        periods = periods_at(manifest, "gold")
        flights = row_count(manifest, FACT_FLIGHT.name)
        print(f"{len(periods)} months, {flights:,} flights, {os.cpu_count()} cores")
        build(home, "from nothing", periods)
        # A new month makes its own marts stale, and those of the month before.
        build(home, "after a new month", periods[-2:])
        build(home, "with nothing to do", [])
        megabytes = home.report.stat().st_size / 1e6
        print(f"{'size':24} {megabytes:6.1f} MB")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            rounds = []
            for _ in range(ROUNDS):
                with browser.new_page() as page:
                    rounds.append(use(page, home.report))
    seconds = {name: median(timings[name] for timings in rounds) for name in rounds[0]}
    for name, taken in seconds.items():
        print(f"{name:24} {taken:6.1f} s")
    if megabytes > MAX_MEGABYTES or seconds["usable"] > MAX_USABLE_SECONDS:
        sys.exit(f"Missed: the limits are {MAX_MEGABYTES} MB and {MAX_USABLE_SECONDS} s.")


if __name__ == "__main__":
    main()

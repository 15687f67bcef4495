"""Times the report, and uses it in Chromium. The lake itself is not changed."""

import os
import shutil
from pathlib import Path
from time import perf_counter

from playwright.sync_api import Page

from benchmarks.measure import Timing, flight_delays
from benchmarks.results import Results
from benchmarks.ui import open_page
from flight_delays.home import Home
from flight_delays.lake.manifest import periods_at, read_manifest, write_manifest


def _build(home: Home, forgotten: list[str]) -> Timing:
    if forgotten:
        manifest = read_manifest(home)
        manifest["marts"] = {
            p: marts for p, marts in manifest.get("marts", {}).items() if p not in forgotten
        }
        write_manifest(home, manifest)
    return flight_delays(home.root, "report")


def _use(page: Page, file: Path) -> dict[str, float]:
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


def time_report(source: Path, copy: Path, size: str, rounds: int, results: Results) -> None:
    # No file of a lake is changed in place, so links serve as a copy.
    shutil.copytree(source / "lake", copy / "lake", copy_function=os.link)
    home = Home(copy)
    periods = periods_at(read_manifest(home), "gold")
    results.add(f"`report` from nothing, {size}", _build(home, periods))
    # A new month makes its own marts stale, and those of the month before.
    results.add(f"`report` after a new month, {size}", _build(home, periods[-2:]))
    for _ in range(rounds):
        results.add(f"`report` with nothing to do, {size}", _build(home, []))
        with open_page() as page:
            for name, seconds in _use(page, home.report).items():
                results.add(f"The page: {name}, {size}", Timing(seconds))
    results.at_most(f"The report's size, {size}", home.report.stat().st_size / 1e6, 15, " MB")
    results.at_most(
        f"Until it is usable, {size}", results.seconds(f"The page: usable, {size}"), 2, " s"
    )

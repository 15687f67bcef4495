"""The Dagster UI, used in Chromium as a person would use it."""

import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name

import dagster as dg
from playwright.sync_api import Page, sync_playwright

from benchmarks.bench import Bench, rows_in
from benchmarks.measure import Timing, to_gold, watch
from benchmarks.results import Results
from benchmarks.scale import months
from benchmarks.shifted import shifted_home
from flight_delays.home import Home
from flight_delays.lake.manifest import STEPS
from flight_delays.orchestration.specs import STEP_ASSETS

_TO_GOLD = [asset for step in STEPS[: STEPS.index("gold") + 1] for asset in STEP_ASSETS[step]]
_LAUNCH = """
mutation($months: [String!], $assets: [AssetKeyInput!]) {
  launchPartitionBackfill(backfillParams: {partitionNames: $months, assetSelection: $assets}) {
    ... on LaunchBackfillSuccess {backfillId}
  }
}
"""
# A page, and the text that shows when its data has come.
_PAGES = {
    "the graph": ("/asset-groups", "Materialize all"),
    "a table's months": ("/assets/fact_flight?view=partitions", r"^Materialized \([1-9]"),
    "a table's checks": ("/assets/silver_flights?view=checks", "arrival_clock"),
}


@contextmanager
def open_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1600, "height": 1000})
        page.set_default_timeout(120_000)
        yield page


def _wait_for_run(home: Path) -> None:
    with dg.DagsterInstance.from_config(str(Home(home).dagster)) as instance:
        while not any(run.is_finished for run in instance.get_runs()):
            time.sleep(0.5)


def ui_backfill(bench: Bench, results: Results) -> None:
    """From the request that the launch button sends to the end of the run, with the UI up."""
    periods = months(12)
    source, assets = bench.shifted(periods), [{"path": [name]} for name in _TO_GOLD]
    for _ in range(bench.rounds):
        typed, clicked = (shifted_home(bench.fresh(name)) for name in ("typed", "clicked"))
        results.add("From the command line", to_gold(typed, source, periods))
        with resolve_name("tests.dagster_ui:dagster_ui")(Home(clicked), "--source", source) as url:
            # The daemon comes up after the pages do.
            time.sleep(15)
            with watch(os.getpid()) as timing:
                send = resolve_name("tests.dagster_ui:graphql")
                send(url, _LAUNCH, months=periods, assets=assets)["launchPartitionBackfill"][
                    "backfillId"
                ]
                _wait_for_run(clicked)
        results.add("From the UI", timing)
        if rows_in(clicked) != rows_in(typed):
            raise SystemExit(f"The UI loaded {rows_in(clicked):,} of {rows_in(typed):,} rows.")
    results.at_most(
        "The UI over the command line", results.ratio("From the UI", "From the command line"), 1.3
    )


def time_pages(home: Path, size: str, rounds: int, results: Results) -> None:
    started = time.perf_counter()
    with resolve_name("tests.dagster_ui:dagster_ui")(Home(home)) as url:
        results.add(f"`ui` starts, {size}", Timing(time.perf_counter() - started))
        for _ in range(rounds):
            with open_page() as page:
                for name, (path, text) in _PAGES.items():
                    started = time.perf_counter()
                    page.goto(url + path)
                    page.get_by_text(re.compile(text)).first.wait_for()
                    results.add(f"`ui`: {name}, {size}", Timing(time.perf_counter() - started))

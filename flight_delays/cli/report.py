"""`report`: brings the marts and the report up to date, and says where it is."""

import logging
import sys
from pathlib import Path

from flight_delays.cli.text import printable
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.lock import is_being_written
from flight_delays.lake.manifest import Manifest, read_manifest
from flight_delays.lake.reader import require_lake
from flight_delays.periods import parse_period
from flight_delays.pipeline.marts_plan import mart_failures, stale_marts
from flight_delays.pipeline.request import Request
from flight_delays.report.version import page_is_stale, report_is_stale
from flight_delays.settings import Settings, load_settings

log = logging.getLogger(__name__)


def report_command(home: Home, output: Path | None, first: str | None, last: str | None) -> None:
    settings, manifest = load_settings(home), read_manifest(home)
    first, last = first and parse_period(first), last and parse_period(last)
    require_lake(home, manifest)
    if output and not output.parent.is_dir():
        raise UserError(f"There is no folder {output.parent}. Make it, or name another --output.")
    if report_is_stale(home, manifest, settings):
        _refresh(home, manifest, settings)
    if output and (first or last):
        from flight_delays.report.write import render

        output.write_bytes(render(home, settings, first, last))
    elif output and home.report.exists():
        output.write_bytes(home.report.read_bytes())
    if not show_report(home, output or home.report, settings):
        sys.exit(1)


def show_report(home: Home, file: Path, settings: Settings) -> bool:
    """Says where it is. Returns whether it, and every month's marts, could be built."""
    manifest = read_manifest(home)
    if not file.exists() or (
        page_is_stale(home, manifest, settings) and not is_being_written(home)
    ):
        print("The report is not up to date. Try again with `flight-delays report`.")
        return False
    print(f"Report: {file.resolve()} ({file.stat().st_size / 1e6:.1f} MB)")
    failures = mart_failures(manifest)
    for period, why in failures.items():
        print(f"  {period} failed in marts: {printable(why)}")
    return not failures


def _refresh(home: Home, manifest: Manifest, settings: Settings) -> None:
    if busy := is_being_written(home):
        log.info("Another run is writing to %s. This shows what it has published.", home.stored)
    # With current marts, a machine that may only read the storage can make its own page.
    if busy or (home.bucket and not stale_marts(manifest)):
        from flight_delays.report.write import write_report

        write_report(home, settings)
    else:
        from flight_delays.orchestration.launch import launch

        launch(home, Request([], [], settings), model=False, report=True)

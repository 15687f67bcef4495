"""`run`: works out what is stale, has Dagster build it, and sums up."""

import sys
from collections import defaultdict
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, compress
from time import perf_counter

from flight_contracts.tables import BRONZE_FLIGHTS, SILVER_FLIGHTS, SILVER_REJECTS
from flight_delays.cli.evaluate import describe_models
from flight_delays.cli.report import show_report
from flight_delays.cli.text import command_line, printable
from flight_delays.cli.weather import describe_weather
from flight_delays.home import Home
from flight_delays.lake.manifest import STEPS, Manifest, Step, read_manifest, row_count
from flight_delays.landing.locate import choose_periods, open_source
from flight_delays.landing.sources import Source
from flight_delays.periods import describe, parse_period
from flight_delays.pipeline import plan
from flight_delays.pipeline.inputs import Reload
from flight_delays.pipeline.request import Request
from flight_delays.pipeline.weather_plan import needs_weather, weather_record
from flight_delays.report.version import report_is_stale
from flight_delays.settings import Settings
from flight_delays.weather.sources import open_weather


def run_command(
    home: Home,
    first: str | None,
    last: str | None,
    until: str,
    force: bool,
    reload: Reload,
    settings: Settings,
) -> None:
    first, last = first and parse_period(first), last and parse_period(last)
    steps = STEPS[: STEPS.index(until) + 1] if until in STEPS else STEPS
    try:
        source = open_source(home, settings)
        periods = choose_periods(source, first, last)
        request = Request(periods, steps, settings, "", force, reload, weather="gold" in steps)
        succeeded = bring_up_to_date(home, source, request, until not in STEPS, until == "report")
    finally:
        # Also when no run was needed, or the source is down, which is when a lake goes stale.
        if settings.webhook_url:
            from flight_delays.alerts.webhook import post_new_failures

            post_new_failures(home, settings)
    for reason in source.refused:
        print(f"\nRefused: {printable(reason)}")
    print(f"\nNext: {command_line(home, 'status')}")
    if source.refused or not succeeded:
        sys.exit(1)


def bring_up_to_date(
    home: Home, source: Source, request: Request, model: bool, report: bool
) -> bool:
    """Prints a summary. Returns whether no month failed, and at least one could be had."""
    started = perf_counter()
    manifest = read_manifest(home)
    weather = open_weather(request.settings) if request.weather else None

    def is_stale(period: str) -> bool:
        month = plan.month_record(manifest, period)
        record = weather_record(manifest, period)
        if weather and needs_weather(record, month, period, weather, request.reload):
            return True
        steps = plan.steps_to_build(month, request)
        return bool(request.force or steps or plan.needs_landing(home, month, period, source))

    with ThreadPoolExecutor(request.settings.downloads) as pool:
        todo = list(compress(request.periods, pool.map(is_stale, request.periods)))
    has_work = bool(
        todo
        or ("features" in request.steps and plan.stale_features(manifest))
        or (model and plan.model_is_stale(home, manifest, request.settings))
        or (report and report_is_stale(home, manifest, request.settings))
    )
    if has_work:
        from flight_delays.orchestration.launch import launch

        launch(home, replace(request, periods=todo), model, report)
        manifest = read_manifest(home)

    done = f"Done in {perf_counter() - started:.0f} s." if has_work else "Nothing to do."
    succeeded = _sum_up(home, manifest, request, model, done)
    if report and manifest["tables"]:
        print()
        return show_report(home, home.report, request.settings) and succeeded
    return succeeded


def _sum_up(home: Home, manifest: Manifest, request: Request, model: bool, done: str) -> bool:
    failures, unavailable = {}, defaultdict(list)
    for period, month in sorted(manifest["months"].items()):
        if period in request.periods and "unavailable" in month:
            unavailable[month["unavailable"]].append(period)
        elif (failure := month.get("failure")) and (
            period in request.periods or (failure["step"] == "features" and model)
        ):
            failures[period] = failure
    good = set(request.periods) - set(failures) - set(chain(*unavailable.values()))
    if good:
        print(f"{done} Up to date through {request.steps[-1]}: {describe(good)}.")
        print(_count_rows(manifest, good, request.steps), end="")
        if request.weather and request.settings.weather_source:
            print(describe_weather(manifest, good))
        if model:
            print(f"\n{describe_models(home, manifest)}")
    for reason, periods in unavailable.items():
        print(f"\nNot available: {describe(periods)}. {reason}")
    if failures:
        print(f"\nFailed: {describe(failures)}. What was published before still stands.")
        for period, failure in failures.items():
            print(f"  {period} in {failure['step']}: {printable(failure['message'])}")
    return bool(good) and not failures


def _count_rows(manifest: Manifest, periods: Collection[str], steps: Sequence[Step]) -> str:
    bronze, flights, rejects = (
        sum(row_count(manifest, table.name, period) for period in periods)
        for table in (BRONZE_FLIGHTS, SILVER_FLIGHTS, SILVER_REJECTS)
    )
    if "silver" in steps:
        return f"{bronze:,} rows: {flights:,} flights, {rejects:,} set aside.\n"
    return f"{bronze:,} rows.\n" if "bronze" in steps else ""

"""`run`: works out what is stale, has Dagster build it, and sums up."""

import sys
from collections.abc import Mapping, Sequence
from time import perf_counter

from flight_contracts.tables import BRONZE_FLIGHTS, SILVER_FLIGHTS, SILVER_REJECTS
from flight_delays.cli.evaluate import describe_model
from flight_delays.cli.text import command_line, printable
from flight_delays.home import Home
from flight_delays.lake.manifest import STEPS, Manifest, Step, read_manifest, row_count
from flight_delays.landing.locate import choose_periods, open_source
from flight_delays.periods import describe, parse_period
from flight_delays.pipeline import plan
from flight_delays.settings import Settings, load_settings


def run_command(
    home: Home,
    first: str | None,
    last: str | None,
    until: str,
    force: bool,
    options: Mapping[str, str | None],
) -> None:
    settings = load_settings(home, **options)
    source = open_source(settings.source)
    periods = choose_periods(source, first and parse_period(first), last and parse_period(last))
    succeeded = bring_up_to_date(home, settings, periods, until, force)
    print(f"\nNext: {command_line(home, 'status')}")
    if not succeeded:
        sys.exit(1)


def bring_up_to_date(
    home: Home, settings: Settings, periods: Sequence[str], until: str, force: bool = False
) -> bool:
    """Prints a summary, and returns whether every month passed."""
    started = perf_counter()
    steps = STEPS[: STEPS.index(until) + 1] if until in STEPS else STEPS
    manifest = read_manifest(home)
    source = open_source(settings.source)
    todo = [
        period
        for period in periods
        if force
        or plan.stale_steps(month := plan.month_record(manifest, period), steps, settings)
        or plan.needs_landing(home, month, period, source)
    ]
    wants_model = until == "models"
    has_work = bool(
        todo
        or ("features" in steps and plan.stale_features(manifest))
        or (wants_model and plan.model_is_stale(manifest, settings))
    )
    if has_work:
        from flight_delays.orchestration.launch import launch

        launch(home, settings, todo, steps, wants_model, force)
        manifest = read_manifest(home)

    failures = {
        period: month["failure"]
        for period, month in sorted(manifest["months"].items())
        if "failure" in month
        and month["failure"]["step"] in steps
        and (period in periods or month["failure"]["step"] == "features")
    }
    if good := [period for period in periods if period not in failures]:
        done = f"Done in {perf_counter() - started:.0f} s." if has_work else "Nothing to do."
        print(f"{done} Up to date through {steps[-1]}: {describe(good)}.")
        print(_count_rows(manifest, good, steps), end="")
        if wants_model:
            print(f"\n{describe_model(home, manifest)}")
    if failures:
        print(f"\nFailed: {describe(failures)}. What was published before still stands.")
        for period, failure in failures.items():
            print(f"  {period} in {failure['step']}: {printable(failure['message'])}")
    return not failures


def _count_rows(manifest: Manifest, periods: Sequence[str], steps: Sequence[Step]) -> str:
    bronze, flights, rejects = (
        sum(row_count(manifest, table.name, period) for period in periods)
        for table in (BRONZE_FLIGHTS, SILVER_FLIGHTS, SILVER_REJECTS)
    )
    if "silver" in steps:
        return f"{bronze:,} rows: {flights:,} flights, {rejects:,} set aside.\n"
    return f"{bronze:,} rows.\n" if "bronze" in steps else ""

"""The commands and their options."""

import logging
import sys
from datetime import datetime
from pathlib import Path

import click

from flight_delays.cli.live import live
from flight_delays.cli.options import (
    engine_option,
    format_option,
    home_option,
    output_option,
    recent_options,
    source_option,
    spark_conf_option,
    spark_url_option,
    weather_option,
)
from flight_delays.errors import UserError, disk_advice, redact
from flight_delays.garbage import collect_seldom
from flight_delays.home import DEFAULT_DEMO_HOME, Home
from flight_delays.lake.manifest import STEPS
from flight_delays.pipeline.inputs import Reload


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="flight-delays")
def commands() -> None:
    """US on-time flight archives as a checked lakehouse and a calibrated delay model."""


@commands.command()
@home_option(DEFAULT_DEMO_HOME)
def demo(home: Home) -> None:
    """Run everything, offline, on New York's real flights of 2013."""
    from flight_delays.cli.demo import run_demo

    run_demo(home)


@commands.command()
@click.option("--from", "first", metavar="YYYY-MM", help="First month.")
@click.option("--to", "last", metavar="YYYY-MM", help="Last month.")
@source_option
@weather_option
@click.option(
    "--table",
    type=click.Choice(["reporting", "marketing"], case_sensitive=False),
    help="Which of BTS's two tables to fetch. [default: reporting]",
)
@click.option(
    "--until",
    type=click.Choice([*STEPS, "models", "report"], case_sensitive=False),
    default="report",
    show_default=True,
    help="Last step to run.",
)
@engine_option
@spark_url_option
@spark_conf_option
@click.option("--test-from", metavar="YYYY-MM", help="First month of the models' test period.")
@click.option(
    "--label",
    type=click.Choice(["dep_del15", "arr_del15"], case_sensitive=False),
    help="What the models predict: a late departure or a late arrival. [default: dep_del15]",
)
@click.option("--force", is_flag=True, help="Build again what is already up to date.")
@click.option("--append", is_flag=True, help="Add the files to months that are already loaded.")
@click.option("--replace", is_flag=True, help="Reload months even if flights or columns are lost.")
@home_option()
def run(
    home: Home,
    first: str | None,
    last: str | None,
    until: str,
    force: bool,
    append: bool,
    replace: bool,
    spark_conf: dict[str, str],
    **options: str | None,
) -> None:
    """Bring months up to date, from archive to report.

    Without a range: BTS's latest 12 months, or every month that a folder holds.
    """
    from flight_delays.cli.run import run_command
    from flight_delays.settings import load_settings

    if append and replace:
        raise click.UsageError("Choose one of --append and --replace.")
    reload: Reload = "append" if append else "replace" if replace else "guard"
    settings = load_settings(home, **options)
    settings = settings.model_copy(update={"spark_conf": settings.spark_conf | spark_conf})
    run_command(home, first, last, until, force, reload, settings)


@commands.command()
@click.argument("query")
@format_option("table", "csv", "json")
@output_option
@home_option()
def sql(home: Home, query: str, format_: str | None, output: Path | None) -> None:
    """Query the published tables with DuckDB's SQL. Timestamps are in UTC."""
    from flight_delays.cli.sql import run_query

    run_query(home, query, format_, output)


@commands.command()
@click.option("--month", metavar="YYYY-MM", help="Show its checks' counts, samples and history.")
@click.option("--check", metavar="NAME", help="With --month: only this check.")
@format_option("table", "json")
@home_option()
def status(home: Home, format_: str | None, month: str | None, check: str | None) -> None:
    """Show each month's steps and checks."""
    from flight_delays.cli.status import show_month, show_status

    if month:
        show_month(home, month, check, as_json=format_ == "json")
    elif check:
        raise click.UsageError("--check goes with --month YYYY-MM.")
    else:
        show_status(home, as_json=format_ == "json")


@commands.command()
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write it. [default: report.html in the home]",
)
@click.option("--from", "first", metavar="YYYY-MM", help="With --output: first month to include.")
@click.option("--to", "last", metavar="YYYY-MM", help="With --output: last month to include.")
@home_option()
def report(home: Home, output: Path | None, first: str | None, last: str | None) -> None:
    """Write the report: one HTML file that works offline."""
    from flight_delays.cli.report import report_command

    if (first or last) and not output:
        raise click.UsageError("--from and --to go with --output FILE.")
    report_command(home, output, first, last)


@commands.command()
@click.option("--ablations", is_flag=True, help="Train and score variants too. It takes minutes.")
@click.option(
    "--by",
    type=click.Choice(
        ["month", "carrier", "airport_size", "route_frequency"], case_sensitive=False
    ),
    help="Score these parts of the test period apart.",
)
@format_option("table", "json")
@home_option()
def evaluate(home: Home, format_: str | None, ablations: bool, by: str | None) -> None:
    """Show the models' scores on the test period, beside the baseline's."""
    from flight_delays.cli.evaluate import show_scores

    if ablations and by:
        raise click.UsageError("Choose one of --ablations and --by.")
    show_scores(home, format_ == "json", ablations, by)


@commands.command()
@click.option("--restore", metavar="MODEL", help="Serve the model's previous version again.")
@click.option("--version", metavar="VERSION", help="With --restore: serve this version.")
@home_option()
def models(home: Home, restore: str | None, version: str | None) -> None:
    """List the saved models, or go back to one."""
    from flight_delays.cli.models import list_models, restore_model

    if restore:
        restore_model(home, restore, version)
    elif version:
        raise click.UsageError("--version goes with --restore MODEL.")
    else:
        list_models(home)


@commands.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--date", metavar="YYYY-MM-DD", help="One flight's local date.")
@click.option("--carrier", metavar="CODE", help="Its operating carrier, such as AA.")
@click.option("--origin", metavar="CODE", help="Its origin, such as JFK.")
@click.option("--dest", "--destination", metavar="CODE", help="Its destination.")
@click.option("--time", metavar="HH:MM", help="Its scheduled departure, local at the origin.")
@click.option("--flight-number", "--flight", metavar="N", help="Its number, if you know it.")
@recent_options
@click.option(
    "--as-of",
    type=click.DateTime(["%Y-%m-%dT%H:%M%z", "%Y-%m-%d %H:%M%z", "%Y-%m-%dT%H:%M:%S%z"]),
    metavar="TIME",
    help="When the operations were exported, such as 2025-03-01T14:00Z. [default: their last "
    "departure]",
)
@click.option(
    "--format",
    "format_",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    help="[default: csv for a file, table for one flight]",
)
@output_option
@home_option()
def predict(
    home: Home,
    file: Path | None,
    operations: Path | None,
    weather: Path | None,
    as_of: datetime | None,
    format_: str | None,
    output: Path | None,
    **flight: str | None,
) -> None:
    """Score a schedule, or one flight.

    FILE is CSV or Parquet with date, carrier, origin, dest, time and optionally flight_number.
    """
    lacking = [
        f"--{name}" for name, value in flight.items() if not value and name != "flight_number"
    ]
    if file and any(flight.values()):
        raise click.UsageError("Give a FILE or one flight's options, not both.")
    if not file and lacking:
        raise click.UsageError(f"Give a FILE, or for one flight also {', '.join(lacking)}.")
    if file and output and file.resolve() == output.resolve():
        raise click.UsageError("--output would overwrite FILE. Choose another name.")
    from flight_delays.cli.predict import run_predict
    from flight_delays.prediction.predictor import Predictor

    run_predict(Predictor(home.root, operations, weather, as_of), file or [flight], format_, output)


@commands.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The API has no login.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option(
    "--wait", is_flag=True, help="Start even with no lake, and answer 503 until it comes."
)
@click.option(
    "--allow-host",
    "names",
    metavar="NAME",
    multiple=True,
    help="Answer only to this name, to localhost and to 127.0.0.1. It may be repeated. [default: "
    "any name, unless --host is on loopback]",
)
@recent_options
@home_option()
def serve(
    home: Home,
    host: str,
    port: int,
    names: tuple[str, ...],
    wait: bool,
    operations: Path | None,
    weather: Path | None,
) -> None:
    """Serve the report, and score flights over HTTP."""
    from flight_delays.cli import serve as server

    server.serve(home, host, port, names, wait, operations, weather)


@commands.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The UI has no login.")
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@source_option
@weather_option
@engine_option
@spark_url_option
@home_option()
def ui(home: Home, host: str, port: int, **options: str | None) -> None:
    """Open Dagster, to watch, backfill and monitor."""
    from flight_delays.cli.ui import serve_ui

    serve_ui(home, host, port, options)


commands.add_command(live)


def main() -> None:
    collect_seldom()
    progress = logging.StreamHandler()
    logger = logging.getLogger("flight_delays")
    logger.addHandler(progress)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        commands(prog_name="flight-delays")
    except Exception as error:
        if advice := disk_advice(str(error)):
            sys.exit(f"Error: {advice}")
        if isinstance(error, UserError | OSError):
            sys.exit(f"Error: {redact(str(error))}")
        raise

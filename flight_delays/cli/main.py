"""The commands and their options."""

import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from flight_delays.errors import UserError, disk_advice
from flight_delays.home import DEFAULT_DEMO_HOME, DEFAULT_HOME, HOME_VARIABLE, Home
from flight_delays.lake.manifest import STEPS
from flight_delays.pipeline.inputs import Reload

Command = TypeVar("Command", bound=Callable[..., Any])


def _home(default: str = DEFAULT_HOME) -> Callable[[Command], Command]:
    return click.option(
        "--home",
        metavar="DIR",
        callback=lambda _context, _option, given: Home.find(given, default),
        help=f"Folder of the lake, Dagster's state and config.toml. [default: ${HOME_VARIABLE}, "
        f"or {default}]",
    )


def _format(*choices: str) -> Callable[[Command], Command]:
    kinds = click.Choice(choices, case_sensitive=False)
    return click.option("--format", "format_", type=kinds, help=f"[default: {choices[0]}]")


def _check_weather(
    _context: click.Context, _option: click.Parameter, given: str | None
) -> str | None:
    """A mistyped option stops the command. A source that fails later holds back only weather."""
    from flight_delays.settings import is_none

    if not given or is_none(given) or given.lower().startswith(("http://", "https://")):
        return given
    if not Path(given).expanduser().exists():
        raise UserError(f"--weather {given} does not exist. Name a folder, a file, a URL or none.")
    return given


_weather = click.option(
    "--weather",
    metavar="DIR|URL|none",
    callback=_check_weather,
    help="Where the weather reports are. [default: IEM if the flights are from BTS, else none]",
)
_source = click.option(
    "--source", metavar="DIR|FILE|URL", help="Where the flight files are. [default: BTS]"
)
_engine = click.option(
    "--engine",
    type=click.Choice(["embedded", "spark"], case_sensitive=False),
    help="What runs bronze and silver; spark needs Java. [default: embedded]",
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="flight-delays")
def commands() -> None:
    """US on-time flight archives as a checked lakehouse and a calibrated delay model."""


@commands.command()
@_home(DEFAULT_DEMO_HOME)
def demo(home: Home) -> None:
    """Run everything, offline, on New York's real flights of 2013."""
    from flight_delays.cli.demo import run_demo

    run_demo(home)


@commands.command()
@click.option("--from", "first", metavar="YYYY-MM", help="First month.")
@click.option("--to", "last", metavar="YYYY-MM", help="Last month.")
@_source
@_weather
@click.option(
    "--table",
    type=click.Choice(["reporting", "marketing"], case_sensitive=False),
    help="Which of BTS's two tables to fetch. [default: reporting]",
)
@click.option(
    "--until",
    type=click.Choice([*STEPS, "models"], case_sensitive=False),
    default="models",
    show_default=True,
    help="Last step to run.",
)
@_engine
@click.option("--test-from", metavar="YYYY-MM", help="First month of the model's test period.")
@click.option("--force", is_flag=True, help="Build again what is already up to date.")
@click.option("--append", is_flag=True, help="Add the files to months that are already loaded.")
@click.option("--replace", is_flag=True, help="Reload months even if flights or columns are lost.")
@_home()
def run(
    home: Home,
    first: str | None,
    last: str | None,
    until: str,
    force: bool,
    append: bool,
    replace: bool,
    **options: str | None,
) -> None:
    """Bring months up to date, from archive to model.

    Without a range: BTS's latest 12 months, or every month that a folder holds.
    """
    from flight_delays.cli.run import run_command

    if append and replace:
        raise click.UsageError("Choose one of --append and --replace.")
    reload: Reload = "append" if append else "replace" if replace else "guard"
    run_command(home, first, last, until, force, reload, options)


@commands.command()
@click.argument("query")
@_format("table", "csv", "json")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to a .csv, .parquet or .json file.",
)
@_home()
def sql(home: Home, query: str, format_: str | None, output: Path | None) -> None:
    """Query the published tables with DuckDB's SQL. Timestamps are in UTC."""
    from flight_delays.cli.sql import run_query

    run_query(home, query, format_, output)


@commands.command()
@_format("table", "json")
@_home()
def status(home: Home, format_: str | None) -> None:
    """Show each month's steps and checks."""
    from flight_delays.cli.status import show_status

    show_status(home, as_json=format_ == "json")


@commands.command()
@_format("table", "json")
@_home()
def evaluate(home: Home, format_: str | None) -> None:
    """Show the model's scores on the test period, beside the baseline's."""
    from flight_delays.cli.evaluate import show_scores

    show_scores(home, as_json=format_ == "json")


@commands.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The UI has no login.")
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@_source
@_weather
@_engine
@_home()
def ui(home: Home, host: str, port: int, **options: str | None) -> None:
    """Open Dagster, to watch, backfill and monitor."""
    from flight_delays.cli.ui import serve_ui

    serve_ui(home, host, port, options)


def main() -> None:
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
            sys.exit(f"Error: {error}")
        raise

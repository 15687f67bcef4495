"""Options that several commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from flight_delays.errors import UserError
from flight_delays.home import DEFAULT_HOME, HOME_VARIABLE, Home

Command = TypeVar("Command", bound=Callable[..., Any])


def home_option(default: str = DEFAULT_HOME) -> Callable[[Command], Command]:
    return click.option(
        "--home",
        metavar="DIR",
        callback=lambda _context, _option, given: Home.find(given, default),
        help=f"Folder of the lake, Dagster's state and config.toml. [default: ${HOME_VARIABLE}, "
        f"or {default}]",
    )


def format_option(*choices: str) -> Callable[[Command], Command]:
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


weather_option = click.option(
    "--weather",
    metavar="DIR|URL|none",
    callback=_check_weather,
    help="Where the weather reports are. [default: IEM if the flights are from BTS, else none]",
)
source_option = click.option(
    "--source", metavar="DIR|FILE|URL", help="Where the flight files are. [default: BTS]"
)
engine_option = click.option(
    "--engine",
    type=click.Choice(["embedded", "spark"], case_sensitive=False),
    help="What runs bronze and silver; spark needs Java. [default: embedded]",
)
spark_url_option = click.option(
    "--spark-url",
    metavar="URL",
    help="A master (spark://host:7077) or a Spark Connect server (sc://host:15002). It implies "
    "--engine spark. [default: this machine]",
)


def _as_pairs(
    _context: click.Context, _option: click.Parameter, given: Iterable[str]
) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in given]
    if not all(name and sign for name, sign, _ in pairs):
        raise click.BadParameter("Write it as NAME=VALUE, such as spark.executor.memory=4g.")
    return {name.strip(): value for name, _, value in pairs}


spark_conf_option = click.option(
    "--spark-conf",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_as_pairs,
    help="Any setting of Apache Spark. It may be repeated.",
)
output_option = click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to a .csv, .parquet or .json file.",
)


def recent_options(command: Command) -> Command:
    for name, text in (
        ("--weather", "With --operations: IEM's reports for the same days."),
        (
            "--operations",
            "Your last weeks of flights and today's schedule, for the sharper models.",
        ),
    ):
        path = click.Path(path_type=Path)
        command = click.option(name, metavar="FILE|DIR", type=path, help=text)(command)
    return command

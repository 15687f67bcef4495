"""`live stream` and `live replay`."""

from datetime import UTC, datetime

import click

from flight_delays.cli.live.options import airports_option
from flight_delays.cli.options import home_option
from flight_delays.home import Home
from flight_delays.live.database import database_errors
from flight_delays.live.settings import load_live_settings


def _moment(_context: click.Context, _option: click.Parameter, given: str) -> datetime:
    try:
        moment = datetime.fromisoformat(given)
        return moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0).astimezone(UTC)
    except (ValueError, OverflowError):
        raise click.BadParameter(f"{given} is not a time such as 2025-03-01T14:00Z.") from None


@click.command()
@click.option("--until-idle", is_flag=True, help="Process what Kafka holds now, then exit.")
@airports_option
@home_option()
def stream(home: Home, until_idle: bool, airports: str | None) -> None:
    """Archive the positions, and keep the database's events up to date. Needs Java."""
    from flight_delays.live.stream.supervisor import run_stream

    with database_errors():
        run_stream(home, load_live_settings(home, airports=airports), until_idle)


@click.command()
@click.option(
    "--from",
    "since",
    metavar="TIME",
    required=True,
    callback=_moment,
    help="Such as 2025-03-01T14:00Z. Without a zone, it is UTC.",
)
@airports_option
@home_option()
def replay(home: Home, since: datetime, airports: str | None) -> None:
    """Find the events again, from a time. The stream can be running or not."""
    from flight_delays.live.stream.replay import replay_events

    with database_errors():
        done = replay_events(load_live_settings(home, airports=airports), since)
    click.echo(f"Events: {done.found:,} found, {done.added:,} added, {done.removed:,} removed.")

"""`live detect`: the events in a file, with no server."""

import json
import logging
from dataclasses import asdict
from pathlib import Path

import click

from flight_delays.cli.live.options import airports_option
from flight_delays.cli.options import home_option
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.live.airports import find_airports
from flight_delays.live.detection import Detection, find_events
from flight_delays.live.opensky.recording import read_recording
from flight_delays.live.settings import load_live_settings

log = logging.getLogger(__name__)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@airports_option
@home_option()
def detect(home: Home, file: Path, airports: str | None) -> None:
    """Print the arrivals, holds and go-arounds in FILE, as JSON lines in order of time.

    FILE has one reply of OpenSky's /states/all on each line. It may be gzipped.
    """
    codes = load_live_settings(home, airports=airports).airports
    found = find_events(read_recording(file), find_airports(codes))
    if found.rows and found.dropped["malformed"] == found.rows:
        raise UserError(
            f"No row of {file} is an OpenSky state vector: a list of 17 or 18 values, "
            "with numbers and booleans unquoted. Save the replies as they come."
        )
    for event in found.events:
        click.echo(json.dumps(asdict(event)))
    _summarise(found, ", ".join(codes))


def _summarise(found: Detection, airports: str) -> None:
    log.info("Replies: %d. Rows: %d. Events: %d.", found.replies, found.rows, len(found.events))
    if found.dropped:
        reasons = ", ".join(f"{count} {reason}" for reason, count in found.dropped.most_common())
        log.info("Rows left out: %s.", reasons)
    if found.frozen_replies:
        said = "Replies taken for an outage, as all aircraft fell silent at once: %d."
        log.info(said, found.frozen_replies)
    if found.dropped["out_of_range"] and found.dropped.total() == found.rows:
        log.warning("No aircraft was near %s. Choose others with --airports.", airports)

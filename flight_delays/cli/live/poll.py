"""`live poll`: OpenSky and NWS into Kafka."""

import logging
import signal
from threading import Event

import click
from filelock import FileLock, Timeout

from flight_delays.cli.live.options import airports_option
from flight_delays.cli.options import home_option
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.live.kafka import Publisher, create_topics
from flight_delays.live.polling import run_pollers
from flight_delays.live.settings import LiveSettings, load_live_settings

log = logging.getLogger(__name__)

FLUSH_SECONDS = 5


@click.command()
@airports_option
@home_option()
def poll(home: Home, airports: str | None) -> None:
    """Publish positions from OpenSky and weather from NWS to Kafka, until stopped.

    OpenSky's credentials are read from OPENSKY_CLIENT_ID and OPENSKY_CLIENT_SECRET.
    """
    settings = load_live_settings(home, airports=airports)
    try:
        with FileLock(home.live / "poller.lock", timeout=0):
            _poll(home, settings)
    except Timeout:
        raise UserError(
            f"Another `live poll` is using {home.root}. Stop it first: two would spend the "
            "credits twice as fast."
        ) from None


def _poll(home: Home, settings: LiveSettings) -> None:
    log.info("Connecting to Kafka at %s.", settings.kafka)
    create_topics(settings)
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    publisher = Publisher(settings, stop)
    try:
        run_pollers(settings, publisher.send, stop, home.live / "poller.json")
    finally:
        publisher.flush(FLUSH_SECONDS)
    log.info("Stopped. Kafka has every message.")

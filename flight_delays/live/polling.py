"""The two polling loops. Each has its own thread, so that neither service delays the other."""

import json
import logging
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from threading import Event, Thread

from flight_delays.errors import UserError
from flight_delays.live.airports import Airport, find_airports, is_served_by_nws
from flight_delays.live.detector.thresholds import FORGET_SECONDS, OUTAGE_SECONDS
from flight_delays.live.messages import Message, Observation, Poll
from flight_delays.live.nws.client import Nws
from flight_delays.live.opensky.boxes import cheapest_boxes
from flight_delays.live.opensky.client import CREDENTIALS, OpenSky
from flight_delays.live.opensky.credits import pause_seconds
from flight_delays.live.opensky.states import Feed, Memory
from flight_delays.live.settings import LiveSettings
from flight_delays.live.web import RateLimited, ServiceError
from flight_delays.storage.files import replace_file

log = logging.getLogger(__name__)

Send = Callable[[Message], None]

MAX_BACKOFF = 8
"""After failures, polls come at most this many times further apart."""
MIN_RATE_LIMIT_SECONDS = 1
PARTING_SECONDS = 3


def run_pollers(settings: LiveSettings, send: Send, stop: Event, memory_file: Path) -> None:
    """Until `stop` is set, or positions fail in a way that waiting will not mend."""
    positions, failures = PositionPoller(settings, send, memory_file), []

    def poll_positions() -> None:
        try:
            _repeat(positions.poll, stop)
        except Exception as error:
            failures.append(error)
            stop.set()

    # Daemons, so that a request that hangs cannot hold up the exit.
    thread = Thread(target=poll_positions, daemon=True)
    thread.start()
    Thread(target=_repeat, args=(WeatherPoller(settings, send).poll, stop), daemon=True).start()
    while not stop.is_set():
        # Not `stop.wait`: a signal handler that sets it would need a lock that this thread holds.
        thread.join(0.1)
    thread.join(PARTING_SECONDS)
    if failures:
        raise failures[0]


def _repeat(poll: Callable[[], float], stop: Event) -> None:
    while not stop.is_set():
        stop.wait(max(poll() - time.monotonic(), 0))


class PositionPoller:
    def __init__(self, settings: LiveSettings, send: Send, memory_file: Path) -> None:
        airports = find_airports(settings.airports)
        self._seconds, self._send, self._file = settings.poll_seconds, send, memory_file
        self._opensky, self._boxes = OpenSky(settings), cheapest_boxes(airports)
        self._cost = sum(box.credits for box in self._boxes)
        self._feed = Feed(airports, _recall(memory_file))
        self._backoff, self._has_worked, self._news = 1, False, ""
        if self._opensky.is_anonymous:
            log.warning(
                "OpenSky gives anonymous callers enough credits for a few hours a day. "
                "For more, set %s.",
                CREDENTIALS,
            )

    def poll(self) -> float:
        """Gives the time, on the monotonic clock, at which to poll next."""
        started = time.monotonic()
        try:
            reply, credits_left = self._opensky.states(self._boxes)
            # Every true reply after it would seem old, and be left out.
            if reply.time > time.time() + FORGET_SECONDS:
                raise ServiceError("OpenSky's reply is dated well ahead of this machine's clock.")
        except RateLimited as error:
            self._say(str(error))
            wait = max(error.wait_seconds, self._seconds, MIN_RATE_LIMIT_SECONDS)
            return time.monotonic() + wait
        except UserError as error:
            # Credentials that have worked are more likely to work again than to have changed.
            if not isinstance(error, ServiceError) and not self._has_worked:
                raise
            self._say(f"{error} Trying again.")
            wait, self._backoff = self._seconds * self._backoff, min(self._backoff * 2, MAX_BACKOFF)
            return started + wait
        self._backoff, self._has_worked = 1, True

        poll, positions = self._feed.read(reply, credits_left)
        pause = pause_seconds(self._seconds, self._cost, credits_left)
        if poll:
            for position in positions:
                self._send(position)
            self._send(poll)
            replace_file(self._file, json.dumps(asdict(self._feed.memory)).encode())
            self._say(_news(poll, pause, self._seconds))
        elif self._feed.memory.polled_at - reply.time > OUTAGE_SECONDS:
            self._say(
                "OpenSky's replies are older than one already published, so they are left out. "
                f"To accept them, stop the poller and delete {self._file}."
            )
        return started + pause

    def _say(self, news: str) -> None:
        if news != self._news:
            log.info("%s", news)
        self._news = news


def _news(poll: Poll, pause: float, poll_seconds: float) -> str:
    if not poll.airports:
        return "OpenSky answers, but has heard no aircraft. This counts as an outage."
    if pause > max(poll_seconds, OUTAGE_SECONDS):
        return "OpenSky's credits are nearly gone. Polls are now too rare to find most events."
    if pause > poll_seconds:
        return "OpenSky's credits are running low. Polling more slowly."
    return f"Publishing the positions around {', '.join(poll.airports)}."


def _recall(file: Path) -> Memory:
    """Without it, an aircraft that vanished during a restart would never be seen to be silent."""
    try:
        is_recent = time.time() - file.stat().st_mtime < FORGET_SECONDS
        return Memory(**json.loads(file.read_bytes())) if is_recent else Memory()
    except (FileNotFoundError, TypeError, ValueError):
        return Memory()


class WeatherPoller:
    def __init__(self, settings: LiveSettings, send: Send) -> None:
        self._airports = [a for a in find_airports(settings.airports) if is_served_by_nws(a)]
        self._seconds, self._send, self._nws = settings.weather_seconds, send, Nws(settings)
        self._sent: dict[str, set[Observation]] = {}

    def poll(self) -> float:
        """Gives the time, on the monotonic clock, at which to poll next. It never raises."""
        started = time.monotonic()
        for airport in self._airports:
            for name, publish in (("observations", self._observations), ("alerts", self._alerts)):
                try:
                    publish(airport)
                except RateLimited as error:
                    log.warning("%s", error)
                    return time.monotonic() + max(error.wait_seconds, self._seconds)
                except Exception as error:
                    log.warning("No %s for %s this time: %s", name, airport.icao, error)
        return started + self._seconds

    def _observations(self, airport: Airport) -> None:
        """Only those that are new, or that NWS has filled in."""
        fetched = {replace(o, fetched_at=0): o for o in self._nws.observations(airport)}
        for content, observation in fetched.items():
            if content not in self._sent.get(airport.icao, ()):
                self._send(observation)
        self._sent[airport.icao] = set(fetched)

    def _alerts(self, airport: Airport) -> None:
        """All of them each time, which shows that they are still active."""
        for alert in self._nws.alerts(airport):
            self._send(alert)

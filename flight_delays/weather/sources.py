"""Where weather comes from: IEM's server, or files on disk."""

import logging
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlencode

from flight_contracts.weather import REPORT_COLUMNS
from flight_delays.digest import digest
from flight_delays.errors import UserError
from flight_delays.landing.download import Absent, Client
from flight_delays.landing.folder import visible_files
from flight_delays.landing.survey import stamp
from flight_delays.settings import Settings, is_url, public_url
from flight_delays.weather.window import as_text, window

log = logging.getLogger(__name__)

# About 10 MB a reply.
STATIONS_PER_REQUEST = 50
# IEM refuses a request within about a second of the last.
PAUSE_SECONDS = 2.0

_TRIES = 4
_FAILURES_TO_GIVE_UP = 2
_LONGEST_SILENCE = timedelta(hours=1)
_SETTLED_AFTER = timedelta(hours=12)
_FORM = {
    "data": REPORT_COLUMNS[2:],
    # Both, because in some years a station's hourly reports are filed as specials.
    "report_type": (3, 4),
    "tz": "UTC",
    "format": "onlycomma",
    "missing": "M",
    "trace": "T",
}


class WeatherFolder:
    """A folder of files, or one file."""

    def __init__(self, location: str) -> None:
        self.location = location

    def validator(self, period: str) -> str | None:
        """Any file may hold any month, so a change to one has every month looked at again."""
        try:
            return digest(*map(stamp, self._files()))
        except OSError:
            return None

    def fetch(self, period: str, stations: Sequence[str], scratch: Path) -> list[Path]:
        if not Path(self.location).exists():
            raise UserError(f"{self.location} does not exist. Correct `weather` in config.toml.")
        return self._files()

    def _files(self) -> list[Path]:
        return [file for file in visible_files(Path(self.location)) if file.is_file()]


class Iem:
    """IEM's ASOS service, or a server that answers like it."""

    def __init__(self, url: str, ca_bundle: str | None) -> None:
        self.location = public_url(url)
        self._url, self._ca_bundle = url, ca_bundle
        self._failures: list[str] = []
        self._ready_at = 0.0

    def validator(self, period: str) -> str | None:
        """A month that has ended is taken not to change."""
        settled = datetime.now(UTC) > window(period)[1] + _SETTLED_AFTER
        return digest(self.location) if settled else None

    def fetch(self, period: str, stations: Sequence[str], scratch: Path) -> list[Path]:
        # A server that is down would otherwise cost every month its round of retries.
        if len(self._failures) >= _FAILURES_TO_GIVE_UP:
            raise UserError(self._failures[-1])
        log.info("%s  fetching the weather of %d stations", period, len(stations))
        replies = []
        try:
            for n in range(0, len(stations), STATIONS_PER_REQUEST):
                batch = stations[n : n + STATIONS_PER_REQUEST]
                replies.append(scratch / f"asos_{period}_{batch[0]}_{batch[-1]}.csv")
                self._whole_reply(period, batch, replies[-1])
        except (Absent, UserError) as error:
            self._failures.append(str(error))
            raise UserError(str(error)) from None
        self._failures.clear()
        return replies

    def _whole_reply(self, period: str, stations: Sequence[str], reply: Path) -> None:
        """A reply has no end marker, but is in time order. One that stops early is either cut or
        from stations that fell silent, and is believed if it comes the same way twice."""
        start, end = window(period)
        times = {"sts": f"{start:%Y-%m-%dT%H:%MZ}", "ets": f"{end:%Y-%m-%dT%H:%MZ}"}
        query = urlencode({"station": stations, **times, **_FORM}, doseq=True)
        client = Client(self._url + ("&" if "?" in self._url else "?") + query, self._ca_bundle)
        nearly_over = as_text(min(end, datetime.now(UTC)) - _LONGEST_SILENCE).encode()
        before = None
        for _ in range(_TRIES):
            body = self._download(client, period, reply)
            if body.endswith(b"\n"):
                last_time = b"".join(body.splitlines()[-1].split(b",")[1:2])
                if body == before or (last_time[:1].isdigit() and last_time >= nearly_over):
                    return
            before = body
        raise UserError(f"{self.location} cut its reply short {_TRIES} times. Run again.")

    def _download(self, client: Client, period: str, reply: Path) -> bytes:
        time.sleep(max(0.0, self._ready_at - time.monotonic()))
        try:
            client.download(self.location, reply, f"{period} weather", page=True)
        finally:
            self._ready_at = time.monotonic() + PAUSE_SECONDS
        body = reply.read_bytes()
        if body and b"station," not in body[:1000]:
            said = body[:100].decode(errors="replace").strip()
            raise UserError(f"{self.location} sent no weather reports, but {said!r}.")
        return body


WeatherSource = WeatherFolder | Iem


def open_weather(settings: Settings) -> WeatherSource | None:
    if not (location := settings.weather_source):
        return None
    return Iem(location, settings.ca_bundle) if is_url(location) else WeatherFolder(location)

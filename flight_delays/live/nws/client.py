"""api.weather.gov, which needs no key."""

import time
from collections.abc import Mapping

from flight_delays.live.airports import Airport
from flight_delays.live.messages import Alert, Observation
from flight_delays.live.nws.records import read_alerts, read_observations
from flight_delays.live.settings import LiveSettings
from flight_delays.live.web import RateLimited, Service, header_number

RECENT_OBSERVATIONS = 24
"""Two hours of five-minute records, since they can come late and be filled in later."""
_MAX_WAIT_SECONDS = 3_600


class Nws:
    def __init__(self, settings: LiveSettings) -> None:
        self._url, self._service = settings.nws_url.rstrip("/"), Service("NWS", settings)

    def observations(self, airport: Airport) -> list[Observation]:
        body = self._get(f"stations/{airport.icao}/observations", {"limit": RECENT_OBSERVATIONS})
        return read_observations(body, airport.icao, int(time.time()))

    def alerts(self, airport: Airport) -> list[Alert]:
        point = f"{round(airport.latitude, 4)},{round(airport.longitude, 4)}"
        body = self._get("alerts/active", {"point": point})
        return read_alerts(body, airport.icao, int(time.time()))

    def _get(self, path: str, query: Mapping[str, object]) -> object:
        headers = {"Accept": "application/geo+json"}
        answer = self._service.ask("GET", f"{self._url}/{path}", params=query, headers=headers)
        if answer.status_code == 429:
            wait = min(header_number(answer, "Retry-After") or 0, _MAX_WAIT_SECONDS)
            raise RateLimited("NWS asked for fewer requests.", wait)
        return self._service.json(answer)

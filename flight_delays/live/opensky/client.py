"""OpenSky's REST API, with OAuth2 client credentials."""

import os
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from typing import Any

import requests

from flight_delays.errors import UserError
from flight_delays.live.opensky.boxes import Box
from flight_delays.live.opensky.credits import DAY_SECONDS
from flight_delays.live.opensky.rows import Reply, read_reply
from flight_delays.live.settings import LiveSettings
from flight_delays.live.web import RateLimited, Service, ServiceError, header_number

ID_VARIABLE, SECRET_VARIABLE = "OPENSKY_CLIENT_ID", "OPENSKY_CLIENT_SECRET"
CREDENTIALS = f"{ID_VARIABLE} and {SECRET_VARIABLE}"
_TOKEN_LIFE_USED = 0.9
_DEFAULT_WAIT_SECONDS = 300


class OpenSky:
    def __init__(self, settings: LiveSettings) -> None:
        self._settings, self._service = settings, Service("OpenSky", settings)
        self._id = os.environ.get(ID_VARIABLE, "").strip()
        self._secret = os.environ.get(SECRET_VARIABLE, "").strip()
        if bool(self._id) != bool(self._secret):
            raise UserError(f"Set both {CREDENTIALS}, or neither.")
        self._token, self._renew_at = "", 0.0

    @property
    def is_anonymous(self) -> bool:
        return not self._id

    def states(self, boxes: Sequence[Box]) -> tuple[Reply, int | None]:
        """The boxes as one reply, and the credits left. Half a sky would look like silence, so
        one box's failure fails them all."""
        replies, credits_left = [], None
        for box in boxes:
            answer = self._get("states/all", {**box._asdict(), "extended": 1})
            credits_left = header_number(answer, "X-Rate-Limit-Remaining")
            try:
                replies.append(read_reply(self._service.json(answer)))
            except ValueError as error:
                raise ServiceError(f"OpenSky's answer cannot be read: {error}.") from None
        rows = [row for reply in replies for row in reply.rows]
        return Reply(max(reply.time for reply in replies), rows), credits_left

    def arrivals(self, airport: str, day: date) -> list[dict[str, Any]]:
        """OpenSky's own records for one UTC day. There are none until its nightly batch has run."""
        begin = int(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp())
        window = {"airport": airport, "begin": begin, "end": begin + DAY_SECONDS - 1}
        answer = self._get("flights/arrival", window)
        records = [] if answer.status_code == 404 else self._service.json(answer)
        if not isinstance(records, list) or not all(isinstance(r, dict) for r in records):
            raise ServiceError("OpenSky's answer was not a list of flights.")
        return records

    def _get(self, path: str, query: Mapping[str, object]) -> requests.Response:
        url = f"{self._settings.opensky_url.rstrip('/')}/{path}"
        answer = self._service.ask("GET", url, params=query, headers=self._authorisation())
        if answer.status_code == 401 and not self.is_anonymous:
            self._token = ""
            answer = self._service.ask("GET", url, params=query, headers=self._authorisation())
        if answer.status_code in (401, 403):
            advice = "Set" if self.is_anonymous else "It may block this network; or check"
            raise UserError(
                f"OpenSky refused /{path} (HTTP {answer.status_code}). {advice} {CREDENTIALS}."
            )
        if answer.status_code == 429:
            wait = header_number(answer, "X-Rate-Limit-Retry-After-Seconds")
            wait = min(_DEFAULT_WAIT_SECONDS if wait is None else wait, DAY_SECONDS)
            raise RateLimited(f"OpenSky's credits are used up. More come in {wait} s.", wait)
        return answer

    def _authorisation(self) -> dict[str, str]:
        if self.is_anonymous:
            return {}
        if not self._token or time.monotonic() >= self._renew_at:
            self._renew()
        return {"Authorization": f"Bearer {self._token}"}

    def _renew(self) -> None:
        form = {
            "grant_type": "client_credentials",
            "client_id": self._id,
            "client_secret": self._secret,
        }
        # A redirect could take the secret to another host.
        url = self._settings.opensky_token_url
        answer = self._service.ask("POST", url, data=form, allow_redirects=False)
        if answer.status_code in (400, 401, 403):
            raise UserError(
                f"OpenSky refused the credentials (HTTP {answer.status_code}). Check "
                f"{CREDENTIALS} against the API client on your OpenSky account's page."
            )
        grant = self._service.json(answer)
        try:
            self._renew_at = time.monotonic() + float(grant["expires_in"]) * _TOKEN_LIFE_USED
            self._token = str(grant["access_token"])
        except (KeyError, TypeError, ValueError):
            raise ServiceError("OpenSky's answer held no token.") from None

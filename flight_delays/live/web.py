"""How the live path asks a web service, and the two ways in which that can fail for a while."""

from importlib.metadata import version
from typing import Any

import requests

from flight_delays.errors import UserError
from flight_delays.live.settings import LiveSettings

TIMEOUT_SECONDS = (5, 20)


class ServiceError(UserError):
    """A fault that may pass, so a poller tries again."""


class RateLimited(ServiceError):
    def __init__(self, message: str, wait_seconds: float) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


class Service:
    def __init__(self, name: str, settings: LiveSettings) -> None:
        self._name, self._session = name, requests.Session()
        contact = f" ({settings.contact})" if settings.contact else ""
        self._session.headers["User-Agent"] = f"flight-delays/{version('flight-delays')}{contact}"

    def ask(self, method: str, url: str, **options: Any) -> requests.Response:
        try:
            return self._session.request(method, url, timeout=TIMEOUT_SECONDS, **options)
        except requests.RequestException as error:
            # Its text would repeat the address, and so any password in it.
            raise ServiceError(f"{self._name} did not answer ({type(error).__name__}).") from None

    def json(self, reply: requests.Response) -> Any:
        if reply.status_code != 200:
            raise ServiceError(f"{self._name} answered with HTTP {reply.status_code}.")
        try:
            return reply.json()
        except ValueError:
            raise ServiceError(f"{self._name}'s answer was not JSON.") from None


def header_number(reply: requests.Response, name: str) -> int | None:
    value = reply.headers.get(name, "").strip()
    return int(value) if value.isdecimal() and len(value) < 16 else None

"""The live path's settings: the `[live]` section of config.toml. Secrets are not among them."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from flight_delays.home import Home
from flight_delays.live.airports import find_airports
from flight_delays.settings import Section, WebAddress, load_section


def _codes(given: object) -> object:
    """As ICAO codes, which events, polls and OpenSky all use."""
    codes = given.replace(",", " ").split() if isinstance(given, str) else given
    if not isinstance(codes, list | tuple):
        return codes
    return [airport.icao for airport in find_airports(map(str, codes))]


Airports = Annotated[tuple[str, ...], BeforeValidator(_codes), Field(min_length=1)]
Interval = Annotated[float, Field(gt=0, le=86_400)]


class LiveSettings(Section):
    airports: Airports = ("KEWR", "KJFK", "KLGA")
    kafka: str = "127.0.0.1:9092"
    poll_seconds: Annotated[float, Field(gt=0, le=90)] = 30
    weather_seconds: Interval = 300
    contact: Annotated[str, Field(pattern=r"^[ -~]{1,200}$")] | None = None
    """It is sent in a header, so it is one line of ASCII."""
    opensky_url: WebAddress = "https://opensky-network.org/api"
    opensky_token_url: WebAddress = (
        "https://auth.opensky-network.org/auth/realms/opensky-network/protocol/openid-connect/token"
    )
    nws_url: WebAddress = "https://api.weather.gov"
    silence_seconds: Annotated[int, Field(gt=0)] = 300
    backups_kept: Annotated[int, Field(ge=1)] = 7


def load_live_settings(home: Home, **options: str | None) -> LiveSettings:
    """Each setting can also be given as FLIGHT_DELAYS_LIVE_NAME."""
    return load_section(LiveSettings, home, "live", options)

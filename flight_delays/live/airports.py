"""The airports that are watched."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from flight_delays.errors import UserError

if TYPE_CHECKING:
    import airportsdata

_METRES_A_FOOT = 0.3048
_NWS_COUNTRIES = ("US", "PR", "VI", "GU", "MP", "AS")


@dataclass(frozen=True, slots=True)
class Airport:
    icao: str
    name: str
    latitude: float
    longitude: float
    elevation_m: float


def find_airports(codes: Iterable[str]) -> tuple[Airport, ...]:
    """By ICAO or IATA code, in any case. Each is given once, in order of ICAO code."""
    wanted = {code.strip().upper() for code in codes}
    if unknown := sorted(wanted - _places().keys()):
        raise UserError(
            f"No airport has the code {', '.join(map(repr, unknown))}. "
            "Give ICAO codes such as KJFK, or IATA codes such as JFK."
        )
    if not wanted:
        raise UserError("Name at least one airport, such as KJFK.")
    places = {_places()[code]["icao"]: _places()[code] for code in wanted}
    return tuple(
        Airport(icao, p["name"], p["lat"], p["lon"], round(p["elevation"] * _METRES_A_FOOT, 1))
        for icao, p in sorted(places.items())
    )


def is_served_by_nws(airport: Airport) -> bool:
    return _places()[airport.icao]["country"] in _NWS_COUNTRIES


@cache
def _places() -> dict[str, "airportsdata.Airport"]:
    import airportsdata

    by_icao = airportsdata.load()
    return by_icao | {place["iata"]: place for place in by_icao.values() if place["iata"]}

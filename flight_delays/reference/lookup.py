"""Resolve an airport or a carrier from whatever a flight row gives: an id, a code, or both.

BTS adds airports and carriers faster than this package is released, so one that the tables lack is
described as well as possible and never raises.
"""

import csv
import hashlib
import math
import re
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from flight_delays.reference.spans import CodeHistory, Span

if TYPE_CHECKING:
    import airportsdata

TABLES_DIR = Path(__file__).parent
TABLE_FILES = ("airports.csv", "airport_codes.csv", "carriers.csv", "carrier_codes.csv")
US_COUNTRIES = frozenset({"US", "PR", "VI", "GU", "MP", "AS", "UM"})

_SUFFIX = re.compile(r"\s*\(\d+\)$")
_SHORT_CODE = re.compile(r"[0-9A-Z]{1,5}")
_SHORT_CODE_IDS = 2 * 36**5
_SAME_PLACE_DEGREES = 0.5
_INT32_MAX = 2**31 - 1


@dataclass(frozen=True)
class Airport:
    airport_id: int
    code: str | None
    name: str | None
    city: str | None
    state: str | None
    latitude: float | None
    longitude: float | None
    time_zone: str | None


@dataclass(frozen=True)
class Carrier:
    carrier_dot_id: int
    code: str | None
    name: str | None


def find_airport(
    airport_id: int | None, code: str | None, day: date, state: str | None = None
) -> Airport:
    """The airport with this id or, without one, the airport that had this code on `day`."""
    codes = _code_history("airport_codes.csv")
    if airport_id is None:
        if not code:
            raise ValueError("An airport needs an id or a code.")
        airport_id = codes.holder(code, day) or _made_up_id(code)

    if known := _airports().get(airport_id):
        code = code or codes.code(airport_id, day)
        return known if code == known.code else replace(known, code=code)

    if code:
        holder_id = codes.holder(code, day)
        namesake = _airports()[holder_id] if holder_id else _world_airports().get(code)
        if namesake:
            return replace(
                namesake, airport_id=airport_id, code=code, state=namesake.state or state
            )
    zone = _state_zones().get(state) if state else None
    return Airport(airport_id, code or None, None, None, state, None, None, zone)


def find_carrier(dot_id: int | None, code: str | None, day: date) -> Carrier:
    """The carrier with this DOT id or, without one, the carrier that had this code on `day`."""
    codes = _code_history("carrier_codes.csv")
    if dot_id is None:
        if not code:
            raise ValueError("A carrier needs an id or a code.")
        # BTS adds a suffix when a code is reused, so it may be newer than the table.
        dot_id = (
            codes.holder(code, day) or codes.holder(without_suffix(code), day) or _made_up_id(code)
        )

    known = _carriers().get(dot_id)
    code = code or codes.code(dot_id, day) or (known.code if known else None)
    return Carrier(dot_id, without_suffix(code) if code else None, known.name if known else None)


def is_carriers_code(code: str, day: date) -> bool:
    return _code_history("carrier_codes.csv").is_held(code, day)


def has_iata_code(airport: Airport) -> bool:
    place = _places_by_code().get(airport.code or "")
    return bool(place and place["iata"] == airport.code and place["country"] in US_COUNTRIES)


def icao_code(airport: Airport) -> str | None:
    """An airport that `airportsdata` lacks has closed, and is taken to have been K + its code."""
    if not airport.code or not re.fullmatch(r"[0-9A-Z]{3}", airport.code):
        return None
    place = _places_by_code().get(airport.code)
    if place and airport.latitude is not None and airport.longitude is not None:
        apart = math.dist((airport.latitude, airport.longitude), (place["lat"], place["lon"]))
        # A closed airport's code may have gone to another.
        place = place if apart < _SAME_PLACE_DEGREES else None
    return place["icao"] if place else f"K{airport.code}"


@cache
def reference_version() -> str:
    """A short digest that changes when any of the tables does."""
    digest = hashlib.sha256()
    for name in TABLE_FILES:
        # Git may check the files out with either line ending.
        digest.update((TABLES_DIR / name).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]


def without_suffix(text: str) -> str:
    """Drop the number by which BTS marks an earlier holder of a code or name: `OH (1)` is `OH`."""
    return _SUFFIX.sub("", text) or text


def _made_up_id(code: str) -> int:
    """A negative 32-bit id, the same in every process, for a code that has no BTS id."""
    if _SHORT_CODE.fullmatch(code):
        # The leading 1 keeps `0A` apart from `A`.
        return -int(f"1{code}", 36)
    checksum = zlib.crc32(code.encode(errors="backslashreplace"))
    return -(_SHORT_CODE_IDS + checksum % (_INT32_MAX - _SHORT_CODE_IDS))


def _rows(name: str) -> list[list[str]]:
    with (TABLES_DIR / name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


@cache
def _code_history(name: str) -> CodeHistory:
    return CodeHistory(
        [
            Span(code, int(holder_id), date.fromisoformat(first), date.fromisoformat(last))
            for code, holder_id, first, last in _rows(name)
        ]
    )


@cache
def _airports() -> dict[int, Airport]:
    return {
        int(key): Airport(int(key), code, name, city, state or None, float(lat), float(lon), zone)
        for key, code, name, city, state, lat, lon, zone in _rows("airports.csv")
    }


@cache
def _carriers() -> dict[int, Carrier]:
    return {
        int(key): Carrier(int(key), code or None, name) for key, code, name in _rows("carriers.csv")
    }


@cache
def _state_zones() -> dict[str | None, str | None]:
    """The zone of each state whose airports all share one."""
    zones: dict[str | None, set[str | None]] = defaultdict(set)
    for airport in _airports().values():
        zones[airport.state].add(airport.time_zone)
    return {state: found.pop() for state, found in zones.items() if len(found) == 1}


@cache
def _places_by_code() -> dict[str, "airportsdata.Airport"]:
    """`airportsdata` by code: US IATA codes, then FAA codes, then foreign ones."""
    import airportsdata

    places = list(airportsdata.load().values())
    domestic = [place for place in places if place["country"] in US_COUNTRIES]
    by_code = {place["iata"]: place for place in places}
    by_code |= {place["lid"]: place for place in domestic}
    by_code |= {place["iata"]: place for place in domestic}
    return by_code


@cache
def _world_airports() -> dict[str, Airport]:
    """Those places as airports, without ids."""
    by_code = _places_by_code()

    # airportsdata spells states out; the airports that both sources know give the abbreviations.
    our_states = {airport.code: airport.state for airport in _airports().values()}
    votes = Counter(
        (place["country"], place["subd"], our_states[place["iata"]])
        for code, place in by_code.items()
        if place["country"] in US_COUNTRIES and code == place["iata"] and code in our_states
    )
    states = {(country, region): state for (country, region, state), _ in votes.most_common()[::-1]}

    return {
        code: Airport(
            airport_id=0,
            code=code,
            name=place["name"],
            city=place["city"] or None,
            state=states.get((place["country"], place["subd"])),
            latitude=round(place["lat"], 4),
            longitude=round(place["lon"], 4),
            time_zone=place["tz"] or None,
        )
        for code, place in by_code.items()
        if code
    }

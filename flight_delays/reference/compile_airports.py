"""Airports and their codes, from BTS's master table. Zones come from `airportsdata`."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import groupby

import airportsdata

from flight_delays.reference.lookup import US_COUNTRIES, Airport
from flight_delays.reference.spans import FIRST_DAY, ONE_DAY, Span, without_overlaps

Row = dict[str, str]
Place = airportsdata.Airport

# Palau, Micronesia and the Marshall Islands were US trust territory when the on-time data begins.
COUNTRIES = US_COUNTRIES | {"PW", "FM", "MH"}

# Zones that airportsdata gives wrongly within a state: (state, its zone) -> the right zone.
STATE_ZONE_CORRECTIONS = {
    # Most of Indiana kept standard time all year until 2006.
    ("IN", "America/New_York"): "America/Indiana/Indianapolis",
    # Border airports that took the zone of the far side.
    ("AK", "America/Whitehorse"): "America/Anchorage",
    ("AZ", "America/Los_Angeles"): "America/Phoenix",
}

# Zones that are wrong for single airports: BTS code -> the right zone.
AIRPORT_ZONE_CORRECTIONS = {
    # Panama City is on Central time. airportsdata has PAM on Eastern, and it is nearest to PFN.
    **dict.fromkeys(("PAM", "PFN"), "America/Chicago"),
    # The Pribilofs, and the Aleutians east of 169.5 degrees west, keep Alaska time.
    **dict.fromkeys(("A22", "FQV", "FQW", "IKO", "KCN", "SNP", "UMB", "UNS"), "America/Nome"),
    # Annette Island kept Pacific standard time until 2015.
    **dict.fromkeys(("ANN", "MTM"), "America/Metlakatla"),
    # BTS's longitude puts Georgetown, KY, in Illinois.
    "DQP": "America/New_York",
}

# Codes given after the airport master was published: id -> (new code, its first day).
NEW_AIRPORT_CODES = {
    # Concord, NC, was JQF. The day is not published; the on-time data has it only from 2018.
    12544: ("USA", date(2018, 1, 1)),
    # Palm Beach, FL, was PBI.
    14027: ("DJT", date(2026, 8, 18)),
    # Williston, ND, replaced ISN, under a code that the master gives to another airport.
    16869: ("XWA", date(2019, 10, 10)),
}


def compile_airports(master: list[Row], id_lookup: list[Row]) -> tuple[list[Airport], list[Span]]:
    """Every airport of the master in `COUNTRIES`, and the newer ones whose code can be found."""
    places = sorted(
        (place for place in airportsdata.load().values() if place["country"] in COUNTRIES),
        key=lambda place: (place["lat"], place["icao"]),
    )
    descriptions = {int(row["Code"]): row["Description"] for row in id_lookup}
    versions: dict[int, list[Row]] = defaultdict(list)
    for row in sorted(master, key=lambda row: int(row["AIRPORT_SEQ_ID"])):
        versions[int(row["AIRPORT_ID"])].append(row)

    airports, spans = [], []
    for airport_id, rows in versions.items():
        latest = rows[-1]
        if latest["AIRPORT_COUNTRY_CODE_ISO"] not in COUNTRIES or not latest["LATITUDE"]:
            continue
        own_spans = _airport_spans(airport_id, rows)
        code, state = own_spans[-1].code, latest["AIRPORT_STATE_CODE"]
        city, _, name = _split_description(
            descriptions.get(airport_id)
            or f"{latest['DISPLAY_AIRPORT_CITY_NAME_FULL']}: {latest['DISPLAY_AIRPORT_NAME']}"
        )
        lat, lon = float(latest["LATITUDE"]), float(latest["LONGITUDE"])
        zone = _corrected_zone(code, state, _nearest_place(places, lat, lon)["tz"])
        airports.append(Airport(airport_id, code, name, city, state, lat, lon, zone))
        spans += own_spans

    newer = {key: text for key, text in descriptions.items() if key not in versions}
    state_names = {row["AIRPORT_STATE_CODE"]: row["AIRPORT_STATE_NAME"] for row in master}
    taken = {span.code for span in spans}
    for airport in _match_by_name(newer, places, state_names):
        if airport.airport_id in NEW_AIRPORT_CODES:
            code, since = NEW_AIRPORT_CODES[airport.airport_id]
        elif airport.code and airport.code not in taken:
            code, since = airport.code, FIRST_DAY
        else:
            continue
        taken.add(code)
        airports.append(replace(airport, code=code))
        spans.append(Span(code, airport.airport_id, since, date.max))
    return sorted(airports, key=lambda airport: airport.airport_id), without_overlaps(spans)


def _airport_spans(airport_id: int, versions: list[Row]) -> list[Span]:
    spans = []
    for code, run in groupby(versions, key=lambda row: row["AIRPORT"]):
        rows = list(run)
        first, last = rows[0]["AIRPORT_START_DATE"], rows[-1]["AIRPORT_THRU_DATE"]
        spans.append(Span(code, airport_id, _day(first), _day(last) if last else date.max))
    if airport_id in NEW_AIRPORT_CODES:
        code, since = NEW_AIRPORT_CODES[airport_id]
        if spans[-1].code != code:
            spans[-1] = spans[-1]._replace(valid_to=since - ONE_DAY)
            spans.append(Span(code, airport_id, since, date.max))
    return spans


def _nearest_place(by_latitude: list[Place], lat: float, lon: float) -> Place:
    """Match by position: a BTS code may differ from IATA's, or be a foreign airport's."""
    squeeze = math.cos(math.radians(lat))

    def degrees_away(place: Place) -> float:
        east = (place["lon"] - lon + 180) % 360 - 180
        return math.hypot(place["lat"] - lat, east * squeeze)

    for reach in (0.05, 1.0):
        start, stop = (
            bisect_left(by_latitude, edge, key=lambda place: place["lat"])
            for edge in (lat - reach, lat + reach)
        )
        nearest = min(by_latitude[start:stop], key=degrees_away, default=None)
        if nearest and degrees_away(nearest) <= reach:
            return nearest
    return min(by_latitude, key=degrees_away)


def _corrected_zone(code: str, state: str, zone: str) -> str:
    return AIRPORT_ZONE_CORRECTIONS.get(code) or STATE_ZONE_CORRECTIONS.get((state, zone), zone)


def _match_by_name(
    descriptions: dict[int, str], places: list[Place], state_names: Row
) -> Iterator[Airport]:
    """Ids newer than the master have only a description: find the one airport that fits it."""
    by_name = defaultdict(list)
    for place in places:
        by_name[place["subd"], _name_key(place["name"])].append(place)
    for airport_id, description in sorted(descriptions.items()):
        city, state, name = _split_description(description)
        matches = by_name[state_names.get(state, ""), _name_key(name)]
        if len(matches) == 1:
            place = matches[0]
            code = place["iata"]
            zone = _corrected_zone(code, state, place["tz"])
            yield Airport(airport_id, code, name, city, state, place["lat"], place["lon"], zone)


def _name_key(name: str) -> frozenset[str]:
    generic = {"airport", "field", "international", "municipal", "regional"}
    return frozenset(re.findall(r"\w+", name.lower())) - generic


def _split_description(description: str) -> tuple[str, str, str]:
    """`Austin, TX: Robert Mueller Municipal` as city, state and name."""
    location, _, name = description.partition(": ")
    city, _, state = location.rpartition(", ")
    return city or location, state, name


def _day(text: str) -> date:
    """BTS has written dates as `1999-06-01` and as `6/1/1999 12:00:00 AM`."""
    if match := re.match(r"(\d+)/(\d+)/(\d{4})", text):
        month, day, year = map(int, match.groups())
        return date(year, month, day)
    return date.fromisoformat(text)

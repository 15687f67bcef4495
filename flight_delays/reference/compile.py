"""Compile the reference tables from BTS's lookups and `airportsdata`.

    python -m flight_delays.reference.compile LOOKUPS_DIR

Ids, codes, dates, names and positions come from BTS; zones come from `airportsdata`.
"""

import argparse
import csv
import gzip
import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, fields, replace
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import airportsdata

from flight_delays.reference.lookup import (
    TABLES_DIR,
    US_COUNTRIES,
    Airport,
    Carrier,
    Span,
    without_suffix,
)

Row = dict[str, str]
Place = airportsdata.Airport

# Palau, Micronesia and the Marshall Islands were US trust territory when the on-time data begins.
COUNTRIES = US_COUNTRIES | {"PW", "FM", "MH"}
FIRST_DAY = date(1950, 1, 1)
ONE_DAY = timedelta(days=1)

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

# Entries of the carrier history that a name cannot settle: (code, first year) -> DOT id.
CARRIER_HOLDERS = {
    # Two airlines were called Pan American World Airways.
    ("PA", 1960): 20384,
    ("PA", 1997): 20386,
    ("PA", 1998): 20386,
    # USAir changed its code and, later, its name.
    ("AL", 1979): 20355,
}

CARRIER_NAMES = {
    # BTS appends "d/b/a aha!", a brand of its last year, which few of its flights carried.
    20366: "ExpressJet Airlines LLC",
}


class Tenure(NamedTuple):
    """One entry of BTS's carrier history: a code, used under one name for some years."""

    code: str
    name: str
    first_year: int
    last_year: int


def compile_tables(lookups: Path, out: Path) -> dict[str, int]:
    """Write the four tables to `out`, and return the number of rows in each."""
    airports, airport_codes = compile_airports(
        _read(lookups, "T_MASTER_CORD"), _read(lookups, "L_AIRPORT_ID")
    )
    carriers, carrier_codes = compile_carriers(
        _read(lookups, "L_AIRLINE_ID"), _read(lookups, "L_CARRIER_HISTORY")
    )
    tables: dict[str, tuple[list[str], Sequence[Sequence[object]]]] = {
        "airports.csv": ([f.name for f in fields(Airport)], [astuple(a) for a in airports]),
        "airport_codes.csv": (["code", "airport_id", "valid_from", "valid_to"], airport_codes),
        "carriers.csv": ([f.name for f in fields(Carrier)], [astuple(c) for c in carriers]),
        "carrier_codes.csv": (["code", "carrier_dot_id", "valid_from", "valid_to"], carrier_codes),
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, (header, rows) in tables.items():
        with (out / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(header)
            writer.writerows([f"{v:.4f}" if isinstance(v, float) else v for v in r] for r in rows)
    return {name: len(rows) for name, (_, rows) in tables.items()}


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


def compile_carriers(id_lookup: list[Row], history: list[Row]) -> tuple[list[Carrier], list[Span]]:
    """Every carrier with a DOT id, and the years in which it had each code."""
    carriers, unique_codes = [], {}
    for row in sorted(id_lookup, key=lambda row: int(row["Code"])):
        name, _, code = row["Description"].rpartition(":")
        dot_id, code = int(row["Code"]), code.strip()
        carriers.append(Carrier(dot_id, without_suffix(code), _carrier_name(name)))
        unique_codes[dot_id] = code

    spans = [
        Span(tenure.code, dot_id, date(tenure.first_year, 1, 1), date(tenure.last_year, 12, 31))
        for tenure, dot_id in _holders(_tenures(history), carriers).items()
    ]
    # BTS's unique codes, such as `OH (1)`, are not in the history and name one carrier for ever.
    dated = {span.code for span in spans}
    for dot_id, code in unique_codes.items():
        if code and code not in dated:
            bare = without_suffix(code)
            own = [span for span in spans if span.holder_id == dot_id and span.code == bare]
            first = min((span.valid_from for span in own), default=FIRST_DAY)
            last = max((span.valid_to for span in own), default=date.max)
            spans.append(Span(code, dot_id, first, last))

    named = [replace(c, name=CARRIER_NAMES.get(c.carrier_dot_id, c.name)) for c in carriers]
    return named, without_overlaps(spans)


def _carrier_name(name: str) -> str:
    return " ".join(without_suffix(re.sub(r"\(Merged .*", "", name).strip()).split())


def _tenures(history: list[Row]) -> Iterator[Tenure]:
    for row in history:
        match = re.fullmatch(r"(.*)\((\d{4}) - (\d{4})?\)", row["Description"])
        if match and row["Code"]:
            name, first, last = match.groups()
            yield Tenure(row["Code"], _carrier_name(name), int(first), int(last or date.max.year))


def _holders(tenures: Iterable[Tenure], carriers: list[Carrier]) -> dict[Tenure, int]:
    """The history has no ids, and an id is listed only under its last name and code."""
    by_name = defaultdict(list)
    for carrier in carriers:
        by_name[carrier.name].append(carrier)

    holders: dict[Tenure, int] = {}
    successors: dict[str, Tenure] = {}
    for tenure in sorted(tenures, key=lambda t: (t.first_year, t.last_year, t), reverse=True):
        namesakes = by_name[tenure.name]
        same_code = [carrier for carrier in namesakes if carrier.code == tenure.code]
        successor = successors.get(tenure.code)
        if (tenure.code, tenure.first_year) in CARRIER_HOLDERS:
            holders[tenure] = CARRIER_HOLDERS[tenure.code, tenure.first_year]
        elif len(same_code) == 1:
            holders[tenure] = same_code[0].carrier_dot_id
        elif successor and successor.first_year - tenure.last_year <= 1:
            # The code went on without a break, so the carrier was renamed.
            holders[tenure] = holders[successor]
        elif len(namesakes) == 1:
            # The name went on under another code.
            holders[tenure] = namesakes[0].carrier_dot_id
        else:
            continue
        successors[tenure.code] = tenure
    return holders


def without_overlaps(spans: Iterable[Span]) -> list[Span]:
    """Give each day of a code to the holder that took it last, and join adjacent spans."""
    result: list[Span] = []
    for code, group in groupby(sorted(spans), key=lambda span: span.code):
        claims = sorted(group, key=lambda span: (span.valid_from, span.valid_to, span.holder_id))
        starts = sorted(
            {span.valid_from for span in claims}
            | {span.valid_to + ONE_DAY for span in claims if span.valid_to < date.max}
        )
        ends = [start - ONE_DAY for start in starts[1:]] + [date.max]
        for first, last in zip(starts, ends, strict=True):
            holders = [s.holder_id for s in claims if s.valid_from <= first <= s.valid_to]
            if not holders:
                continue
            span = Span(code, holders[-1], first, last)
            if result and result[-1][:2] == span[:2] and result[-1].valid_to + ONE_DAY == first:
                span = span._replace(valid_from=result.pop().valid_from)
            result.append(span)
    return result


def _day(text: str) -> date:
    """BTS has written dates as `1999-06-01` and as `6/1/1999 12:00:00 AM`."""
    if match := re.match(r"(\d+)/(\d+)/(\d{4})", text):
        month, day, year = map(int, match.groups())
        return date(year, month, day)
    return date.fromisoformat(text)


def _read(lookups: Path, table: str) -> list[Row]:
    plain, packed = lookups / f"{table}.csv", lookups / f"{table}.csv.gz"
    if not plain.is_file() and not packed.is_file():
        raise FileNotFoundError(f"{plain} is missing. docs/tables.md says where BTS publishes it.")
    data = plain.read_bytes() if plain.is_file() else gzip.decompress(packed.read_bytes())
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("latin-1")
    return list(csv.DictReader(text.splitlines()))


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Compile the airport and carrier tables.")
    parser.add_argument("lookups", type=Path, metavar="LOOKUPS_DIR", help="BTS's lookup files")
    parser.add_argument("--out", type=Path, default=TABLES_DIR, help="default: inside the package")
    args = parser.parse_args(argv)
    try:
        counts = compile_tables(args.lookups, args.out)
    except OSError as error:
        raise SystemExit(str(error)) from None
    for name, count in counts.items():
        print(f"{name}: {count} rows")


if __name__ == "__main__":
    main()

"""Which weather station speaks for each of a month's airports."""

import re
from collections.abc import Iterable, Mapping

from flight_contracts.tables import SILVER_FLIGHTS
from flight_delays.lake.reader import create_view, open_duckdb
from flight_delays.periods import days_in
from flight_delays.reference.lookup import Airport, find_airport, icao_code
from flight_delays.storage.files import Place

# IEM may file a renamed station's history under either name, so both are asked for.
_FORMER_NAMES = {"KDJT": ["KPBI"]}

_AIRPORTS = """
select origin_airport_id, origin, origin_state from silver_flights
union select dest_airport_id, dest, dest_state from silver_flights
order by all
"""

Stations = Mapping[str, Airport]
"""By ICAO code."""


def iem_id(station: str) -> str:
    """IEM answers KJFK as JFK, and PHNL as PHNL."""
    return re.sub(r"^K(?=...$)", "", station.strip().upper())


def month_stations(flights: Iterable[Place], period: str) -> Stations:
    with open_duckdb() as db:
        create_view(db, SILVER_FLIGHTS, flights)
        seen = db.sql(_AIRPORTS).fetchall()
    day = days_in(period)[-1]
    return stations_of([find_airport(id_, code, day, state) for id_, code, state in seen], period)


def stations_of(airports: Iterable[Airport], period: str) -> Stations:
    """Where two airports flew under one code, its holder at the month's end has the station."""
    day = days_in(period)[-1]
    stations: dict[str, Airport] = {}
    for airport in airports:
        # Without a zone, a report has no local date, and so no month.
        if airport.time_zone and (icao := icao_code(airport)):
            holds_code = find_airport(None, airport.code, day).airport_id == airport.airport_id
            if holds_code or icao not in stations:
                stations |= dict.fromkeys([icao, *_FORMER_NAMES.get(icao, [])], airport)
    return dict(sorted(stations.items()))

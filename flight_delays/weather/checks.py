"""Checks a month's staged weather, with DuckDB: the engine that built it is not its witness."""

from collections.abc import Sequence
from dataclasses import replace

import duckdb

from flight_contracts.weather import SILVER_WEATHER
from flight_delays.checks.results import SAMPLE_SIZE, Finding
from flight_delays.lake.reader import create_view, fetch_dicts, open_duckdb
from flight_delays.periods import days_in
from flight_delays.storage.files import Place
from flight_delays.weather.stations import Stations

_STAMP = r"regexp_extract(metar, '\b([0-9]{6})Z\b', 1)"
_DAYS = """
select airport_id, count(distinct timezone(zone, observed_utc)::date)
from silver_weather join (select unnest($ids) as airport_id, unnest($zones) as zone)
using (airport_id) group by airport_id
"""
_LOST = """
select count(*), count(*) filter (new.airport_id is null)
from published left join silver_weather as new using (airport_id, observed_utc)
where list_contains($ids, published.airport_id)
"""


def check_reports(
    staged: Sequence[Place],
    published: Sequence[Place],
    stations: Stations,
    period: str,
    max_lost_share: float,
) -> list[Finding]:
    with open_duckdb() as db:
        create_view(db, SILVER_WEATHER, staged)
        create_view(db, replace(SILVER_WEATHER, name="published"), published)
        misdated = f"{_STAMP} != strftime(observed_utc, '%d%H%M')"
        return [
            _count(db, "weather_times_agree", f"{_STAMP} != ''", misdated, "metar"),
            _count(db, "weather_plausible", "true", "implausible is not null", "implausible"),
            _coverage(db, stations, period),
            _losses(db, stations, max_lost_share),
        ]


def _count(
    db: duckdb.DuckDBPyConnection, check: str, applies: str, fault: str, shown: str
) -> Finding:
    rows = f"from silver_weather where {applies}"
    checked, failed = db.sql(f"select count(*), count(*) filter ({fault}) {rows}").fetchall()[0]
    sample = (
        f"select station, strftime(observed_utc, '%Y-%m-%d %H:%M') as observed_utc, {shown} "
        f"{rows} and {fault} order by all limit {SAMPLE_SIZE}"
    )
    return Finding(check, checked, failed, fetch_dicts(db, sample) if failed else [])


def _coverage(db: duckdb.DuckDBPyConnection, stations: Stations, period: str) -> Finding:
    airports = {airport.airport_id: airport for airport in stations.values()}
    zones = [airport.time_zone for airport in airports.values()]
    days = dict(db.execute(_DAYS, {"ids": list(airports), "zones": zones}).fetchall())
    short = [
        {"airport": airport.code, "days_with_reports": days.get(id_, 0)}
        for id_, airport in airports.items()
        if days.get(id_, 0) < len(days_in(period))
    ]
    return Finding("weather_coverage", len(airports), len(short), short[:SAMPLE_SIZE])


def _losses(db: duckdb.DuckDBPyConnection, stations: Stations, max_lost_share: float) -> Finding:
    ids = [airport.airport_id for airport in stations.values()]
    had, lost = db.execute(_LOST, {"ids": ids}).fetchall()[0]
    if lost <= had * max_lost_share:
        return Finding("weather_no_loss", had)
    note = (
        f"This reload would drop {lost:,} of the month's {had:,} weather reports. To add to them, "
        "run with --append. To discard them, use --replace."
    )
    return Finding("weather_no_loss", had, lost, note=note)

"""Lists a month's airports, carriers, codes and holidays: what dimensions are built from."""

from collections.abc import Collection, Iterator
from dataclasses import asdict

import duckdb

from flight_delays.periods import first_day
from flight_delays.reference.holidays import holiday_windows
from flight_delays.reference.lookup import find_airport, find_carrier

_SEEN = """
with ends as (
    select 'airport' as dimension, origin_airport_id as id, origin as code, origin_city as city,
        origin_state as state, max(flight_date) as last_date
    from silver_flights where period = $period group by all
    union all
    select 'airport', dest_airport_id, dest, dest_city, dest_state, max(flight_date)
    from silver_flights where period = $period group by all
    union all
    select 'carrier', carrier_dot_id, carrier_code, null, null, max(flight_date)
    from silver_flights where period = $period group by all
    union all
    select 'carrier', marketing_carrier_dot_id, marketing_carrier_code, null, null, max(flight_date)
    from silver_flights where period = $period and marketing_carrier_dot_id is not null group by all
    union all
    select 'cancellation_code', null, cancellation_code, null, null, max(flight_date)
    from silver_flights where period = $period and cancellation_code is not null group by all
)
select dimension, id, code, max(city), max(state), max(last_date)
from ends group by all order by all
"""


def month_members(db: duckdb.DuckDBPyConnection, period: str) -> Iterator[dict[str, object]]:
    """What the reference tables do not know of a member is taken from its flights."""
    for dimension, id_, code, city, state, day in db.execute(_SEEN, {"period": period}).fetchall():
        member = {"dimension": dimension, "id": id_, "code": code, "last_date": day}
        if dimension == "airport":
            airport = find_airport(id_, code, day, state)
            place = {"city": airport.city or city, "state": airport.state or state}
            member = asdict(airport) | place | member
        elif dimension == "carrier":
            member["name"] = find_carrier(id_, code, day).name
        yield member


def create_holidays(db: duckdb.DuckDBPyConnection, periods: Collection[str]) -> None:
    """For every year from the first of the months to the last."""
    years = range(first_day(min(periods)).year, first_day(max(periods)).year + 1)
    rows = [(day, *near) for year in years for day, near in holiday_windows(year).items()]
    db.execute(
        "create table holiday_windows as select unnest(?) as flight_date, unnest(?) as holiday, "
        "unnest(?) as days_from_holiday",
        [list(column) for column in zip(*rows, strict=True)],
    )

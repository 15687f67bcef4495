"""The sums that the page carries, each at the coarsest grain that its panels can be filtered at."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from flight_contracts import marts
from flight_contracts.contract import CAUSES
from flight_contracts.tables import PREDICTIONS
from flight_contracts.types import Table
from flight_delays.lake.manifest import Manifest, row_count
from flight_delays.models.registry import current_label

WORST_DAYS = 10
# A day's weather is bad from any of these.
BAD_WEATHER = {
    "ifr_hours": 2,
    "thunder_hours": 1,
    "snow_hours": 1,
    "precip_mm": 10,
    "max_wind_mps": 18,
}
# Delays are carried to the minute for about a year of national flights, and beyond that in bands.
EXACT_DELAY_ROWS = 4_000_000
# The page carries whole numbers, so a sum of probabilities is in thousandths.
PROBABILITY_SCALE = 1000


@dataclass(frozen=True)
class Cube:
    name: str
    tables: tuple[Table, ...]
    sql: str
    """Its tables have a further column, `month`, which in a folded year stands for it all."""
    keys: tuple[str, ...]
    """In the order that rows are sorted in, which decides how well they compress."""
    measures: tuple[str, ...]
    monthly_years: int | None = None
    """How many of the newest years keep their months, however large the file. None is all."""
    follows: str | None = None
    """A cube that this one is read with, and so is folded with."""
    near: Mapping[str, str] = field(default_factory=dict)
    """A measure that nearly equals an earlier one is stored as the difference."""


_OUTCOMES = tuple(c.name for c in (*marts.OUTCOMES, *marts.TIMED) if c.name != "arr_behind_minutes")
_NEAR = dict.fromkeys(
    (
        "cancel_known_flights",
        "divert_known_flights",
        "arrivals",
        "departures",
        *(c.name for c in marts.TIMED),
    ),
    "flights",
)
_ARRIVAL = ("arrivals", "late_arrivals", "arr_delay_minutes")
_DEPARTURE = ("departures", "late_departures", "dep_delay_minutes")
_CAUSES = [cause.name.removesuffix("_delay") for cause in CAUSES]
_NAMED = "*, carrier_dot_id as carrier, origin_airport_id as airport"


def _only(measures: tuple[str, ...], condition: str) -> str:
    """Zeros take next to no room."""
    return ", ".join(f"if({condition}, {name}, 0) as {name}" for name in measures)


def _performance() -> list[Cube]:
    performance, hours = (marts.MART_PERFORMANCE_MONTH,), (marts.MART_HOUR_OF_WEEK,)
    routes = f"select {_NAMED}, dest_airport_id as dest from mart_performance_month"
    by_hour = f"select {_NAMED}, sched_dep_hour as hour from mart_hour_of_week"
    by_cause = {
        f"{cause}_{measure}": f"if(cause = '{cause}', {measure}, 0)"
        for cause in _CAUSES
        for measure in ("occurrences", "delay_minutes")
    }
    causes = f"""
        select {_NAMED}, {", ".join(f"{sql} as {name}" for name, sql in by_cause.items())}
        from mart_cause_month
        union all by name
        select {_NAMED} from mart_performance_month semi join mart_cause_month using (period)
    """
    return [
        Cube("months", performance, routes, ("carrier", "month"), _OUTCOMES, near=_NEAR),
        Cube(
            "routes",
            performance,
            routes,
            ("airport", "dest", "carrier", "month"),
            _OUTCOMES,
            monthly_years=4,
            near=_NEAR,
        ),
        Cube(
            "causes",
            (marts.MART_CAUSE_MONTH, *performance),
            causes,
            ("airport", "carrier", "month"),
            ("arr_behind_minutes", *by_cause),
            monthly_years=3,
        ),
        Cube("hours", hours, by_hour, ("carrier", "hour", "month", "weekday"), _DEPARTURE[:2]),
        Cube(
            "airport_hours",
            hours,
            by_hour,
            ("airport", "carrier", "hour", "month", "weekday"),
            _DEPARTURE[:2],
            monthly_years=1,
        ),
    ]


# Arrivals; and departures too where the source has next to no arrivals, as when it is of one city.
_SIDES = """
with departures_only as (
    select period, airport_id from mart_weather_day group by all
    having sum(if(side = 'departure', departures, 0)) > 10 * sum(if(side = 'arrival', arrivals, 0))
)
select *, carrier_dot_id as carrier, airport_id as airport, flight_category as category
from {} left join (select *, true as wanted from departures_only) using (period, airport_id)
where side = 'arrival' or wanted
"""

# Delay figures rest only on days that have a delay on that side; cancellations on all of them.
_TIMED_DAY = "(if(side = 'arrival', arrivals, departures) > 0)::int"
_DAYS = ("scheduled_days", "days")

# The middle of a band of 5 minutes within an hour, of 15 within three, and then of an hour.
_BAND = """
case when abs(delay + 0.5) < 60 then floor(delay / 5) * 5 + 2
    when abs(delay + 0.5) < 180 then floor(delay / 15) * 15 + 7
    else floor(delay / 60) * 60 + 30 end::int
"""

_DISRUPTION = {
    "flights": "outbound_flights + inbound_flights",
    "cancelled_flights": "outbound_cancelled + inbound_cancelled",
    "late_or_diverted": "late_departures + late_arrivals + inbound_diverted",
}


def delays_are_exact(manifest: Manifest) -> bool:
    return row_count(manifest, marts.MART_WEATHER_DELAY.name) <= EXACT_DELAY_ROWS


def _weather(exact: bool) -> list[Cube]:
    days, delays = marts.MART_WEATHER_DAY, marts.MART_WEATHER_DELAY
    keys = ("side", "airport", "category", "carrier", "month")
    measures = ("flights", "cancel_known_flights", "cancelled_flights", *_ARRIVAL, *_DEPARTURE)
    sides = _only(_ARRIVAL, "side = 'arrival'"), _only(_DEPARTURE, "side = 'departure'")
    worst = f"""
        select month, airport_id as airport, local_date - date '1970-01-01' as day,
            {", ".join(f"{sql} as {name}" for name, sql in _DISRUPTION.items())},
            {", ".join(f"round({name}) as {name}" for name in BAD_WEATHER)}
        from mart_airport_day as days
        where cancelled_flights + late_or_diverted > 0
            and ({" or ".join(f"days.{name} >= {least}" for name, least in BAD_WEATHER.items())})
        qualify row_number() over (
            partition by month, airport order by cancelled_flights + late_or_diverted desc, day
        ) <= {WORST_DAYS}
    """
    return [
        Cube(
            "weather",
            (days,),
            f"select * replace ({', '.join(sides)}), 1 as scheduled_days, {_TIMED_DAY} as days "
            f"from ({_SIDES.format(days.name)})",
            keys,
            (*measures, *_DAYS),
            monthly_years=1,
            near={"cancel_known_flights": "flights", "arrivals": "flights", "days": _DAYS[0]},
        ),
        # Days do not add up over carriers, so those of all carriers together are counted here.
        Cube(
            "weather_days",
            (days,),
            "select month, side, airport, category, flight_date, 1 as scheduled_days, "
            f"max({_TIMED_DAY}) as days from ({_SIDES.format(days.name)}) group by all",
            ("side", "airport", "category", "month"),
            _DAYS,
            follows="weather",
        ),
        Cube(
            "weather_delays",
            (days, delays),
            f"select * replace ({'delay' if exact else _BAND} as delay) "
            f"from ({_SIDES.format(delays.name)})",
            (*keys, "delay"),
            ("flights",),
            follows="weather",
        ),
        Cube(
            "worst_days",
            (marts.MART_AIRPORT_DAY,),
            worst,
            ("day", "month", "airport"),
            (*_DISRUPTION, *BAD_WEATHER),
            monthly_years=2,
        ),
    ]


def _reliability(label: str) -> Cube:
    return Cube(
        "reliability",
        (PREDICTIONS,),
        f"""
        select month, model, carrier_dot_id as carrier,
            least(floor(probability * 10), 9)::int as bin,
            count(*) as flights, sum({label}) as late,
            round(sum(probability) * {PROBABILITY_SCALE}) as expected
        from predictions where split = 'test' group by all
        """,
        ("model", "carrier", "bin", "month"),
        ("flights", "late", "expected"),
    )


def all_cubes(manifest: Manifest) -> list[Cube]:
    weather = _weather(delays_are_exact(manifest))
    return [*_performance(), *weather, _reliability(current_label(manifest))]

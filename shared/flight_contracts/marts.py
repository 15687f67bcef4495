"""The report's marts, and the rates that are worked out from them.

A mart holds counts and sums, which add up over any of its rows. A rate is taken last.
"""

from dataclasses import dataclass

from flight_contracts.contract import FLIGHT_COLUMNS, PERIOD
from flight_contracts.types import Column, Table, Unit

_FLIGHT = {column.name: column for column in FLIGHT_COLUMNS}
_CARRIER, _ORIGIN = _FLIGHT["carrier_dot_id"], _FLIGHT["origin_airport_id"]
_ROUTE = (_CARRIER, _ORIGIN, _FLIGHT["dest_airport_id"])
_AIRPORT = Column("airport_id", "integer", "BTS airport id.")


def _count(name: str, description: str, unit: Unit | None = None) -> Column:
    return Column(name, "long", description, unit=unit)


_ARRIVALS = (
    _count("arrivals", "Completed legs: not cancelled or diverted, with a known arrival delay."),
    _count("late_arrivals", "Those that arrived 15 minutes late or more."),
    _count("arr_delay_minutes", "Sum of their arrival delays; early ones subtract.", "minutes"),
)
_DEPARTURES = (
    _count("departures", "Legs, not cancelled, whose departure delay is known."),
    _count("late_departures", "Those that left 15 minutes late or more."),
    _count("dep_delay_minutes", "Sum of their departure delays; early ones subtract.", "minutes"),
)
TIMED = (
    _count("arr_known_flights", "Scheduled legs, if the month's source has arrival delays."),
    _count("dep_known_flights", "Scheduled legs, if it has departure delays."),
)
OUTCOMES = (
    _count("flights", "Scheduled legs."),
    _count("cancel_known_flights", "Those of which the source tells whether they were cancelled."),
    _count("cancelled_flights", "Those that were cancelled."),
    _count("divert_known_flights", "Those of which the source tells whether they were diverted."),
    _count("diverted_flights", "Those that were diverted."),
    *_ARRIVALS,
    _count("arr_behind_minutes", "The same sum, with early arrivals as zero.", "minutes"),
    *_DEPARTURES,
)

MART_PERFORMANCE_MONTH = Table(
    "mart_performance_month",
    "One row per month, carrier and route: how its legs turned out.",
    (PERIOD, *_ROUTE, *OUTCOMES, *TIMED),
)

MART_CAUSE_MONTH = Table(
    "mart_cause_month",
    "One row per month, carrier, route and cause of arrival delay.",
    (
        PERIOD,
        *_ROUTE,
        Column("cause", "string", "A cause in dim_delay_cause."),
        _count("occurrences", "Legs with delay put down to the cause. A leg can have several."),
        _count("delay_minutes", "Their delay put down to it.", "minutes"),
    ),
)

MART_HOUR_OF_WEEK = Table(
    "mart_hour_of_week",
    "One row per month, carrier, origin, and local weekday and hour of scheduled departure.",
    (
        PERIOD,
        _CARRIER,
        _ORIGIN,
        Column("weekday", "integer", "1 is Monday, 7 is Sunday."),
        Column("sched_dep_hour", "integer", "0 to 23. A clock of 2400 is hour 0 of the next day."),
        *OUTCOMES,
        *TIMED,
    ),
)

_UNDER_WEATHER = (
    _CARRIER,
    _AIRPORT,
    Column("side", "string", "arrival or departure: which end of the legs the airport is."),
    Column(
        "flight_category",
        "string",
        "Of the airport's latest report, at most 90 minutes before the scheduled time there.",
    ),
)

MART_WEATHER_DAY = Table(
    "mart_weather_day",
    "One row per flight date, carrier, airport, side and flight category. Legs with no recent "
    "report are left out.",
    (PERIOD, _FLIGHT["flight_date"], *_UNDER_WEATHER, *OUTCOMES),
)

MART_WEATHER_DELAY = Table(
    "mart_weather_delay",
    "One row per month, carrier, airport, side, flight category and minute of delay: a histogram, "
    "from which any percentile of any selection is exact.",
    (
        PERIOD,
        *_UNDER_WEATHER,
        Column("delay", "integer", "Arrival or departure delay, by the side.", unit="minutes"),
        _count("flights", "Legs with that delay."),
    ),
)

_LOCAL_MONTH = Column("period", "string", "Month of the local date at the airport, as YYYY-MM.")
_LOCAL_DATE = Column("local_date", "date", "Date at the airport; in UTC if it has no known zone.")
_AT_AIRPORT = (
    _count("outbound_flights", "Legs scheduled to leave then."),
    _count("outbound_cancelled", "Those that were cancelled."),
    *_DEPARTURES,
    _count("inbound_flights", "Legs scheduled to arrive then, whatever their flight date."),
    _count("inbound_cancelled", "Those that were cancelled."),
    _count("inbound_diverted", "Those that were diverted."),
    *_ARRIVALS,
    _count("weather_reports", "Reports made then. With none, the weather's columns are null."),
    Column("flight_category", "string", "The worst that was reported."),
    Column("precip_mm", "double", "Precipitation reported then.", unit="mm"),
    Column("max_wind_mps", "double", "The strongest wind or gust.", unit="m/s"),
)

MART_AIRPORT_HOUR = Table(
    "mart_airport_hour",
    "One row per airport and hour of each month in which it has flights, quiet hours included.",
    (
        _LOCAL_MONTH,
        _AIRPORT,
        Column("hour_utc", "timestamp", "Start of the hour."),
        _LOCAL_DATE,
        Column("local_hour", "integer", "0 to 23. One is repeated or skipped when clocks change."),
        *_AT_AIRPORT,
        Column("thunder", "boolean", "A report had a thunderstorm."),
        Column("snow", "boolean", "A report had falling snow."),
    ),
)

MART_AIRPORT_DAY = Table(
    "mart_airport_day",
    "One row per airport and local day: its hours added up, and on their flight date the legs that "
    "have no scheduled time.",
    (
        _LOCAL_MONTH,
        _AIRPORT,
        _LOCAL_DATE,
        _count("day_hours", "24; or 23 or 25 when clocks change."),
        *_AT_AIRPORT,
        _count("ifr_hours", "Hours whose worst category was IFR or LIFR."),
        _count("thunder_hours", "Hours with a thunderstorm."),
        _count("snow_hours", "Hours with falling snow."),
    ),
)

REPORT_MARTS = (
    MART_PERFORMANCE_MONTH,
    MART_CAUSE_MONTH,
    MART_HOUR_OF_WEEK,
    MART_WEATHER_DAY,
    MART_WEATHER_DELAY,
    MART_AIRPORT_HOUR,
    MART_AIRPORT_DAY,
)


@dataclass(frozen=True)
class Rate:
    """(sum of `of` − sum of `less`) ÷ sum of `per`."""

    description: str
    of: str
    per: str
    less: str | None = None

    @property
    def sql(self) -> str:
        numerator = f"{self.of} - {self.less}" if self.less else self.of
        return f"sum({numerator}) / nullif(sum({self.per}), 0)"


RATES = {
    "on_time": Rate("On time, of completed flights.", "arrivals", "arrivals", "late_arrivals"),
    "on_time_scheduled": Rate(
        "On time, of all scheduled flights, as BTS counts it.",
        "arrivals",
        "arr_known_flights",
        "late_arrivals",
    ),
    "late": Rate("Late, of completed flights.", "late_arrivals", "arrivals"),
    "mean_delay": Rate("Mean arrival delay, in minutes.", "arr_delay_minutes", "arrivals"),
    "dep_on_time": Rate(
        "Left on time, of departures.", "departures", "departures", "late_departures"
    ),
    "dep_on_time_scheduled": Rate(
        "Left on time, of all scheduled flights.",
        "departures",
        "dep_known_flights",
        "late_departures",
    ),
    "dep_late": Rate("Left late, of departures.", "late_departures", "departures"),
    "dep_mean_delay": Rate("Mean departure delay, in minutes.", "dep_delay_minutes", "departures"),
    "cancelled": Rate(
        "Cancelled, of scheduled flights.", "cancelled_flights", "cancel_known_flights"
    ),
    "diverted": Rate("Diverted, of scheduled flights.", "diverted_flights", "divert_known_flights"),
    "minutes_per_occurrence": Rate("A cause's minutes each time.", "delay_minutes", "occurrences"),
}

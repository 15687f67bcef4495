"""Every fact about a flight's columns, declared once. Schemas and checks derive from these."""

import re
from collections.abc import Iterable
from typing import Literal

from flight_contracts import features
from flight_contracts.types import Column, Known, SplitRule, Type, Unit

FIRST_PERIOD = "1987-10"
FIRST_PERIOD_WITH_CAUSES = "2003-06"
FIRST_MARKETING_PERIOD = "2018-01"
LATE_MINUTES = 15


def _airport_fields(side: str) -> dict[str, tuple[str, ...]]:
    return {
        f"{side}AirportID": (),
        f"{side}AirportSeqID": (),
        f"{side}CityMarketID": (),
        side: (),
        f"{side}CityName": (),
        f"{side}State": (f"{side}_STATE_ABR",),
        f"{side}StateFips": (),
        f"{side}StateName": (f"{side}_STATE_NM",),
        f"{side}Wac": (),
    }


def _delay_fields(side: str, group: str) -> dict[str, tuple[str, ...]]:
    return {
        f"CRS{side}Time": (f"SCHED_{side}_TIME",),
        f"{side}Time": (),
        f"{side}Delay": (),
        f"{side}DelayMinutes": (f"{side}_DELAY_NEW",),
        f"{side}Del15": (),
        group: (f"{side}_DELAY_GROUP",),
        f"{side}TimeBlk": (),
    }


def _plain(names: str, prefix: str = "") -> dict[str, tuple[str, ...]]:
    return {prefix + name: () for name in names.split()}


_STOP = "Airport AirportID AirportSeqID WheelsOn TotalGTime LongestGTime WheelsOff TailNum"

# The 109 columns of a BTS archive in file order, each with its other spellings.
SOURCE_COLUMNS: dict[str, tuple[str, ...]] = {
    **_plain("Year Quarter Month"),
    "DayofMonth": ("day",),
    "DayOfWeek": (),
    "FlightDate": ("FL_DATE", "date"),
    "Reporting_Airline": ("UniqueCarrier", "OP_UNIQUE_CARRIER", "Operating_Airline"),
    "DOT_ID_Reporting_Airline": ("AirlineID", "OP_CARRIER_AIRLINE_ID", "DOT_ID_Operating_Airline"),
    "IATA_CODE_Reporting_Airline": ("Carrier", "OP_CARRIER", "IATA_Code_Operating_Airline"),
    "Tail_Number": ("TailNum",),
    "Flight_Number_Reporting_Airline": (
        "FlightNum",
        "FL_NUM",
        "OP_CARRIER_FL_NUM",
        "Flight_Number_Operating_Airline",
        "flight",
        "flight_number",
    ),
    **_airport_fields("Origin"),
    **_airport_fields("Dest"),
    **_delay_fields("Dep", "DepartureDelayGroups"),
    **_plain("TaxiOut WheelsOff WheelsOn TaxiIn"),
    **_delay_fields("Arr", "ArrivalDelayGroups"),
    **_plain("Cancelled CancellationCode Diverted CRSElapsedTime ActualElapsedTime AirTime"),
    **_plain("Flights Distance DistanceGroup"),
    **_plain("CarrierDelay WeatherDelay NASDelay SecurityDelay LateAircraftDelay"),
    **_plain("FirstDepTime TotalAddGTime LongestAddGTime"),
    **_plain("AirportLandings ReachedDest ActualElapsedTime ArrDelay Distance", prefix="Div"),
    **{name: () for stop in range(1, 6) for name in _plain(_STOP, prefix=f"Div{stop}")},
}

# The Marketing Carrier table adds these. Its operating carrier goes in the columns above.
MARKETING_COLUMNS: dict[str, tuple[str, ...]] = {
    "Marketing_Airline_Network": ("MKT_UNIQUE_CARRIER",),
    "Operated_or_Branded_Code_Share_Partners": ("BRANDED_CODE_SHARE",),
    "DOT_ID_Marketing_Airline": ("MKT_CARRIER_AIRLINE_ID",),
    "IATA_Code_Marketing_Airline": ("MKT_CARRIER",),
    "Flight_Number_Marketing_Airline": ("MKT_CARRIER_FL_NUM",),
    "Originally_Scheduled_Code_Share_Airline": ("SCH_OP_UNIQUE_CARRIER",),
    "DOT_ID_Originally_Scheduled_Code_Share_Airline": ("SCH_OP_CARRIER_AIRLINE_ID",),
    "IATA_Code_Originally_Scheduled_Code_Share_Airline": ("SCH_OP_CARRIER",),
    "Flight_Num_Originally_Scheduled_Code_Share_Airline": ("SCH_OP_CARRIER_FL_NUM",),
    "Duplicate": ("DUP",),
}

BRONZE_COLUMNS = SOURCE_COLUMNS | MARKETING_COLUMNS

BtsTable = Literal["reporting", "marketing"]

EXPECTED_COLUMNS: dict[BtsTable, tuple[str, ...]] = {
    "reporting": tuple(SOURCE_COLUMNS),
    "marketing": tuple(BRONZE_COLUMNS),
}


def table_of(columns: Iterable[str]) -> BtsTable:
    return "marketing" if MARKETING_COLUMNS.keys() & columns else "reporting"


DATE_COLUMNS = ("FlightDate", "Year", "Month", "DayofMonth")

# A carrier's DOT id, unique code and IATA code.
OPERATING_CARRIER = ("DOT_ID_Reporting_Airline", "Reporting_Airline", "IATA_CODE_Reporting_Airline")
MARKETING_CARRIER = (
    "DOT_ID_Marketing_Airline",
    "Marketing_Airline_Network",
    "IATA_Code_Marketing_Airline",
)

# To identify a flight, a file needs every column of at least one option in each line.
IDENTIFYING_COLUMNS: dict[str, tuple[tuple[str, ...], ...]] = {
    "date": (DATE_COLUMNS[:1], DATE_COLUMNS[1:]),
    "carrier": tuple((name,) for name in (*OPERATING_CARRIER, *MARKETING_CARRIER)),
    "origin": (("Origin",), ("OriginAirportID",)),
    "destination": (("Dest",), ("DestAirportID",)),
    "flight number or departure time": (
        ("Flight_Number_Reporting_Airline",),
        ("Flight_Number_Marketing_Airline",),
        ("CRSDepTime",),
        ("DepTime", "DepDelay"),
    ),
}


def spelling(name: str) -> str:
    """A column name without the case, spaces and punctuation that vary between copies."""
    return re.sub(r"[\W_]", "", name.lower())


SOURCE_NAME_BY_SPELLING = {
    spelling(other): name for name, others in BRONZE_COLUMNS.items() for other in (name, *others)
}

_S, _D, _OFF, _ON, _A = Known

PERIOD = Column("period", "string", "Month of the flight date, as YYYY-MM.", _S)


def _airport(side: str, source: str) -> tuple[Column, ...]:
    def column(suffix: str, type_: Type, description: str, field: str) -> Column:
        return Column(side + suffix, type_, description, _S, source=source + field)

    return (
        column("_airport_id", "integer", "BTS airport id; negative if it has none.", "AirportID"),
        column("", "string", "Airport code on that date. Codes are reused: join on the id.", ""),
        column("_city_market_id", "integer", "BTS id of the city served.", "CityMarketID"),
        column("_city", "string", "City and state, as the source names them.", "CityName"),
        column("_state", "string", "Two-letter state, as the source gives it.", "State"),
        Column(f"{side}_time_zone", "string", "The airport's IANA time zone.", _S),
    )


def _moment(name: str, what: str, known: Known, source: str) -> tuple[Column, ...]:
    clock = f"Local clock of {what}; 2400 is the midnight that ends a day."
    return (
        Column(f"{name}_hhmm", "integer", clock, known, "hhmm", source),
        Column(f"{name}_utc", "timestamp", f"Instant of {what}.", known),
    )


def _count(name: str, text: str, known: Known, source: str, unit: Unit = "minutes") -> Column:
    return Column(name, "integer", text, known, unit, source)


CAUSES = (
    _count("carrier_delay", "Arrival delay put down to the carrier.", _A, "CarrierDelay"),
    _count("weather_delay", "Arrival delay put down to extreme weather.", _A, "WeatherDelay"),
    _count("nas_delay", "Arrival delay put down to the airspace system.", _A, "NASDelay"),
    _count("security_delay", "Arrival delay put down to security.", _A, "SecurityDelay"),
    _count("late_aircraft_delay", "Arrival delay from a late inbound.", _A, "LateAircraftDelay"),
)

# Silver's keep-list.
FLIGHT_COLUMNS = (
    PERIOD,
    Column("flight_date", "date", "Local date of the scheduled departure.", _S),
    Column(
        "carrier_dot_id",
        "integer",
        "DOT id of the operating carrier, or else the marketing one; negative if it has none.",
        _S,
        source="DOT_ID_Reporting_Airline",
    ),
    Column("carrier_code", "string", "Carrier code. Codes are reused: join on the id.", _S),
    Column(
        "flight_number",
        "integer",
        "Flight number; can be null.",
        _S,
        source="Flight_Number_Reporting_Airline",
    ),
    Column(
        "tail_number",
        "string",
        "The aircraft that finally flew; null if unknown.",
        _D,
        source="Tail_Number",
    ),
    Column(
        "marketing_carrier_dot_id",
        "integer",
        "DOT id of the carrier that sold it; Marketing Carrier table only.",
        _S,
        source="DOT_ID_Marketing_Airline",
    ),
    Column("marketing_carrier_code", "string", "That carrier's code.", _S),
    Column(
        "marketing_flight_number",
        "integer",
        "The number that it was sold under.",
        _S,
        source="Flight_Number_Marketing_Airline",
    ),
    *_airport("origin", "Origin"),
    *_airport("dest", "Dest"),
    *_moment("sched_dep", "the scheduled departure", _S, "CRSDepTime"),
    *_moment("dep", "leaving the gate", _D, "DepTime"),
    *_moment("wheels_off", "take-off", _OFF, "WheelsOff"),
    *_moment("wheels_on", "touchdown", _ON, "WheelsOn"),
    *_moment("sched_arr", "the scheduled arrival", _S, "CRSArrTime"),
    *_moment("arr", "reaching the gate", _A, "ArrTime"),
    _count("dep_delay", "Departure delay; negative if early.", _D, "DepDelay"),
    _count("arr_delay", "Arrival delay; negative if early.", _A, "ArrDelay"),
    Column("dep_del15", "integer", "1 if it left 15 minutes late or more; null if cancelled.", _D),
    Column("arr_del15", "integer", "1 if it arrived 15 minutes late or more.", _A),
    _count("sched_elapsed_minutes", "Scheduled time from gate to gate.", _S, "CRSElapsedTime"),
    _count("elapsed_minutes", "Time from gate to gate.", _A, "ActualElapsedTime"),
    _count("taxi_out_minutes", "Time from gate to take-off; from 1995.", _OFF, "TaxiOut"),
    _count("air_minutes", "Time in the air; from 1995.", _ON, "AirTime"),
    _count("taxi_in_minutes", "Time from touchdown to gate; from 1995.", _A, "TaxiIn"),
    _count("distance_miles", "Distance between the airports.", _S, "Distance", "miles"),
    Column("cancelled", "boolean", "The flight was cancelled.", _D, source="Cancelled"),
    Column("cancellation_code", "string", "Why; from 2003-06.", _D, source="CancellationCode"),
    Column("diverted", "boolean", "It landed elsewhere; dest is the plan.", _ON, source="Diverted"),
    Column("diverted_to", "string", "First diversion stop; from 2008.", _ON, source="Div1Airport"),
    Column(
        "diverted_reached_dest",
        "boolean",
        "A diverted flight went on to its destination; from 2008.",
        _A,
        source="DivReachedDest",
    ),
    _count("diverted_arr_delay", "Arrival delay after a diversion; from 2008.", _A, "DivArrDelay"),
    *CAUSES,
    Column(
        "schedule_unknown",
        "boolean",
        "The source gave no schedule. If the flight flew, it is recovered as clock − delay.",
        _D,
    ),
    Column("arrival_inferred", "boolean", "Arrival is from clocks, not elapsed times.", _A),
    Column("status_inferred", "boolean", "Cancelled or diverted is from missing times.", _A),
)

BUSINESS_KEY = (
    "flight_date",
    "carrier_dot_id",
    "flight_number",
    "origin_airport_id",
    "dest_airport_id",
    "sched_dep_hhmm",
)

# Features and predictions name the scheduled departure by its instant.
FEATURE_KEY = (*BUSINESS_KEY[:-1], "sched_dep_utc")

Label = Literal["dep_del15", "arr_del15"]
LABEL: Label = "dep_del15"
"""The default, and the one that feature tables carry."""

# No model may take these as inputs, under any spelling.
BANNED_COLUMNS = frozenset(
    name
    for column in FLIGHT_COLUMNS
    if column.known is not Known.SCHEDULE
    for name in (column.name, column.source)
    if name
)

_DAY_AHEAD = (
    *features.IDENTITY,
    *features.CALENDAR,
    *features.HISTORY,
    *features.SCHEDULE,
    *features.ROTATION,
    *features.WEATHER,
)

# The only inputs that each model may see, from the earliest cutoff to the latest.
ALLOW_LISTS = {
    "planning": (
        *features.IDENTITY,
        *features.CALENDAR,
        *features.PUBLISHED,
        *features.PUBLISHED_LATELY,
    ),
    "day_ahead": _DAY_AHEAD,
    "two_hour": (*_DAY_AHEAD, *features.STATE, *features.INBOUND),
}
MODELS = tuple(ALLOW_LISTS)

CUTOFF_HOURS = {"day_ahead": 24, "two_hour": 2}
# planning's cutoff is the start of the month that holds the moment this long before departure.
PUBLICATION_DAYS = 60

BASELINE = "route_rate"
# The route's own record as each model knows it: what the model must beat, and the "usual rate".
USUAL_RATE = {
    "planning": "route_usual_late_rate",
    "day_ahead": "route_late_rate_all",
    "two_hour": "route_late_rate_all",
}

SPLIT = SplitRule(
    long_history_months=36,
    long_history_test_months=12,
    short_history_test_share=1 / 5,
    early_stopping_share=0.1,
    calibration_share=0.15,
    # The latest days are the best to learn from, so no more are held out than is needed.
    max_early_stopping_days=14,
    max_calibration_days=21,
    # The first test flights' cutoffs fall in these days, so their outcomes must not be fitted.
    gap_days=2,
)

"""The tables of the lake and the columns of each."""

from flight_contracts.contract import (
    ALLOW_LISTS,
    BRONZE_COLUMNS,
    BUSINESS_KEY,
    CAUSES,
    FEATURE_KEY,
    FLIGHT_COLUMNS,
    LABEL,
    PERIOD,
)
from flight_contracts.marts import REPORT_MARTS
from flight_contracts.types import Column, Table
from flight_contracts.weather import FACT_WEATHER as FACT_WEATHER
from flight_contracts.weather import WEATHER_TABLES

_FLIGHT = {column.name: column for column in FLIGHT_COLUMNS}


def _flight(*names: str) -> tuple[Column, ...]:
    return tuple(_FLIGHT[name] for name in names)


_CHECKSUM = Column("_source_sha256", "string", "SHA-256 of the file that the row came from.")

BRONZE_FLIGHTS = Table(
    "bronze_flights",
    "One row per row of the source, as text: BTS's 109 columns and the Marketing table's ten.",
    (
        PERIOD,
        *(Column(name, "string", f"BTS's {name}, as text.") for name in BRONZE_COLUMNS),
        _CHECKSUM,
        Column("_source_file", "string", "Name of that file."),
        Column("_landed_at", "timestamp", "When that file was first landed."),
    ),
)

SILVER_FLIGHTS = Table(
    "silver_flights",
    "One row per scheduled leg, cancelled and diverted included: typed, with true UTC instants.",
    (*FLIGHT_COLUMNS, _CHECKSUM),
)

SILVER_REJECTS = Table(
    "silver_rejects",
    "One row per bronze row that was set aside. Bronze = silver + rejects.",
    (
        *SILVER_FLIGHTS.columns,
        Column("reason", "string", "bad_value, missing_identity, repeated_key or in_another_file."),
        Column("detail", "string", "The column and the text at fault."),
    ),
)

_AIRPORT = (
    Column("name", "string", "Name in the reference table; null if it has none."),
    Column("city", "string", "City served."),
    Column("state", "string", "Two-letter state or territory."),
    Column("latitude", "double", "North of the equator.", unit="degrees"),
    Column("longitude", "double", "East of Greenwich.", unit="degrees"),
    Column("time_zone", "string", "IANA time zone."),
)
_CODE = Column("code", "string", "The code that it last flew under in the lake.")

DIMENSION_MEMBERS = Table(
    "dimension_members",
    "The airports, carriers and cancellation codes of each month. Dimensions are built from these.",
    (
        PERIOD,
        Column("dimension", "string", "airport, carrier or cancellation_code."),
        Column("id", "integer", "Airport id or DOT id."),
        _CODE,
        Column("last_date", "date", "Its last flight date in the month."),
        *_AIRPORT,
    ),
)

_IN_DIM_AIRPORT = ("_city", "_state", "_time_zone")

FACT_FLIGHT = Table(
    "fact_flight",
    "One row per scheduled leg, cancelled and diverted included.",
    tuple(c for c in FLIGHT_COLUMNS if c not in CAUSES and not c.name.endswith(_IN_DIM_AIRPORT)),
)

_CAUSE = Column("cause", "string", "carrier, weather, nas, security or late_aircraft.")

FACT_DELAY_ATTRIBUTION = Table(
    "fact_delay_attribution",
    "One row per leg and cause that added to its arrival delay.",
    (
        PERIOD,
        *_flight(*BUSINESS_KEY, "sched_dep_utc"),
        _CAUSE,
        Column("delay_minutes", "integer", "Delay put down to the cause.", unit="minutes"),
    ),
)

MART_ROUTE_MONTH = Table(
    "mart_route_month",
    "One row per month, carrier and route.",
    (
        PERIOD,
        *_flight("carrier_dot_id", "origin_airport_id", "dest_airport_id"),
        Column("flights", "integer", "Scheduled legs."),
        Column("departures", "integer", "Legs, not cancelled, whose departure delay is known."),
        Column("late_departures", "integer", "Those that left 15 minutes late or more."),
    ),
)

DIM_DATE = Table(
    "dim_date",
    "One row per day, from the lake's first month to its last.",
    (
        *_flight("flight_date"),
        Column("year", "integer", "Calendar year."),
        Column("quarter", "integer", "1 to 4."),
        Column("month_of_year", "integer", "1 to 12."),
        Column("day_of_month", "integer", "1 to 31."),
        Column("weekday", "integer", "1 is Monday, 7 is Sunday."),
        Column("weekday_name", "string", "Monday to Sunday."),
        Column("is_weekend", "boolean", "Saturday or Sunday."),
        Column("holiday", "string", "The federal holiday that falls on this day."),
        Column("days_from_holiday", "integer", "−3 to 3 around one; else null.", unit="days"),
    ),
)

DIM_AIRPORT = Table(
    "dim_airport",
    "One row per airport id in the lake.",
    (Column("airport_id", "integer", "BTS airport id."), _CODE, *_AIRPORT),
)

DIM_CARRIER = Table(
    "dim_carrier",
    "One row per carrier DOT id in the lake.",
    (*_flight("carrier_dot_id"), _CODE, _AIRPORT[0]),
)

DIM_CANCELLATION_CODE = Table(
    "dim_cancellation_code",
    "One row per cancellation code that BTS defines or the lake holds.",
    (*_flight("cancellation_code"), Column("name", "string", "What the code means.")),
)

DIM_DELAY_CAUSE = Table(
    "dim_delay_cause",
    "One row per cause of arrival delay.",
    (
        _CAUSE,
        Column("name", "string", "The cause's name."),
        Column("description", "string", "What it covers."),
    ),
)

# Dimensions come first: they are committed in this order, so no outside reader meets an orphan.
DBT_TABLES = (
    DIM_DATE,
    DIM_AIRPORT,
    DIM_CARRIER,
    DIM_CANCELLATION_CODE,
    DIM_DELAY_CAUSE,
    FACT_FLIGHT,
    FACT_DELAY_ATTRIBUTION,
    MART_ROUTE_MONTH,
)

_KNOWN = {
    "planning": "what BTS had published before it",
    "day_ahead": "what was known 24 hours before it",
    "two_hour": "what was known 2 hours before it",
}

FEATURE_TABLES = {
    model: Table(
        f"features_{model}",
        f"One row per leg with a published schedule: {_KNOWN[model]}.",
        (
            PERIOD,
            *_flight(*FEATURE_KEY),
            Column("cutoff_utc", "timestamp", "No feature uses anything known from this instant."),
            *_flight(LABEL),
            *(feature for feature in inputs if feature.name not in FEATURE_KEY),
        ),
    )
    for model, inputs in ALLOW_LISTS.items()
}

_MODEL = (
    Column("model", "string", "planning, day_ahead, two_hour, or route_rate for the baseline."),
    Column("model_version", "string", "Digest of the data and settings that it was trained on."),
)

PREDICTIONS = Table(
    "predictions",
    "One row per labelled leg and model; a sample of a very large split before the test period. "
    "Only the test split says how good a model is.",
    (
        PERIOD,
        *_flight(*FEATURE_KEY),
        *_MODEL,
        Column("split", "string", "train, early_stopping, calibration, gap or test."),
        Column("probability", "double", "Chance that the model's label is 1."),
        *_flight(LABEL, "arr_del15"),
    ),
)

_SCORES = (
    Column("rows", "long", "Flights scored."),
    Column("auc", "double", "Area under the ROC curve."),
    Column("pr_auc", "double", "Average precision."),
    Column("brier", "double", "Mean squared error of the probability."),
    Column("ece", "double", "Expected calibration error, in ten bins of equal width."),
    Column("recall_at_80", "double", "Share of late flights found at 80% precision.", unit="share"),
    Column("late_rate", "double", "Share of those flights that were late.", unit="share"),
    Column("mean_probability", "double", "The share that the model expected.", unit="share"),
)

MODEL_SCORES = Table(
    "model_scores",
    "One row per model: its scores on the test period.",
    (
        *_MODEL,
        Column("test_from", "date", "First day of the test period."),
        Column("test_to", "date", "Last day of the test period."),
        *_SCORES,
        Column("label", "string", "dep_del15 or arr_del15."),
    ),
)

MODEL_SLICES = Table(
    "model_slices",
    "One row per model and part of the test period's flights: its scores there.",
    (
        *_MODEL,
        Column("dimension", "string", "month, carrier, airport_size or route_frequency."),
        Column("slice", "string", "The month, the carrier's code, or the class."),
        *_SCORES,
    ),
)

MODEL_OUTCOMES = Table(
    "model_outcomes",
    "One row per model, day and band of raw scores: what rolling calibration is fitted to.",
    (
        *_MODEL,
        Column("known_date", "date", "The UTC day on which the outcomes became known."),
        Column("band", "integer", "The band, from the lowest scores up."),
        Column("flights", "double", "Flights in it; scaled up where they were sampled."),
        Column("late_flights", "double", "Those that were late."),
        Column("score_sum", "double", "Sum of their raw scores, as log-odds."),
    ),
)

MODEL_TABLES = (PREDICTIONS, MODEL_SCORES, MODEL_SLICES, MODEL_OUTCOMES)

CHECK_RESULTS = Table(
    "check_results",
    "One row per month and check: its latest result, whether or not the month was published.",
    (
        PERIOD,
        Column("step", "string", "The step that ran the check."),
        Column("check_name", "string", "The check."),
        Column("status", "string", "passed, warned, failed or not_applicable."),
        Column("rows_checked", "long", "How many rows (or days, files, columns) it looked at."),
        Column("rows_failed", "long", "How many of those were at fault."),
        Column("message", "string", "The result in words."),
        Column("sample_rows", "string", "Up to five rows at fault, as a JSON list."),
        Column("_run_id", "string", "The Dagster run."),
        Column("_checked_at", "timestamp", "When it was recorded."),
    ),
)

CHECK_HISTORY = Table(
    "check_history",
    "One row per result that a later one replaced in check_results. Rows are only ever added.",
    CHECK_RESULTS.columns,
)

TABLES = {
    table.name: table
    for table in (
        BRONZE_FLIGHTS,
        SILVER_FLIGHTS,
        SILVER_REJECTS,
        DIMENSION_MEMBERS,
        *DBT_TABLES,
        *WEATHER_TABLES,
        *REPORT_MARTS,
        *FEATURE_TABLES.values(),
        *MODEL_TABLES,
        CHECK_RESULTS,
        CHECK_HISTORY,
    )
}

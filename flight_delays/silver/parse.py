"""Turns bronze text into typed values, and says what is wrong with a row that will not turn."""

from collections.abc import Collection

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from flight_contracts import types
from flight_contracts.contract import FLIGHT_COLUMNS
from flight_delays.silver.identify import IDENTITY

# Real delays reach five days. Two weeks is a typing error.
MAX_MINUTES = 14 * 24 * 60

_REPORTED = [c for c in FLIGHT_COLUMNS if c.source and c.name not in IDENTITY]
_NUMBERS = [c for c in FLIGHT_COLUMNS if c.source and c.type != "string"]


def parse(identified: DataFrame, present: Collection[str]) -> DataFrame:
    """The reported columns under their silver names, with `reason` and `detail` for bad rows."""
    numbers = [column for column in _NUMBERS if column.source in present]
    # Neither engine casts '12.00' to an integer.
    rows = identified.withColumns(
        {f"number_{c.name}": F.col(str(c.source)).try_cast("double") for c in numbers}
    )
    rows = rows.withColumns({f"value_{c.name}": _valid(c) for c in numbers})

    def value(column: types.Column) -> Column:
        if column.source not in present:
            return F.lit(None).cast(column.type)
        if column.type == "string":
            return F.nullif(F.trim(str(column.source)), F.lit(""))
        return F.col(f"value_{column.name}")

    bad_value = F.coalesce(
        _unreadable("FlightDate", F.col("FlightDate"), F.col("id_flight_date")),
        *(
            _unreadable(str(c.source), F.col(str(c.source)), F.col(f"value_{c.name}"))
            for c in numbers
        ),
    )
    unidentified = F.coalesce(
        *(
            F.when(F.col(f"id_{name}").isNull(), f"{name} is empty")
            for name in ("flight_date", "carrier_dot_id", "origin_airport_id", "dest_airport_id")
        )
    )
    return rows.select(
        *(F.col(f"id_{name}").alias(name) for name in IDENTITY),
        *(value(column).alias(column.name) for column in _REPORTED),
        "_source_sha256",
        bad_value.alias("bad_value"),
        unidentified.alias("missing_identity"),
    )


def _valid(column: types.Column) -> Column:
    """The column's number in its own type; null if it is not one that the column can hold."""
    number = F.col(f"number_{column.name}")
    if column.type == "boolean":
        return F.when(number == 1, True).when(number == 0, False)
    whole = number.try_cast("integer")
    if column.unit == "hhmm":
        fits = number.between(0, 2400) & (whole % 100 < 60)
    elif column.unit == "minutes":
        fits = number.between(-MAX_MINUTES, MAX_MINUTES)
    else:
        fits = number >= 0
    return F.when(fits & (whole == number), whole)


def _unreadable(name: str, text: Column, value: Column) -> Column:
    lost = value.isNull() & text.isNotNull()
    return F.when(lost, F.when(F.trim(text) != "", F.concat(F.lit(f"{name} = "), text)))

"""Gives each bronze row its date, carrier and airports.

A month names a few hundred of each. They are resolved on the driver, against the reference
tables, and joined back.
"""

import re
from collections.abc import Callable, Collection
from datetime import date

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from flight_contracts import types
from flight_contracts.contract import FLIGHT_COLUMNS, MARKETING_CARRIER, OPERATING_CARRIER, table_of
from flight_delays.engines.base import Engine
from flight_delays.periods import first_day
from flight_delays.reading.dates import iso_date
from flight_delays.reference.lookup import find_airport, find_carrier

_DECLARED = {column.name: column for column in FLIGHT_COLUMNS}

CARRIER = ("carrier_dot_id", "carrier_code")
MARKETER = ("marketing_carrier_dot_id", "marketing_carrier_code")
ORIGIN = ("origin_airport_id", "origin", "origin_time_zone")
DEST = ("dest_airport_id", "dest", "dest_time_zone")
IDENTITY = ("flight_date", *CARRIER, *MARKETER, *ORIGIN, *DEST)


def fill_operating_carrier(
    bronze: DataFrame, present: Collection[str]
) -> tuple[DataFrame, set[str]]:
    """In the Marketing table, the seller stands in for an operator that is not given."""
    given = F.coalesce(*OPERATING_CARRIER).isNotNull()
    columns = {
        operating: F.when(given, F.col(operating)).otherwise(F.col(marketing))
        for operating, marketing in zip(OPERATING_CARRIER, MARKETING_CARRIER, strict=True)
    }
    number = "Flight_Number_Reporting_Airline"
    columns[number] = F.coalesce(number, "Flight_Number_Marketing_Airline")
    return bronze.withColumns(columns), {*present, *columns}


def identify(engine: Engine, bronze: DataFrame, present: Collection[str], period: str) -> DataFrame:
    """Bronze with the IDENTITY columns added, each prefixed `id_`; null where the text fails."""
    day = F.col("FlightDate")

    def carrier(id_: str | None, code: str | None, when: str | None) -> tuple[object, ...]:
        if _id(id_) is None and not _code(code):
            return None, None
        found = find_carrier(_id(id_), _code(code), _day(when, period))
        return found.carrier_dot_id, found.code

    def airport(
        id_: str | None, code: str | None, when: str | None, state: str | None
    ) -> tuple[object, ...]:
        if _id(id_) is None and not _code(code):
            return None, None, None
        found = find_airport(_id(id_), _code(code), _day(when, period), _code(state))
        return found.airport_id, found.code, found.time_zone

    def named(id_: str, code: Column) -> list[Column]:
        # The date matters only when the id or the code must be looked up from the other.
        return [F.col(id_), code, F.when(F.col(id_).isNull() | code.isNull(), day)]

    def airline(id_: str, *codes: str) -> list[Column]:
        return named(id_, F.coalesce(*codes))

    def place(side: str) -> list[Column]:
        return [*named(f"{side}AirportID", F.col(side)), F.col(f"{side}State")]

    lookups: dict[tuple[str, ...], tuple[list[Column], Callable[..., tuple[object, ...]]]] = {
        ("flight_date",): ([day], lambda text: (iso_date(text),)),
        CARRIER: (airline(*OPERATING_CARRIER), carrier),
        ORIGIN: (place("Origin"), airport),
        DEST: (place("Dest"), airport),
    }
    rows = bronze
    if table_of(present) == "marketing":
        lookups[MARKETER] = (airline(*MARKETING_CARRIER), carrier)
    else:
        rows = rows.withColumns({f"id_{n}": F.lit(None).cast(_DECLARED[n].type) for n in MARKETER})
    for names, (texts, resolve) in lookups.items():
        keys = [f"key_{names[0]}_{n}" for n in range(len(texts))]
        results = [f"id_{name}" for name in names]
        keyed = {key: F.coalesce(text, F.lit("")) for key, text in zip(keys, texts, strict=True)}
        distinct = bronze.select(*(text.alias(key) for key, text in keyed.items())).distinct()
        table = engine.lookup(
            [
                dict(zip([*keys, *results], [*found, *resolve(*found)], strict=True))
                for found in distinct.collect()
            ],
            [
                *(types.Column(key, "string", "") for key in keys),
                *(types.Column(f"id_{name}", _DECLARED[name].type, "") for name in names),
            ],
        )
        rows = F.broadcast(table).join(rows.withColumns(keyed), keys)
    return rows


def _id(text: str | None) -> int | None:
    found = re.fullmatch(r"([0-9]{1,9})(\.0*)?", (text or "").strip())
    return int(found[1]) if found else None


def _code(text: str | None) -> str | None:
    return (text or "").strip().upper() or None


def _day(text: str | None, period: str) -> date:
    return iso_date(text) or first_day(period)

"""Status, labels, tails and causes: BTS's conventions turned into plain values and nulls."""

from collections.abc import Collection
from functools import reduce
from operator import add

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from flight_contracts.contract import CAUSES, FIRST_PERIOD_WITH_CAUSES, LATE_MINUTES


def cause_minutes() -> Column:
    return reduce(add, (F.coalesce(cause.name, F.lit(0)) for cause in CAUSES))


def clean(rows: DataFrame, present: Collection[str], period: str) -> DataFrame:
    rows = rows.withColumns(_status(present))
    flew = ~F.coalesce("cancelled", F.lit(False))
    return rows.withColumns(
        {
            "dep_del15": F.when(flew, (F.col("dep_delay") >= LATE_MINUTES).cast("integer")),
            "arr_del15": F.when(flew, (F.col("arr_delay") >= LATE_MINUTES).cast("integer")),
            "tail_number": _tail(),
            "cancellation_code": F.upper("cancellation_code"),
            **_causes(present, period),
        }
    )


def _status(present: Collection[str]) -> dict[str, Column]:
    """Without flags: never departed is cancelled; departed with no arrival delay is diverted."""
    departed = F.coalesce("dep_hhmm", "dep_delay").isNotNull()
    unknown = F.lit(None).cast("boolean")
    knows_departure = "DepTime" in present or "DepDelay" in present
    cancelled = F.coalesce("cancelled", ~departed if knows_departure else unknown)
    no_arrival = F.col("arr_delay").isNull() if "ArrDelay" in present else unknown
    diverted = F.coalesce("diverted", ~cancelled & no_arrival)
    return {
        "cancelled": cancelled,
        "diverted": diverted,
        "status_inferred": (F.col("cancelled").isNull() & cancelled.isNotNull())
        | (F.col("diverted").isNull() & diverted.isNotNull()),
    }


def _tail() -> Column:
    """In 2001 and 2002, short tails are padded with @ and others hold stray bytes."""
    tail = F.regexp_replace(F.upper("tail_number"), "@+$", "")
    known = tail.rlike("^[A-Z0-9][A-Z0-9-]*$") & ~tail.rlike("^(UNKNOWN?|0+)$")
    return F.when(known, tail)


def _causes(present: Collection[str], period: str) -> dict[str, Column]:
    """Some copies write zeros for flights that BTS gave no causes. Those become nulls."""
    if period < FIRST_PERIOD_WITH_CAUSES:
        has_causes = F.lit(False)
    else:
        has_causes = F.col("arr_delay") >= LATE_MINUTES if "ArrDelay" in present else F.lit(True)
    keep = has_causes | (cause_minutes() != 0)
    return {cause.name: F.when(keep, F.col(cause.name)) for cause in CAUSES}

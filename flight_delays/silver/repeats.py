"""Finds rows that share a business key, and keeps one of each by a fixed rule."""

from functools import reduce
from operator import and_

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from flight_contracts.contract import BUSINESS_KEY, FLIGHT_COLUMNS


def repeated_keys(flights: DataFrame) -> DataFrame:
    """Each key that occurs more than once, with its `count`. Nulls group together."""
    return flights.groupBy(*BUSINESS_KEY).count().where(F.col("count") > 1)


def split_repeats(flights: DataFrame, keys: DataFrame) -> tuple[DataFrame, DataFrame]:
    """The rows to keep, and the other rows of the repeated keys.

    Kept first is the row that flew, then one that reached its destination, then one that names
    its aircraft. The remaining columns settle ties, so the order of the file never does.
    """
    columns = flights.columns
    keys = keys.select("count", *(F.col(name).alias(f"repeated_{name}") for name in BUSINESS_KEY))
    same = reduce(and_, (F.col(n).eqNullSafe(F.col(f"repeated_{n}")) for n in BUSINESS_KEY))
    rest = [c.name for c in FLIGHT_COLUMNS if c.name not in ("period", *BUSINESS_KEY)]
    order = Window.partitionBy(*BUSINESS_KEY).orderBy(
        *(
            F.asc_nulls_last(name)
            for name in dict.fromkeys(["cancelled", "diverted", "tail_number", *rest])
        )
    )
    marked = keys.join(flights, same, "right")
    is_repeat = F.col("count").isNotNull()
    # A window over the whole month would cost seconds, so it sees only the repeated rows.
    ranked = marked.where(is_repeat).withColumn("rank", F.row_number().over(order))
    single, first, others = (
        rows.select(*columns)
        for rows in (marked.where(~is_repeat), ranked.where("rank = 1"), ranked.where("rank > 1"))
    )
    return single.unionByName(first), others

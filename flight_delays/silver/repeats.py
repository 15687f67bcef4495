"""Finds rows that share a business key, and keeps one of each by a fixed rule."""

from collections.abc import Sequence
from functools import reduce
from operator import and_, or_

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from flight_contracts.contract import BUSINESS_KEY, FLIGHT_COLUMNS

IN_ANOTHER_FILE = "in_another_file"
_OUTCOME = ("cancelled", "diverted", "dep_delay", "arr_delay")


def repeated_keys(flights: DataFrame) -> DataFrame:
    """Each key that occurs more than once, with its `count`. Nulls group together."""
    return flights.groupBy(*BUSINESS_KEY).count().where(F.col("count") > 1)


def join_on_key(keys: DataFrame, flights: DataFrame, how: str) -> DataFrame:
    """Nulls in the key match each other. The left side's key columns are renamed out of the way."""
    keys = keys.withColumnsRenamed({name: f"left_{name}" for name in BUSINESS_KEY})
    same = reduce(and_, (F.col(f"left_{name}").eqNullSafe(F.col(name)) for name in BUSINESS_KEY))
    return keys.join(flights, same, how)


def split_repeats(
    flights: DataFrame, keys: DataFrame, files: Sequence[str]
) -> tuple[DataFrame, DataFrame]:
    """The rows to keep, and the other rows of the repeated keys, with their reason.

    Between files, the last in `files` is believed. Within one, the row that flew is kept, then
    one that reached its destination, then one that names its aircraft. The remaining columns
    settle ties, so the order of the rows never does.
    """
    columns = flights.columns
    marked = join_on_key(F.broadcast(keys), flights, "right")
    is_repeat = F.col("count").isNotNull()

    file = F.col("_source_sha256")
    place = F.coalesce(*(F.when(file == sha256, -n) for n, sha256 in enumerate(files)))
    rest = [c.name for c in FLIGHT_COLUMNS if c.name not in ("period", *BUSINESS_KEY)]
    ties = dict.fromkeys(["cancelled", "diverted", "tail_number", *rest])
    order = Window.partitionBy(*BUSINESS_KEY).orderBy("place", *map(F.asc_nulls_last, ties))
    elsewhere = file != F.first(file).over(order)
    differs = reduce(or_, (F.col(name) != F.first(name).over(order) for name in _OUTCOME))
    # A window over the whole month would cost seconds, so it sees only the repeated rows.
    ranked = marked.where(is_repeat).withColumn("place", place)
    ranked = ranked.withColumns(
        {
            "rank": F.row_number().over(order),
            "reason": F.when(elsewhere, IN_ANOTHER_FILE).otherwise("repeated_key"),
            "detail": F.when(elsewhere & differs, "with another outcome"),
        }
    )
    single, first, others = (
        rows.select(*columns)
        for rows in (marked.where(~is_repeat), ranked.where("rank = 1"), ranked.where("rank > 1"))
    )
    return single.unionByName(first), others

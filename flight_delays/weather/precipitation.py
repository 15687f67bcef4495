"""Turns a station's running hourly total into what fell between its reports."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from flight_delays.silver.instants import HOUR, MINUTE
from flight_delays.weather.values import thousandths


def add_precipitation(reports: DataFrame, counts: Column) -> DataFrame:
    """Adds `precip_mm` to the reports for which `counts` holds. `observed` is in seconds.

    The total starts again after the routine report, whose minute differs between stations and
    is not stated. It is taken as the station's usual minute or, of several, the last in the hour.
    """
    total, minute = F.col("total"), F.col("minute")
    station = Window.partitionBy("airport_id")
    rows = reports.withColumns(
        {"total": F.when(counts, F.col("precip_hour_mm")), "minute": F.col("observed") % HOUR}
    )
    rows = rows.withColumn("seen", F.count(total).over(Window.partitionBy("airport_id", minute)))
    rows = rows.withColumn("most_seen", F.max("seen").over(station))
    usual = F.col("seen") * 2 > F.col("most_seen")
    rows = rows.withColumn("reset", F.max(F.when(usual, minute)).over(station))
    rows = rows.withColumn("hour", F.floor((F.col("observed") - F.col("reset") - MINUTE) / HOUR))

    hour = Window.partitionBy("airport_id", "hour").orderBy("observed")
    earlier = F.max(total).over(hour.rowsBetween(Window.unboundedPreceding, -1))
    rows = rows.withColumn("earlier", F.coalesce(earlier, F.lit(0.0)))
    fallen = F.greatest(total - F.col("earlier"), F.lit(0.0))
    return rows.withColumn("precip_mm", F.when(total.isNotNull(), thousandths(fallen)))

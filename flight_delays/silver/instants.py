"""True UTC instants from local clocks.

Only the scheduled departure is a clock attached to the flight date. Every other instant is an
earlier one plus a duration, so a delay across midnight or a change of clocks cannot misplace it.
Instants are seconds since 1970 until the last step; "wall" times are the same in local time.
"""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

MINUTE, HOUR, DAY = 60, 3600, 86400

_LAST_PERIOD_WITH_BLANK_SCHEDULES = "1999-12"


def seconds_of_day(hhmm: Column) -> Column:
    minutes = hhmm % 100
    return ((hhmm - minutes) * (HOUR // 100) + minutes * MINUTE).cast("long")


def as_hhmm(seconds: Column) -> Column:
    """The clock that a wall time shows, from 0001 to 2400 as BTS writes it."""
    minutes = F.pmod(seconds / MINUTE - 1, F.lit(DAY // MINUTE)).cast("integer") + 1
    return (F.floor(minutes / 60) * 100 + minutes % 60).cast("integer")


def midnight() -> Column:
    return F.unix_date("flight_date").cast("long") * DAY


def to_instant(wall: Column, zone: str) -> Column:
    """A clock that occurs twice is the earlier instant; one that is skipped moves forward."""
    return F.unix_seconds(F.to_utc_timestamp(F.timestamp_seconds(wall), F.col(zone)))


def to_wall(instant: Column, zone: str) -> Column:
    return F.unix_seconds(F.from_utc_timestamp(F.timestamp_seconds(instant), F.col(zone)))


def _plus(instant: str, minutes: str) -> Column:
    return F.col(instant) + F.col(minutes) * MINUTE


def add_instants(rows: DataFrame, period: str) -> DataFrame:
    rows = _recover_schedule(rows, period)
    sched_dep = midnight() + seconds_of_day(F.col("sched_dep_hhmm"))
    rows = rows.withColumn("sched_dep", to_instant(sched_dep, "origin_time_zone"))
    rows = rows.withColumn("dep", _plus("sched_dep", "dep_delay"))
    rows = _add_scheduled_arrival(rows)
    flown = _plus("dep", "elapsed_minutes")
    rows = rows.withColumns(
        {
            "arr": F.coalesce(flown, _plus("sched_arr", "arr_delay")),
            "arrival_inferred": (
                F.col("sched_elapsed_minutes").isNull() & F.col("sched_arr").isNotNull()
            )
            | (flown.isNull() & _plus("sched_arr", "arr_delay").isNotNull()),
        }
    )
    instants = {
        "sched_dep_utc": F.col("sched_dep"),
        "dep_utc": F.col("dep"),
        "wheels_off_utc": _plus("dep", "taxi_out_minutes"),
        "wheels_on_utc": F.col("arr") - F.col("taxi_in_minutes") * MINUTE,
        "sched_arr_utc": F.col("sched_arr"),
        "arr_utc": F.col("arr"),
    }
    return rows.withColumns({name: F.timestamp_seconds(at) for name, at in instants.items()})


def _recover_schedule(rows: DataFrame, period: str) -> DataFrame:
    """Where the source gives no schedule, takes it as actual clock − delay."""
    unknown = F.col("sched_dep_hhmm").isNull()
    if period <= _LAST_PERIOD_WITH_BLANK_SCHEDULES:
        unknown |= (F.col("sched_dep_hhmm") == 0) & F.col("sched_arr_hhmm").eqNullSafe(0)

    def recovered(side: str) -> Column:
        planned = seconds_of_day(F.col(f"{side}_hhmm")) - F.col(f"{side}_delay") * MINUTE
        given = F.col(f"sched_{side}_hhmm")
        blank = F.col("schedule_unknown") & (F.coalesce(given, F.lit(0)) == 0)
        return F.when(blank, as_hhmm(planned)).otherwise(given)

    return rows.withColumn("schedule_unknown", unknown).withColumns(
        {f"sched_{side}_hhmm": recovered(side) for side in ("dep", "arr")}
    )


def _add_scheduled_arrival(rows: DataFrame) -> DataFrame:
    """Without an elapsed time, takes the first occurrence of the clock after departure."""
    zone, departure = "dest_time_zone", F.col("sched_dep")
    # Null for nearly every row of a full file, which keeps the zone arithmetic cheap.
    clock = F.when(
        F.col("sched_elapsed_minutes").isNull(), seconds_of_day(F.col("sched_arr_hhmm")) % DAY
    )
    rows = rows.withColumn("clock", clock)
    leaving = to_wall(F.when(F.col("clock").isNotNull(), departure), zone)
    rows = rows.withColumn("leaving", leaving)
    today = F.col("leaving") - F.pmod("leaving", F.lit(DAY)) + F.col("clock")
    rows = rows.withColumn("today", today).withColumn("first", to_instant(F.col("today"), zone))
    # On the night that clocks go back, the same clock comes again an hour later.
    again = F.col("first") + HOUR
    inferred = (
        F.when(F.col("first") > departure, F.col("first"))
        .when((again > departure) & (to_wall(again, zone) == F.col("today")), again)
        .otherwise(to_instant(F.col("today") + DAY, zone))
    )
    return rows.withColumn(
        "sched_arr", F.coalesce(_plus("sched_dep", "sched_elapsed_minutes"), inferred)
    )

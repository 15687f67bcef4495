"""The usual design: Apache Spark and Delta from archive to star schema, with the same checks.

python -m benchmarks.peers.usual_spark OUT ARCHIVE...

It is written as a careful team would: one session, all months in one pass, a typed schema with no
inference, broadcast lookups, few shuffle partitions, a MERGE that prunes by month, and all row
checks in one aggregation. It has no orchestrator, keeps no samples, reads one layout only, and
has no guard against a reload that loses flights.
"""

import shutil
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path

from delta import DeltaTable, configure_spark_with_delta_pip
from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from flight_contracts.contract import (
    BUSINESS_KEY,
    CAUSES,
    FIRST_PERIOD_WITH_CAUSES,
    FLIGHT_COLUMNS,
    SOURCE_COLUMNS,
)
from flight_contracts.tables import FACT_FLIGHT

REFERENCE = Path(__file__).parents[2] / "flight_delays" / "reference"
_MIN_AGREEMENT, _MAX_SET_ASIDE = 0.99, 0.01
_BLOCKING = ("arrival_clock", "arrival_delay", "causes_sum", "late_attributed")
_COVERED = ("flight_date", "origin_airport_id", "carrier_dot_id")
_REPORTED = [c for c in FLIGHT_COLUMNS if c.source in SOURCE_COLUMNS]
_CAUSES = [cause.name for cause in CAUSES]


def start_spark() -> SparkSession:
    builder = SparkSession.builder.master("local[*]").config(
        map={
            "spark.driver.memory": "6g",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.shuffle.partitions": "8",
            "spark.databricks.delta.snapshotPartitions": "2",
            "spark.databricks.delta.merge.materializeSource": "none",
            "spark.databricks.delta.merge.repartitionBeforeWrite.enabled": "false",
            "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
            "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        }
    )
    return configure_spark_with_delta_pip(builder).getOrCreate()


def require(holds: bool, check: str) -> None:
    if not holds:
        sys.exit(f"The check {check} failed.")


def unzip(archives: Sequence[Path], folder: Path) -> int:
    """Returns the rows in the files. Reading a member verifies its CRC."""
    rows = 0
    for archive in archives:
        with zipfile.ZipFile(archive) as zipped:
            name = next(name for name in zipped.namelist() if name.endswith(".csv"))
            text = Path(zipped.extract(name, folder)).read_bytes()
        header = text[: text.index(b"\n")].decode().replace('"', "").split(",")
        require(header[:-1] == list(SOURCE_COLUMNS), "schema")
        rows += text.count(b"\n") - 1
    return rows


def read_csv(spark: SparkSession, folder: Path) -> DataFrame:
    types = {c.source: "double" for c in _REPORTED if c.type != "string"}
    types["FlightDate"] = "date"
    schema = ", ".join(f"{name} {types.get(name, 'string')}" for name in [*SOURCE_COLUMNS, "_end"])
    rows = spark.read.csv(str(folder), schema, header=True, escape='"', mode="FAILFAST")
    return rows.drop("_end").withColumn("period", F.date_format("FlightDate", "yyyy-MM"))


def minutes_of_day(hhmm: str) -> Column:
    return F.floor(F.col(hhmm) / 100) * 60 + F.col(hhmm) % 100


def after(instant: str, minutes: Column) -> Column:
    return F.timestamp_seconds(F.unix_seconds(instant) + minutes * 60)


def to_silver(bronze: DataFrame, airports: DataFrame) -> DataFrame:
    col = F.col
    rows = bronze.select(
        "period",
        col("FlightDate").alias("flight_date"),
        col("Reporting_Airline").alias("carrier_code"),
        *(col(str(c.source)).cast(c.type).alias(c.name) for c in _REPORTED),
    )
    for side in ("origin", "dest"):
        zones = airports.select("airport_id", "time_zone")
        names = f"{side}_airport_id", f"{side}_time_zone"
        rows = rows.join(F.broadcast(zones.toDF(*names)), names[0], "left")
    wall = F.unix_date("flight_date").cast("long") * 86400 + minutes_of_day("sched_dep_hhmm") * 60
    unknown = (col("sched_dep_hhmm") == 0) & (col("sched_arr_hhmm") == 0)
    departure = F.to_utc_timestamp(F.timestamp_seconds(wall), col("origin_time_zone"))
    arrival = col("dep_delay") + col("elapsed_minutes")
    return rows.withColumn("sched_dep_utc", F.when(~unknown, departure)).withColumns(
        {
            "schedule_unknown": unknown,
            "tail_number": F.nullif("tail_number", F.lit("UNKNOW")),
            "dep_del15": F.when(~col("cancelled"), (col("dep_delay") >= 15).cast("int")),
            "arr_del15": F.when(~col("cancelled"), (col("arr_delay") >= 15).cast("int")),
            "sched_arr_utc": after("sched_dep_utc", col("sched_elapsed_minutes")),
            "dep_utc": after("sched_dep_utc", col("dep_delay")),
            "wheels_off_utc": after("sched_dep_utc", col("dep_delay") + col("taxi_out_minutes")),
            "wheels_on_utc": after("sched_dep_utc", arrival - col("taxi_in_minutes")),
            "arr_utc": after("sched_dep_utc", arrival),
        }
    )


def check_rows(silver: DataFrame) -> int:
    """Returns the rows. What only warns is printed."""
    col = F.col
    wall = F.unix_seconds(F.from_utc_timestamp("arr_utc", col("dest_time_zone")))
    causes = F.expr(" + ".join(f"coalesce({name}, 0)" for name in _CAUSES))
    has_causes = col("period") >= FIRST_PERIOD_WITH_CAUSES
    checks = {
        "arrival_clock": (wall - minutes_of_day("arr_hhmm") * 60) % 86400 == 0,
        "arrival_delay": after("sched_arr_utc", col("arr_delay")) == col("arr_utc"),
        "arrival_date": (wall / 86400 - F.unix_date("flight_date")).between(0, 2),
        "causes_sum": F.when(causes != 0, causes == col("arr_delay")),
        "late_attributed": F.when(has_causes & (col("arr_del15") == 1), causes != 0),
        "zones_known": col("origin_time_zone").isNotNull() & col("dest_time_zone").isNotNull(),
        "codes_known": col("cancellation_code").isin(*"ABCD"),
        "schedule_known": ~col("schedule_unknown"),
        "times_plausible": (col("elapsed_minutes") > 0) & (col("dep_delay") >= -180),
    }
    months = silver.groupBy("period").agg(
        F.count("*").alias("rows"),
        *(F.size(F.collect_set(name)).alias(name) for name in _COVERED),
        *(F.avg(holds.cast("int")).alias(name) for name, holds in checks.items()),
    )
    found = months.collect()
    print(*found, sep="\n")
    for month in found:
        for name in _BLOCKING:
            require(month[name] is None or month[name] >= _MIN_AGREEMENT, name)
    return sum(month["rows"] for month in found)


class Lake:
    def __init__(self, spark: SparkSession, root: Path, periods: Sequence[str]) -> None:
        self.spark, self.root, self.months = spark, root, f"period in ({str(list(periods))[1:-1]})"

    def read(self, table: str) -> DataFrame:
        rows = self.spark.read.load(str(self.root / table), "delta")
        return rows.where(self.months) if "period" in rows.columns else rows

    def replace_months(self, table: str, rows: DataFrame) -> DataFrame:
        path = str(self.root / table)
        rows.write.save(path, "delta", "overwrite", "period", replaceWhere=self.months)
        return self.read(table)

    def merge(self, table: str, rows: DataFrame, key: Sequence[str]) -> DataFrame:
        path, monthly = str(self.root / table), "period" in rows.columns
        if not DeltaTable.isDeltaTable(self.spark, path):
            rows.limit(0).write.save(path, "delta", partitionBy="period" if monthly else None)
        same = [f"old.{name} <=> new.{name}" for name in key] + [f"old.{self.months}"] * monthly
        target = DeltaTable.forPath(self.spark, path).alias("old")
        merge = target.merge(rows.alias("new"), " and ".join(same))
        merge.whenMatchedUpdateAll().whenNotMatchedInsertAll().execute()
        return self.read(table)


def require_unique(rows: DataFrame, key: Sequence[str], check: str) -> None:
    require(rows.groupBy(*key).count().where("count > 1").isEmpty(), check)


def build_silver(lake: Lake, bronze: DataFrame, airports: DataFrame, rows: int) -> DataFrame:
    order = Window.partitionBy(*BUSINESS_KEY).orderBy("cancelled", "diverted", "tail_number")
    ranked = to_silver(bronze, airports).withColumn("rank", F.row_number().over(order))
    ranked = ranked.localCheckpoint()
    silver = lake.merge("silver_flights", ranked.where("rank = 1").drop("rank"), BUSINESS_KEY)
    set_aside = lake.replace_months("silver_rejects", ranked.where("rank > 1")).count()
    require(check_rows(silver) + set_aside == rows, "rows_accounted")
    require(set_aside <= rows * _MAX_SET_ASIDE, "rows_set_aside")
    require_unique(silver, BUSINESS_KEY, "key_unique")
    return silver


def build_gold(lake: Lake, silver: DataFrame, airports: DataFrame, carriers: DataFrame) -> None:
    ends = silver.select(F.explode(F.array("origin_airport_id", "dest_airport_id"))).distinct()
    days = silver.select("flight_date").distinct()
    parts = {name: getattr(F, name)("flight_date") for name in ("year", "month", "day", "weekday")}
    members = {
        "dim_airport": ends.toDF("airport_id").join(airports, "airport_id", "left"),
        "dim_carrier": silver.select("carrier_dot_id").distinct().join(carriers, "carrier_dot_id"),
        "dim_date": days.withColumns(parts),
    }
    dims = {name: lake.merge(name, rows, rows.columns[:1]) for name, rows in members.items()}

    kept = [name for name in FACT_FLIGHT.names if name in silver.columns]
    flights = lake.replace_months("fact_flight", silver.select(*kept))
    causes = silver.unpivot(["period", *BUSINESS_KEY], list(_CAUSES), "cause", "delay_minutes")
    causes = lake.replace_months("fact_delay_attribution", causes.where("delay_minutes != 0"))
    routes = flights.groupBy("period", "carrier_dot_id", "origin_airport_id", "dest_airport_id")
    lake.replace_months(
        "mart_route_month",
        routes.agg(F.count("*").alias("flights"), F.sum("dep_del15").alias("late")),
    )

    require(flights.count() == silver.count(), "row_counts_equal")
    require_unique(flights, BUSINESS_KEY, "grain_unique")
    require_unique(causes, [*BUSINESS_KEY, "cause"], "grain_unique")
    require(causes.join(flights, list(BUSINESS_KEY), "left_anti").isEmpty(), "no_orphans")
    for column, dimension in {
        "flight_date": "dim_date",
        "carrier_dot_id": "dim_carrier",
        "origin_airport_id": "dim_airport",
        "dest_airport_id": "dim_airport",
    }.items():
        known = dims[dimension].select(F.col(dims[dimension].columns[0]).alias(column))
        flights = flights.join(
            F.broadcast(known.withColumn(f"has_{column}", F.lit(1))), column, "left"
        )
    has = [F.col(name).isNull() for name in flights.columns if name.startswith("has_")]
    require(flights.where(F.greatest(*has)).isEmpty(), "no_orphans")


def load(out: Path, archives: Sequence[Path]) -> None:
    spark = start_spark()
    named = (archive.stem.split("_")[-2:] for archive in archives)
    lake = Lake(spark, out, [f"{year}-{month:0>2}" for year, month in named])
    airports, carriers = (
        spark.read.csv(str(REFERENCE / f"{name}.csv"), header=True).withColumn(
            key, F.col(key).cast("int")
        )
        for name, key in (("airports", "airport_id"), ("carriers", "carrier_dot_id"))
    )
    rows = unzip(archives, out / "csv")
    # replaceWhere refuses a row of another month.
    bronze = lake.replace_months("bronze_flights", read_csv(spark, out / "csv"))
    shutil.rmtree(out / "csv")
    require(bronze.count() == rows, "rows_match_file")
    build_gold(lake, build_silver(lake, bronze, airports, rows), airports, carriers)


if __name__ == "__main__":
    load(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])

"""The first query: every position once, in a Delta table by UTC date and hour."""

from dataclasses import fields

from delta import DeltaTable
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from flight_delays.live.messages import Position
from flight_delays.live.stream.decode import TIMES
from flight_delays.live.stream.source import as_position, has_fix, well_formed

TABLE = "live_positions"
_KEY = ("icao24", "time_position")
_PARTITIONS = ("date", "hour")

# A batch comes every five minutes, so these are hourly and daily.
_COMPACT_EVERY, _VACUUM_EVERY = 12, 288
_PROPERTIES = {
    "delta.logRetentionDuration": "interval 2 days",
    "delta.deletedFileRetentionDuration": "interval 2 days",
}


def positions(records: DataFrame) -> DataFrame:
    times = {f.name: F.timestamp_seconds(f.name) for f in fields(Position) if f.name in TIMES}
    return (
        well_formed(records)
        .select(as_position("json").alias("position"))
        .where(has_fix(F.col("position")))
        .select("position.*")
        .withColumns(times)
        .withColumns({"date": F.to_date("time_position"), "hour": F.hour("time_position")})
    )


def write_archive(location: str, batch: DataFrame, number: int) -> None:
    """Merges against the table, not against a watermark: a position can be repeated for hours."""
    builder = DeltaTable.createIfNotExists(batch.sparkSession).location(location)
    for name, value in _PROPERTIES.items():
        builder = builder.property(name, value)
    table = builder.addColumns(batch.schema).partitionedBy(*_PARTITIONS).execute()
    first = F.min_by(F.struct(*batch.columns), "polled_at").alias("first")
    new = batch.groupBy(*_KEY).agg(first).select("first.*").persist()
    try:
        if touched := new.select(*_PARTITIONS).distinct().collect():
            # Spelt out, so that only these hours' files are read however long the archive is.
            dates, hours = zip(*touched, strict=True)
            near = F.col("old.date").isin(*set(dates)) & F.col("old.hour").isin(*set(hours))
            same = F.expr(" and ".join(f"old.{name} = new.{name}" for name in _KEY))
            merge = table.alias("old").merge(new.alias("new"), near & same)
            merge.whenNotMatchedInsertAll().execute()
    finally:
        new.unpersist()
    if number % _COMPACT_EVERY == 1:
        table.optimize().executeCompaction()
    if number % _VACUUM_EVERY == 1:
        table.vacuum()

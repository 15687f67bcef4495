"""The second query: each aircraft's latest position, and the polls and the weather as they are."""

import json

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from flight_delays.live.database import open_database
from flight_delays.live.messages import TOPICS, Position
from flight_delays.live.stream.sinks import forget_gone_aircraft, upsert
from flight_delays.live.stream.source import KINDS, as_position, has_fix


def write_latest(batch: DataFrame, _number: int) -> None:
    """Only one position for each aircraft comes to the driver. The other topics are small."""
    position, is_position = F.col("position"), F.col("topic") == TOPICS[Position]
    newest = F.max_by("json", F.struct(position["time_position"], -position["polled_at"]))
    rows = (
        batch.withColumn("position", as_position("json"))
        .where(~is_position | has_fix(position))
        .groupBy("topic", F.when(is_position, position["icao24"]).otherwise(F.col("json")))
        .agg(newest.alias("json"), F.max("offset").alias("offset"))
        .select("offset", "topic", "json")
        .collect()
    )
    with open_database() as db, db.transaction():
        for topic, kind in KINDS.items():
            upsert(db, [kind(**json.loads(row.json)) for row in sorted(rows) if row.topic == topic])
        forget_gone_aircraft(db)

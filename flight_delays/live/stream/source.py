"""Kafka's topics as streaming DataFrames."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import get_args

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.functions import ArrowUDFType, arrow_udf

from flight_delays.live.messages import TOPICS, Position
from flight_delays.live.stream.decode import clean_json

KINDS = {topic: kind for kind, topic in TOPICS.items()}
COUNTS = "counts"
"""The name under which a query observes its own batch, for `stream_batches`."""

_SPARK_TYPES: dict[object, str] = {str: "string", int: "long", float: "double", bool: "boolean"}


def read_topics(
    spark: SparkSession, address: str, kinds: Iterable[type], limits: Mapping[str, str]
) -> DataFrame:
    records = spark.readStream.load(
        format="kafka",
        subscribe=",".join(TOPICS[kind] for kind in kinds),
        startingOffsets="earliest",
        # Failing would bring nothing back, and fail again at each start. batches.py counts them.
        failOnDataLoss=False,
        **{"kafka.bootstrap.servers": address, "kafka.enable.metrics.push": "false", **limits},
    )
    sent_at = F.unix_seconds("timestamp").alias("sent_at")
    return records.select("topic", "partition", "offset", "value", sent_at)


def _clean(topics: pa.Array, values: pa.Array, sent_at: pa.Array) -> pa.Array:
    rows = zip(topics.to_pylist(), values.to_pylist(), sent_at.to_pylist(), strict=True)
    return pa.array([clean_json(KINDS[topic], value, at) for topic, value, at in rows], pa.string())


def well_formed(records: DataFrame) -> DataFrame:
    """Each message's `topic`, `offset` and `json`. The malformed are counted and left out."""
    clean = arrow_udf(_clean, "string", ArrowUDFType.SCALAR)("topic", "value", "sent_at")
    return (
        records.select("topic", "offset", clean.alias("json"))
        .observe(COUNTS, F.count_if(F.isnull("json")).alias("malformed"))
        .where(F.isnotnull("json"))
    )


def as_position(json: str) -> Column:
    types = {f.name: (get_args(f.type) or [f.type])[0] for f in fields(Position)}
    return F.from_json(json, ", ".join(f"{name} {_SPARK_TYPES[types[name]]}" for name in types))


def has_fix(position: Column) -> Column:
    """An aircraft can be listed, or missed, without saying where it is."""
    return F.isnotnull(position["time_position"] + position["longitude"] + position["latitude"])

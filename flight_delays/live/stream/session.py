"""The stream's Spark session."""

from contextlib import AbstractContextManager
from importlib.metadata import version

from pyspark.sql import SparkSession

from flight_delays.engines.session import open_session
from flight_delays.home import Home
from flight_delays.settings import load_settings

STREAM_CONFIG = {
    "spark.app.name": "flight-delays live",
    # Each kept batch is another copy of the state on disk, and a restart needs only the last.
    "spark.sql.streaming.minBatchesToRetain": "10",
    # The default is 10,000 tasks for each vacuum.
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": "4",
    "spark.sql.streaming.stopTimeout": "20s",
}


def kafka_package() -> str:
    return f"org.apache.spark:spark-sql-kafka-0-10_2.13:{version('pyspark')}"


def _connect(config: dict[str, str]) -> SparkSession:
    return SparkSession.builder.config(map=dict(config)).getOrCreate()


def open_stream_session(home: Home) -> AbstractContextManager[SparkSession]:
    """Always on this machine: a cluster would need this package, and the home's checkpoints."""
    settings = load_settings(home).model_copy(update={"spark_url": None, "spark_conf": {}})
    # Creating a table makes this folder, which would otherwise be in the working directory.
    config = STREAM_CONFIG | {"spark.sql.warehouse.dir": str(home.live / "warehouse")}
    return open_session(_connect, settings, home, [kafka_package()], config)

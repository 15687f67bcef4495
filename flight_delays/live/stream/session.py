"""The stream's Spark session."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

from pyspark.errors import PySparkRuntimeError
from pyspark.sql import SparkSession

from flight_delays.engines.apache import _CONFIG, MIN_JAVA, _jar_config, require_java
from flight_delays.errors import UserError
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


@contextmanager
def open_session(home: Home) -> Iterator[SparkSession]:
    try:
        require_java()
    except UserError:
        raise UserError(
            f"`live stream` needs Java {MIN_JAVA} or newer. Install it, and set JAVA_HOME."
        ) from None
    jars = load_settings(home).spark_jars
    config = _CONFIG | STREAM_CONFIG | _jar_config(jars)
    # Creating a table makes this folder, which would otherwise be in the working directory.
    config["spark.sql.warehouse.dir"] = str(home.root / "live" / "warehouse")
    if not jars:
        config["spark.jars.packages"] += f",{kafka_package()}"
    elif "spark-sql-kafka" not in config["spark.jars"]:
        raise UserError(f"Put {kafka_package()} and its dependencies in {jars} (spark_jars).")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    try:
        spark = SparkSession.builder.config(map=dict(config)).getOrCreate()
    except PySparkRuntimeError as error:
        raise UserError(
            f"Apache Spark did not start ({error.getCondition()}). At its first start it fetches "
            "Delta's and Kafka's JARs from Maven Central. Without that access, put them in a "
            "folder and name it as spark_jars in config.toml."
        ) from None
    try:
        yield spark
    finally:
        spark.stop()

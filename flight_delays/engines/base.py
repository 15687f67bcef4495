"""What bronze and silver need from an engine, beyond the DataFrame API."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from flight_contracts.types import Column
from flight_delays.lake.staging import COMPRESSION, Staged, arrow_schema
from flight_delays.lake.writer import LakeWriter
from flight_delays.storage.files import Place

Connect = Callable[[dict[str, str]], SparkSession]
"""Makes a session from Spark settings."""

COMMON_CONFIG = {
    "spark.sql.session.timeZone": "UTC",
    # Otherwise PySpark walks the Python stack for every column expression that is built.
    "spark.python.sql.dataFrameDebugging.enabled": "false",
}


class Engine(ABC):
    def __init__(self, spark: SparkSession) -> None:
        self.spark = spark

    @abstractmethod
    def staging(self, lake: LakeWriter) -> Place:
        """Where it writes."""

    @abstractmethod
    def source(self, file: Place) -> str:
        """A path to read, spelt so that the engine takes no character of it for a pattern."""

    @abstractmethod
    def target(self, folder: Place) -> str:
        """A path to write."""

    @abstractmethod
    def commit(self, folder: Place, parts: Sequence[Staged]) -> None:
        """Replaces the parts' months in the Delta table."""

    def read(self, files: Iterable[Place]) -> DataFrame:
        return self.spark.read.parquet(*map(self.source, files))

    def write(self, rows: DataFrame, folder: Place) -> None:
        rows.write.option("compression", COMPRESSION).parquet(self.target(folder), "append")

    def lookup(self, rows: Sequence[Mapping[str, object]], columns: Iterable[Column]) -> DataFrame:
        """A small table made on the driver, to join to."""
        return self.spark.createDataFrame(pa.Table.from_pylist(rows, arrow_schema(columns)))

"""What bronze and silver need from an engine, beyond the DataFrame API."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from flight_contracts.types import Column
from flight_delays.lake.staging import COMPRESSION, Staged, arrow_schema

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
    def source(self, path: Path) -> str:
        """A path to read, spelt so that the engine takes no character of it for a pattern."""

    @abstractmethod
    def target(self, path: Path) -> str:
        """A path to write."""

    @abstractmethod
    def commit(self, folder: Path, parts: Sequence[Staged]) -> None:
        """Replaces the parts' months in the Delta table."""

    def read(self, files: Iterable[Path]) -> DataFrame:
        return self.spark.read.parquet(*map(self.source, files))

    def write(self, rows: DataFrame, folder: Path) -> None:
        rows.write.option("compression", COMPRESSION).parquet(self.target(folder))

    def lookup(self, rows: Sequence[Mapping[str, object]], columns: Iterable[Column]) -> DataFrame:
        """A small table made on the driver, to join to."""
        return self.spark.createDataFrame(pa.Table.from_pylist(rows, arrow_schema(columns)))

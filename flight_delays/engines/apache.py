"""Apache Spark on this machine, with delta-spark."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from importlib.metadata import version
from pathlib import Path

from pyspark.errors import PySparkRuntimeError
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from flight_delays.engines.base import COMMON_CONFIG, Connect, Engine
from flight_delays.errors import UserError
from flight_delays.lake.staging import COMPRESSION, Staged

MIN_JAVA = 17
_INSTEAD = "or use --engine embedded, which needs no Java"

_CONFIG = {
    **COMMON_CONFIG,
    "spark.app.name": "flight-delays",
    "spark.master": "local[*]",
    "spark.driver.memory": "2g",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "FATAL",
    # Silver's one wide projection would be a method too large for the JVM to compile, and
    # deriving its constraints would take the planner longer than running it.
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.constraintPropagation.enabled": "false",
    # With pruning, even FAILFAST pads a short row with nulls.
    "spark.sql.csv.parser.columnPruning.enabled": "false",
    "spark.sql.shuffle.partitions": "4",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.compression.codec": COMPRESSION,
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.databricks.delta.snapshotPartitions": "2",
}


class ApacheEngine(Engine):
    def source(self, path: Path) -> str:
        return re.sub(r"([\\*?\[\]{}])", r"\\\1", str(path))

    def target(self, path: Path) -> str:
        return str(path)

    def commit(self, folder: Path, parts: Sequence[Staged]) -> None:
        months = [
            self.read(part.files())
            .withColumn("period", F.lit(part.period))
            .select(*part.table.names)
            for part in parts
        ]
        periods = ", ".join(f"'{part.period}'" for part in parts)
        reduce(DataFrame.unionByName, months).write.save(
            self.target(folder), "delta", "overwrite", replaceWhere=f"period in ({periods})"
        )


def delta_package() -> str:
    spark = ".".join(version("pyspark").split(".")[:2])
    return f"io.delta:delta-spark_{spark}_2.13:{version('delta-spark')}"


def require_java() -> None:
    java_home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=Path(java_home, "bin") if java_home else None)
    said = subprocess.run([java, "-version"], capture_output=True, text=True).stderr if java else ""
    found = re.search(r'version "([0-9]+)', said)
    if not found or int(found[1]) < MIN_JAVA:
        place = f"JAVA_HOME ({java_home})" if java_home else "PATH"
        raise UserError(
            f"--engine spark needs Java {MIN_JAVA} or newer, and there is none in {place}. "
            f"Install one (such as openjdk-{MIN_JAVA}-jre-headless) and set JAVA_HOME, {_INSTEAD}."
        )


def _jar_config(jars: str | None) -> dict[str, str]:
    if not jars:
        return {"spark.jars.packages": delta_package()}
    files = sorted(Path(jars).glob("*.jar"))
    if not any("delta-spark" in file.name for file in files):
        raise UserError(
            f"spark_jars is {jars}, which has no delta-spark JAR. Put {delta_package()} and its "
            "dependencies there, or remove the setting to fetch them from Maven Central."
        )
    return {"spark.jars": ",".join(file.as_uri() for file in files)}


@contextmanager
def open_apache(connect: Connect, jars: str | None) -> Iterator[Engine]:
    require_java()
    config = _CONFIG | _jar_config(jars)
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    try:
        spark = connect(config)
    except PySparkRuntimeError as error:
        raise UserError(
            f"Apache Spark did not start ({error.getCondition()}). At its first start it fetches "
            f"{delta_package()} from Maven Central. Without that access, put the JARs in a folder "
            f"and name it as spark_jars in config.toml, {_INSTEAD}."
        ) from None
    try:
        yield ApacheEngine(spark)
    finally:
        spark.stop()

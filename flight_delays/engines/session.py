"""Starts a session of Apache Spark with Delta, wherever the settings say that it runs."""

import os
import re
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from flight_delays.engines.base import COMMON_CONFIG, Connect
from flight_delays.engines.hadoop import storage_config, storage_packages, storage_secrets
from flight_delays.errors import UserError, redact
from flight_delays.home import Home
from flight_delays.lake.staging import COMPRESSION
from flight_delays.settings import Settings

SPARK_ERRORS = (PySparkException, Py4JError)

MIN_JAVA = 17

# Other values would give other rows.
_REQUIRED = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.ansi.enabled": "true",
    # With pruning, even FAILFAST pads a short row with nulls.
    "spark.sql.csv.parser.columnPruning.enabled": "false",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.databricks.delta.stats.collect": "true",
}
_QUERIES = {
    # Silver's one wide projection would be a method too large for the JVM to compile, and
    # deriving its constraints would take the planner longer than running it.
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.constraintPropagation.enabled": "false",
    # What is shuffled is a month's keys and counts at most.
    "spark.sql.shuffle.partitions": "4",
    # A broadcast goes through the driver, so only what the code marks as small is sent so.
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.parquet.compression.codec": COMPRESSION,
    "spark.databricks.delta.snapshotPartitions": "2",
}
_DRIVER = {
    "spark.app.name": "flight-delays",
    "spark.driver.memory": "2g",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "FATAL",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}
_LOOPBACK = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
_LISTS = ("spark.jars", "spark.jars.packages", "spark.sql.extensions")
_DEFAULT_PORTS = {"spark": 7077, "sc": 15002}


def shown(url: str) -> str:
    """A Connect URL's parameters can hold a token."""
    return url.partition("/;")[0]


def cause(error: BaseException) -> str:
    """The JVM's innermost complaint, without its stack."""
    causes = re.findall(r"^(?:Caused by)?: (.+)", str(error), re.MULTILINE)
    return redact(causes[-1] if causes else str(error).strip().partition("\n")[0])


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
            f"Apache Spark needs Java {MIN_JAVA} or newer, and there is none in {place}. "
            f"Install one (such as openjdk-{MIN_JAVA}-jre-headless) and set JAVA_HOME."
        )


def _route_to(url: str) -> str:
    """This machine's address as the cluster sees it. Spark would try a dead one for minutes."""
    scheme, _, rest = shown(url).partition("://")
    for server in rest.rstrip("/").split(","):
        host, port = re.findall(r"^\[?(.*?)\]?(?::([0-9]{1,5}))?$", server)[0]
        address = host, int(port or _DEFAULT_PORTS[scheme])
        with suppress(OSError, OverflowError), socket.create_connection(address, 10) as line:
            return str(line.getsockname()[0])
    raise UserError(f"Nothing answers at {shown(url)}. Start it, or correct spark_url.")


def _jar_config(folder: str | None, packages: Sequence[str]) -> dict[str, str]:
    if not folder:
        return {"spark.jars.packages": ",".join(packages)}
    files = sorted(Path(folder).glob("*.jar"))
    for package in packages:
        name = package.split(":")[1].partition("_")[0]
        if not any(name in file.name for file in files):
            raise UserError(
                f"spark_jars is {folder}, which has no {name} JAR. Put {package} and its "
                "dependencies there, or remove the setting to fetch them from Maven Central."
            )
    return {"spark.jars": ",".join(file.as_uri() for file in files)}


def _driver_config(settings: Settings, home: Home, packages: Sequence[str]) -> dict[str, str]:
    require_java()
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    master = settings.spark_url or "local[*]"
    config = _DRIVER | {"spark.master": master} | storage_config(home.bucket)
    if master.startswith("spark://") and "spark.driver.host" not in settings.spark_conf:
        # Workers call the driver back, so it listens where they can: on loopback if they do.
        config |= dict.fromkeys(_LOOPBACK, _route_to(master))
    elif not settings.cluster:
        config |= _LOOPBACK
    return config | _jar_config(settings.spark_jars, packages)


def _with_users(config: Mapping[str, str], users: Mapping[str, str]) -> dict[str, str]:
    for name, value in _REQUIRED.items():
        if users.get(name, value).lower() != value.lower():
            raise UserError(f"{name} must stay {value}, or the tables would be wrong. Remove it.")
    if named := {"spark.master", "spark.remote"} & set(users):
        raise UserError(f"Give {named.pop()} as spark_url, or with --spark-url.")
    joined = {n: f"{config[n]},{users[n]}" for n in _LISTS if n in config and n in users}
    return {**config, **users, **joined, **_REQUIRED}


@contextmanager
def open_session(
    connect: Connect,
    settings: Settings,
    home: Home,
    packages: Sequence[str] = (),
    defaults: Mapping[str, str] | None = None,
) -> Iterator[SparkSession]:
    """A Connect server brings its own JARs and credentials, so it is sent neither."""
    url, config = settings.spark_url or "", COMMON_CONFIG | _QUERIES
    if is_connect := url.startswith("sc://"):
        _route_to(url)
        config["spark.remote"] = url
        advice = "Check its address and token."
    else:
        packages = [delta_package(), *storage_packages(home.bucket), *packages]
        config |= _driver_config(settings, home, packages)
        advice = (
            f"Check spark_url and spark_conf. At its first start it fetches {', '.join(packages)} "
            "from Maven Central. Without that access, put the JARs in a folder and name it as "
            "spark_jars in config.toml."
        )
    config = _with_users({**config, **(defaults or {})}, settings.spark_conf)
    try:
        spark = connect(config)
        # A session that was already there would keep its own values.
        for name, value in (
            _REQUIRED | ({} if is_connect else storage_secrets(home.bucket))
        ).items():
            spark.conf.set(name, value)
    except SPARK_ERRORS as error:
        raise UserError(f"Apache Spark did not start ({cause(error)}). {advice}") from None
    try:
        yield spark
    finally:
        with suppress(*SPARK_ERRORS, ConnectionError):
            spark.stop()

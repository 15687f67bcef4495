"""How Apache Spark names and reaches the lake's storage."""

import os
from importlib.resources import files
from pathlib import Path

from flight_delays.storage.bucket import Bucket
from flight_delays.storage.files import Place


def hadoop_path(place: Place) -> str:
    if isinstance(place, Path):
        # With no scheme, a cluster would look in its own default file system.
        return f"file:{place}"
    address = place.bucket.address
    root = f"s3a://{address.host}" if address.scheme == "s3" else f"abfss://{_abfs(place.bucket)}"
    return "/".join(filter(None, [root, address.folder, place.key]))


def _abfs(bucket: Bucket) -> str:
    host = bucket.address.host
    return host if "@" in host else f"{host}@{bucket.options['account_name']}.dfs.core.windows.net"


def storage_config(bucket: Bucket | None) -> dict[str, str]:
    """No credential is among these: Spark's settings are on its command line and in its logs.

    Spark itself takes S3's keys from the driver's environment, and sends them with each task.
    """
    if not bucket or bucket.address.scheme != "s3":
        return {}
    config = {"endpoint.region": bucket.options["region"]}
    if endpoint := bucket.options.get("endpoint"):
        config |= {"endpoint": endpoint, "path.style.access": "true"}
    return {f"spark.hadoop.fs.s3a.{name}": value for name, value in config.items()}


def storage_secrets(bucket: Bucket | None) -> dict[str, str]:
    """Hadoop settings to give a session once it has started."""
    if not bucket or "account_key" not in bucket.options:
        return {}
    return {
        f"fs.azure.account.key.{_abfs(bucket).partition('@')[2]}": bucket.options["account_key"]
    }


def storage_packages(bucket: Bucket | None) -> list[str]:
    """The connector must be of the version of Hadoop that Spark comes with."""
    if not bucket:
        return []
    jars = Path(os.environ.get("SPARK_HOME") or str(files("pyspark")), "jars")
    hadoop = next(jars.glob("hadoop-client-api-*.jar")).stem.rpartition("-")[2]
    name = "aws" if bucket.address.scheme == "s3" else "azure"
    return [f"org.apache.hadoop:hadoop-{name}:{hadoop}"]

"""Fetches the JARs that the heavy tests need, so that two tests never do it at the same moment."""

from pathlib import Path

from pyspark.sql import SparkSession

from flight_delays.engines.hadoop import storage_packages
from flight_delays.engines.session import delta_package
from flight_delays.home import Home
from flight_delays.live.stream.session import kafka_package
from tests.servers.kafka import class_path

class_path()
on_s3 = Home(Path()).with_storage("s3://any").bucket
packages = [delta_package(), kafka_package(), *storage_packages(on_s3)]
settings = {"spark.master": "local[1]", "spark.driver.host": "127.0.0.1", "spark.ui.enabled": False}
SparkSession.builder.config(
    map=settings | {"spark.jars.packages": ",".join(packages)}
).getOrCreate().stop()

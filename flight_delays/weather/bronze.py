"""Loads a month's landed reports into staged bronze."""

from collections.abc import Sequence
from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from flight_delays.engines.base import Engine
from flight_delays.lake.manifest import WeatherFile
from flight_delays.lake.staging import Staged
from flight_delays.storage.files import Place


def load_bronze(
    engine: Engine, files: Sequence[WeatherFile], landing: Place, staged: Staged
) -> None:
    tables = (
        engine.read([landing / file["path"]]).withColumns(
            {"_source_sha256": F.lit(file["sha256"]), "_source_file": F.lit(file["name"])}
        )
        for file in files
    )
    engine.write(reduce(DataFrame.unionByName, tables), staged.folder)

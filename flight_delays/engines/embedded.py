"""The default engine: Sail, a Spark Connect server inside this process. It needs no Java."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from pyspark.errors import PySparkException

from flight_delays.engines.base import COMMON_CONFIG, Connect, Engine
from flight_delays.lake.delta import commit_files
from flight_delays.lake.staging import Staged
from flight_delays.lake.writer import LakeWriter
from flight_delays.storage.files import Place, on_disk

# Sail reads its own settings from the environment. A user's values win.
_ENVIRONMENT = {
    "RUST_LOG": "error",
    # By default the session, and its UTC zone, would be dropped during a slow download.
    "SAIL_SPARK__SESSION_TIMEOUT_SECS": str(30 * 86400),
    "SAIL_EXECUTION__BATCH_SIZE": "16384",
    "SAIL_PARQUET__STATISTICS_ENABLED": "chunk",
    "SAIL_PARQUET__ALLOW_SINGLE_FILE_PARALLELISM": "false",
    # A join holds its left side in memory. The small side is always written there, and Sail's
    # estimates would sometimes swap it for the whole month.
    "SAIL_OPTIMIZER__ENABLE_JOIN_SWAP": "false",
}


class EmbeddedEngine(Engine):
    def staging(self, lake: LakeWriter) -> Place:
        return lake.staging

    def source(self, file: Place) -> str:
        return on_disk(file).as_uri()

    def target(self, folder: Place) -> str:
        return self.source(folder)

    def commit(self, folder: Place, parts: Sequence[Staged]) -> None:
        # Sail's own Delta writer accepts rows outside the month that it is told to replace.
        commit_files(folder, parts)


@contextmanager
def open_embedded(connect: Connect) -> Iterator[Engine]:
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    from pysail.spark import SparkConnectServer

    server = SparkConnectServer(ip="127.0.0.1")
    server.start()
    try:
        assert server.listening_address
        host, port = server.listening_address
        spark = connect({**COMMON_CONFIG, "spark.remote": f"sc://{host}:{port}"})
        # Sail stops itself at Ctrl-C, and PySpark would go on calling it for ten minutes.
        spark.client.set_retry_policies([])
        try:
            yield EmbeddedEngine(spark)
        finally:
            with suppress(PySparkException):
                spark.stop()
    finally:
        server.stop()

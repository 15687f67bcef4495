"""The default engine: Sail, a Spark Connect server inside this process. It needs no Java."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from flight_delays.engines.base import COMMON_CONFIG, Connect, Engine
from flight_delays.lake.delta import commit_files
from flight_delays.lake.staging import Staged


class EmbeddedEngine(Engine):
    def source(self, path: Path) -> str:
        return path.as_uri()

    def target(self, path: Path) -> str:
        return path.as_uri()

    def commit(self, folder: Path, parts: Sequence[Staged]) -> None:
        # Sail's own Delta writer accepts rows outside the month that it is told to replace.
        commit_files(folder, parts)


@contextmanager
def open_embedded(connect: Connect) -> Iterator[Engine]:
    os.environ.setdefault("RUST_LOG", "error")
    from pysail.spark import SparkConnectServer

    server = SparkConnectServer(ip="127.0.0.1")
    server.start()
    try:
        assert server.listening_address
        host, port = server.listening_address
        spark = connect({**COMMON_CONFIG, "spark.remote": f"sc://{host}:{port}"})
        try:
            yield EmbeddedEngine(spark)
        finally:
            spark.stop()
    finally:
        server.stop()

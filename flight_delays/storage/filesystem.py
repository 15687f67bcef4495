"""Lets DuckDB and pyarrow read ranges of stored files. DuckDB's own way is a download."""

from datetime import UTC, datetime
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from fsspec.spec import AbstractBufferedFile, AbstractFileSystem

from flight_delays.storage.blob import Blob
from flight_delays.storage.bucket import Bucket


class BucketFiles(AbstractFileSystem):  # type: ignore[misc]
    """For files that the manifest names, which exist and never change. obstore's own adapter
    would ask the server about each of thousands before a query could start."""

    protocol = "stored"
    cachable = False

    def __init__(self, bucket: Bucket) -> None:
        super().__init__()
        self._bucket = bucket
        self._stat = cache(lambda key: Blob(bucket, PurePosixPath(key)).stat())

    def glob(self, path: str, maxdepth: int | None = None, **_: Any) -> list[str]:
        return [self._strip_protocol(path)]

    def isfile(self, path: str) -> bool:
        return True

    def isdir(self, path: str) -> bool:
        return False

    def info(self, path: str, **_: Any) -> dict[str, object]:
        key = self._strip_protocol(path)
        return {"name": key, "type": "file", "size": self._stat(key).st_size}

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(self._stat(self._strip_protocol(path)).st_mtime, UTC)

    def cat_file(self, path: str, start: int, end: int, **_: Any) -> bytes:
        with self._bucket.open() as store:
            return bytes(store.get_range(self._strip_protocol(path), start=start, end=end))

    def _open(self, path: str, mode: str = "rb", **_: Any) -> AbstractBufferedFile:
        if mode != "rb":
            raise PermissionError("The lake is written only by `flight-delays run`.")
        return AbstractBufferedFile(self, path, cache_type="none")

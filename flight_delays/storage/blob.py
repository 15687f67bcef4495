"""A path in object storage. It has those methods of `Path` that the lake's code calls."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Literal, NamedTuple

from flight_delays.storage.bucket import Bucket, Overtaken, StorageError


class Stat(NamedTuple):
    st_size: int
    st_mtime: float
    tag: str | None


@dataclass(frozen=True)
class Blob:
    bucket: Bucket
    path: PurePosixPath

    def __truediv__(self, name: str) -> "Blob":
        return Blob(self.bucket, self.path / name)

    def __str__(self) -> str:
        return "/".join([str(self.bucket.address), *self.path.parts])

    @property
    def key(self) -> str:
        return "/".join(self.path.parts)

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def parent(self) -> "Blob":
        return Blob(self.bucket, self.path.parent)

    @property
    def copy(self) -> Path:
        """Where this machine keeps it, once it has been fetched."""
        return self.bucket.cache / self.path

    def mkdir(self, parents: bool, exist_ok: bool) -> None:
        """Object storage has no folders to make."""

    def stat(self) -> Stat:
        with self.bucket.open() as store:
            found = store.head(self.key)
        return Stat(found["size"], found["last_modified"].timestamp(), found["e_tag"])

    def exists(self) -> bool:
        try:
            return bool(self.stat())
        except FileNotFoundError:
            return False

    def read_tagged(self) -> tuple[bytes, str]:
        """The content, and a tag that changes whenever that does."""
        with self.bucket.open() as store:
            reply = store.get(self.key)
            tag = reply.meta["e_tag"] or ""
            return bytes(reply.bytes()), tag

    def read_bytes(self) -> bytes:
        return self.read_tagged()[0]

    def write_bytes(self, data: bytes) -> None:
        with self.bucket.open() as store:
            store.put(self.key, data)

    def write_if(self, tag: str | None, data: bytes, tries: int = 3) -> str:
        """Raises Overtaken unless it still has that tag or, for None, does not exist.

        obstore will not repeat such a write when a connection drops, not knowing if it arrived.
        The data is never the same twice, so here that can be told.
        """
        try:
            with self.bucket.open() as store:
                written = store.put(self.key, data, mode={"e_tag": tag} if tag else "create")
            return written["e_tag"] or ""
        except Overtaken:
            found, tag = self.read_tagged()
            if found != data:
                raise
            return tag
        except StorageError:
            if tries == 1:
                raise
            return self.write_if(tag, data, tries - 1)

    def open(self, mode: Literal["rb"]) -> IO[bytes]:
        """Fetches only the ranges that are read."""
        from flight_delays.storage.filesystem import BucketFiles

        file: IO[bytes] = BucketFiles(self.bucket).open(self.key, mode)
        return file

    def _below(self) -> list["Blob"]:
        with self.bucket.open() as store:
            found = store.list(self.key).collect()
        return [Blob(self.bucket, PurePosixPath(item["path"])) for item in found]

    def glob(self, pattern: str) -> Iterator["Blob"]:
        depth = len(self.path.parts) + len(PurePosixPath(pattern).parts)
        return (b for b in self._below() if len(b.path.parts) == depth and b.path.match(pattern))

    def unlink(self, missing_ok: bool) -> None:
        with suppress(FileNotFoundError), self.bucket.open() as store:
            store.delete(self.key)

    def remove_tree(self) -> None:
        if keys := [blob.key for blob in self._below()]:
            with self.bucket.open() as store:
                store.delete(keys)

    def move_to(self, target: "Blob") -> None:
        """The server does the copying."""
        with self.bucket.open() as store:
            store.rename(self.key, target.key)

    def upload(self, file: Path) -> None:
        with self.bucket.open() as store:
            store.put(self.key, file)

    def fetched(self) -> Path:
        """For files that never change, so that a copy cannot be out of date."""
        if not self.copy.exists():
            self.copy.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.copy.parent) as folder:
                draft = Path(folder, "draft")
                with draft.open("wb") as file, self.bucket.open() as store:
                    file.writelines(store.get(self.key))
                draft.replace(self.copy)
        return self.copy

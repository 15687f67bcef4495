"""The one way to change the lake: under its lock, from staged files, through the manifest."""

import logging
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from flight_contracts.tables import TABLES
from flight_contracts.types import Table
from flight_delays.home import Home
from flight_delays.lake import delta
from flight_delays.lake.manifest import FORMAT_VERSION, read_manifest, write_manifest
from flight_delays.lake.reader import published_files
from flight_delays.lake.staging import Staged

log = logging.getLogger(__name__)

Commit = Callable[[Path, Sequence[Staged]], None]


class LakeWriter:
    """Changes to `manifest` become visible, together with the staged files, at `publish`."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.manifest = read_manifest(home)
        # A killed run's dbt can outlive it, and must not find its old paths in use again.
        self.staging = home.staging / uuid4().hex[:8]

    def files(self, table: Table, periods: Iterable[str] | None = None) -> list[Path]:
        return published_files(self.home, self.manifest, table, periods)

    def publish(self, parts: Iterable[Staged], commits: Mapping[str, Commit] | None = None) -> None:
        """Commits each table once, with `deltalake` unless `commits` names another way for it."""
        by_table: dict[str, list[Staged]] = {name: [] for name in TABLES}
        for part in dict.fromkeys(parts):
            by_table[part.table.name].append(part)
        for name, table_parts in by_table.items():
            if not table_parts:
                continue
            folder = self.home.table(name)
            if record := self.manifest["tables"].get(name):
                delta.roll_back(folder, record["version"])
                # Only now, because rolling back also restores the schema.
                delta.add_new_columns(folder, TABLES[name])
            else:
                delta.create_table(folder, TABLES[name])
            (commits or {}).get(name, delta.commit_files)(folder, table_parts)
            self.manifest["tables"][name] = delta.describe_table(folder)
        self.manifest["format_version"] = FORMAT_VERSION
        write_manifest(self.home, self.manifest)
        self.clear_staging()

    def clear_staging(self) -> None:
        shutil.rmtree(self.home.staging, ignore_errors=True)
        self.staging.mkdir(parents=True)


@contextmanager
def open_writer(home: Home) -> Iterator[LakeWriter]:
    """Waits for the home's lock, which the system releases if its holder dies."""
    home.root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(home.lock)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info("Another run is writing to %s. Waiting for it to finish.", home.root)
        lock.acquire()
    try:
        writer = LakeWriter(home)
        writer.clear_staging()
        yield writer
    finally:
        shutil.rmtree(home.staging, ignore_errors=True)
        lock.release()

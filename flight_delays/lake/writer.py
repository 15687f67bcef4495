"""The one way to change the lake: under its lock, from staged files, through the manifest."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from uuid import uuid4

from deltalake.exceptions import DeltaError
from filelock import FileLock, Timeout

from flight_contracts.tables import TABLES
from flight_contracts.types import Table
from flight_delays.errors import UserError, redact
from flight_delays.home import Home
from flight_delays.lake import delta
from flight_delays.lake.lease import Lease, hold_lease
from flight_delays.lake.manifest import FORMAT_VERSION, read_tagged_manifest, write_manifest
from flight_delays.lake.reader import published_files
from flight_delays.lake.staging import Staged
from flight_delays.storage.blob import Blob
from flight_delays.storage.bucket import Overtaken
from flight_delays.storage.files import Place, remove_tree

log = logging.getLogger(__name__)

Commit = Callable[[Place, Sequence[Staged]], None]


class LakeWriter:
    """Changes to `manifest` become visible, together with the staged files, at `publish`."""

    def __init__(self, home: Home, lease: Lease | None) -> None:
        self.home, self._lease = home, lease
        self.manifest, self._tag = read_tagged_manifest(home)
        while lease and lease.was_abandoned:
            # The last holder may only be asleep. After this, its manifest is refused.
            try:
                self._write_manifest()
                break
            except Overtaken:
                self.confirm()
                self.manifest, self._tag = read_tagged_manifest(home)
        # A killed run's dbt or executors can outlive it, and must not find their paths in use.
        name = uuid4().hex[:8]
        self.staging = home.staging / name
        self.shared_staging = home.shared_staging / name
        """For what a cluster reads and writes. Without object storage it is the same folder."""

    def files(self, table: Table, periods: Iterable[str] | None = None) -> list[Place]:
        return published_files(self.home, self.manifest, table, periods)

    def confirm(self) -> None:
        """Raises unless this is still the only writer, with a whole term ahead of it."""
        if self._lease:
            self._lease.renew()

    def publish(self, parts: Iterable[Staged], commits: Mapping[str, Commit] | None = None) -> None:
        """Commits each table once, with `deltalake` unless `commits` names another way for it."""
        by_table: dict[str, list[Staged]] = {name: [] for name in TABLES}
        for part in dict.fromkeys(parts):
            by_table[part.table.name].append(part)
        for name, table_parts in by_table.items():
            if table_parts:
                try:
                    self._commit(table_parts, (commits or {}).get(name, delta.commit_files))
                except DeltaError as error:
                    raise UserError(f"{name} could not be written: {redact(str(error))}") from None
        self.confirm()
        self._write_manifest()
        self.clear_staging()

    def _commit(self, parts: Sequence[Staged], commit: Commit) -> None:
        table = parts[0].table
        folder, staged = self.home.table(table.name), {part.period: part.rows() for part in parts}
        self.confirm()
        before = delta.prepare_table(folder, table, self.manifest["tables"].get(table.name))
        commit(folder, parts)
        record = delta.describe_table(folder)
        if record["version"] > before + 1:
            raise UserError(
                f"Something else wrote to {folder} during this run, which published nothing more. "
                "Run again: that undoes the other write."
            )
        if wrong := [p for p, rows in staged.items() if record["rows"].get(p, 0) != rows]:
            raise UserError(
                f"The commit to {folder} does not have the rows that were checked "
                f"({', '.join(wrong)}), so it was not published. Run again."
            )
        self.manifest["tables"][table.name] = record

    def _write_manifest(self) -> None:
        self.manifest["format_version"] = FORMAT_VERSION
        self._tag = write_manifest(self.home, self.manifest, self._tag)

    def clear_staging(self) -> None:
        self.remove_staging()
        self.staging.mkdir(parents=True)

    def remove_staging(self) -> None:
        remove_tree(self.home.staging)
        remove_tree(self.shared_staging)
        # Only a run reads these, and they are most of a lake's bytes.
        raw = (self.home.table(name) for name in TABLES if name.startswith(("bronze_", "silver_")))
        for folder in (self.home.landing, *raw):
            if isinstance(folder, Blob):
                remove_tree(folder.copy)


@contextmanager
def open_writer(home: Home) -> Iterator[LakeWriter]:
    """Waits for the home's lock, which the system releases if its holder dies; and then for the
    storage's lease."""
    home.root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(home.lock)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info("Another run is writing to %s. Waiting for it to finish.", home.root)
        lock.acquire()
    with ExitStack() as held:
        held.callback(lock.release)
        writer = LakeWriter(
            home, held.enter_context(hold_lease(home.lease)) if home.lease else None
        )
        if not writer.manifest["tables"] and home.bucket and Home(home.root).manifest.exists():
            log.warning(
                "Starting a new lake in %s. The one in the home is left alone.", home.stored
            )
        remove_tree(home.shared_staging)
        writer.clear_staging()
        try:
            yield writer
        finally:
            # The next run clears what an outage leaves.
            with suppress(UserError):
                writer.remove_staging()

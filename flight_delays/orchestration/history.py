"""Makes it cheap to record a run's events in Dagster's SQLite files."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import dagster as dg
from dagster._core.storage.event_log.sqlite import sqlite_event_log
from sqlalchemy import Engine, create_engine, event


def _set_pragma(connection: object, _record: object) -> None:
    if isinstance(connection, sqlite3.Connection):
        connection.execute("pragma synchronous = normal")


@cache
def sync_at_checkpoints() -> None:
    """A power cut can then lose the last events, but harms no file. The lake has its own record."""
    event.listen(Engine, "connect", _set_pragma)


@contextmanager
def quick_events(instance: dg.DagsterInstance, *run_ids: str) -> Iterator[None]:
    """A month has some 35 events. Three times for each, Dagster makes an engine, compiles its
    SQL anew, opens a file, syncs it, and as the last to close it, checkpoints its log."""
    sync_at_checkpoints()
    engines: dict[str, Engine] = {}

    def engine(url: str, **options: Any) -> Engine:
        if url not in engines:
            engines[url] = create_engine(url, **options)
        return engines[url]

    with ExitStack() as stack:
        stack.enter_context(patch.object(sqlite_event_log, "create_engine", engine))
        # An idle connection puts the checkpoint off to the end.
        for name in ("index", *run_ids):
            if (file := Path(instance.root_directory, "history", "runs", f"{name}.db")).exists():
                idle = stack.enter_context(closing(sqlite3.connect(file)))
                idle.execute("pragma schema_version").fetchall()
        yield

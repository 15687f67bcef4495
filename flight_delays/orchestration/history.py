"""Makes it cheap to record a run's events in Dagster's SQLite files."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path

import dagster as dg
from sqlalchemy import Engine, event


def _set_pragma(connection: object, _record: object) -> None:
    if isinstance(connection, sqlite3.Connection):
        connection.execute("pragma synchronous = normal")


@cache
def sync_at_checkpoints() -> None:
    """A power cut can then lose the last events, but harms no file. The lake has its own record."""
    event.listen(Engine, "connect", _set_pragma)


@contextmanager
def quick_events(instance: dg.DagsterInstance, *run_ids: str) -> Iterator[None]:
    """A month has some 35 events. For each, Dagster opens a file three times, syncs it, and as
    the last to close it, checkpoints its log. An idle connection puts that off to the end."""
    sync_at_checkpoints()
    with ExitStack() as stack:
        for name in ("index", *run_ids):
            if (file := Path(instance.root_directory, "history", "runs", f"{name}.db")).exists():
                idle = stack.enter_context(closing(sqlite3.connect(file)))
                idle.execute("pragma schema_version").fetchall()
        yield

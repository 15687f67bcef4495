"""Fails runs whose process was killed. Dagster would show them as running for ever, and after ten
it would start no more."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from flight_delays.home import Home

# A run takes its lock a moment after it is marked as started.
_START_SECONDS = 600


def _lock_file(home: Home, run_id: str) -> Path:
    return home.root / "running" / run_id


@contextmanager
def alive(home: Home, run_id: str) -> Iterator[None]:
    file = _lock_file(home, run_id)
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file):
        try:
            yield
        finally:
            file.unlink(missing_ok=True)


def reap_dead_runs(instance: dg.DagsterInstance, home: Home) -> None:
    statuses = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]
    for record in instance.get_run_records(dg.RunsFilter(statuses=statuses)):
        file = _lock_file(home, record.dagster_run.run_id)
        if file.exists():
            with suppress(Timeout), FileLock(file, blocking=False):
                instance.report_run_failed(record.dagster_run, "Its process was killed.")
                file.unlink(missing_ok=True)
        elif time.time() - record.update_timestamp.timestamp() > _START_SECONDS:
            instance.report_run_failed(record.dagster_run, "Its process was killed.")

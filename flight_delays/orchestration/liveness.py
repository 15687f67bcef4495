"""Fails runs whose process was killed. Dagster would show them as running for ever, and after ten
it would start no more."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg
from filelock import FileLock

from flight_delays.home import Home
from flight_delays.lake.lock import is_held

LOCK_TAG = ".dagster/flight_delays_lock"
"""The command line takes a lock before its run has an id, and names it in this hidden tag."""

# A run from the UI takes its lock a moment after it is marked as started.
_START_SECONDS = 600
_UNDER_WAY = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]


@contextmanager
def alive(home: Home, name: str) -> Iterator[None]:
    home.running.mkdir(parents=True, exist_ok=True)
    with FileLock(home.running / name):
        try:
            yield
        finally:
            (home.running / name).unlink(missing_ok=True)


def reap_dead_runs(instance: dg.DagsterInstance, home: Home) -> None:
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNDER_WAY)):
        run = record.dagster_run
        names = filter(None, [run.run_id, run.tags.get(LOCK_TAG)])
        locks = [file for name in names if (file := home.running / name).exists()]
        overdue = time.time() - record.update_timestamp.timestamp() > _START_SECONDS
        if (locks or overdue) and not any(map(is_held, locks)):
            # It may have ended by itself since it was listed.
            latest = instance.get_run_by_id(run.run_id)
            if latest and not latest.is_finished:
                instance.report_run_failed(latest, "Its process was killed.")
            for file in locks:
                file.unlink(missing_ok=True)

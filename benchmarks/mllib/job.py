"""What compare.py gives each contender's process, and what it gets back."""

import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from time import perf_counter

import duckdb
import psutil

from flight_contracts.features import Feature
from flight_delays.features.facts import lake_facts
from flight_delays.home import Home
from flight_delays.lake.manifest import Manifest
from flight_delays.lake.reader import published_files
from flight_delays.models.dataset import Dataset
from flight_delays.models.registry import current_label
from flight_delays.periods import period_of


def open_dataset(
    db: duckdb.DuckDBPyConnection, home: Home, manifest: Manifest, periods: Sequence[str]
) -> Dataset:
    files = partial(published_files, home, manifest)
    return Dataset(lake_facts(db, home, manifest), periods, current_label(manifest), files)


@dataclass(frozen=True)
class Job:
    home: Home
    manifest: Manifest
    model: str
    inputs: Sequence[Feature]
    splits: dict[date, str]
    """The days that are left out are in the gap."""
    folder: Path
    """The contender's own, for its model and scratch."""
    share: float | None
    """Of the training rows. None leaves the sampling to the product."""
    depths: Sequence[int]
    trees: int

    def days(self, split: str) -> list[date]:
        return [day for day, its in self.splits.items() if its == split]

    def dataset(self, db: duckdb.DuckDBPyConnection) -> Dataset:
        periods = sorted({period_of(day) for day, its in self.splits.items() if its != "gap"})
        return open_dataset(db, self.home, self.manifest, periods)

    @property
    def scores(self) -> Path:
        """Parquet: each test flight's key and `score`."""
        return self.folder / "scores.parquet"


@dataclass
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0


@dataclass(frozen=True)
class Fit:
    settings: str
    cost: Cost
    """With its validation."""


@dataclass(frozen=True)
class Trained:
    rows: int
    kept: Fit
    dropped: Sequence[Fit] = ()


def _cpu_seconds() -> float:
    process = psutil.Process()
    times = [member.cpu_times() for member in (process, *process.children(recursive=True))]
    return sum(t.user + t.system + t.children_user + t.children_system for t in times)


@contextmanager
def stopwatch() -> Iterator[Cost]:
    """Filled in at the end. CPU time includes the children's, such as a JVM."""
    cost, started, used = Cost(), perf_counter(), _cpu_seconds()
    yield cost
    cost.seconds, cost.cpu_seconds = perf_counter() - started, _cpu_seconds() - used


def answer(contend: Callable[[Job], tuple[Trained, Cost]]) -> None:
    """Runs the job in the file that the command line names, and leaves the result there."""
    file = Path(sys.argv[1])
    file.write_bytes(pickle.dumps(contend(pickle.loads(file.read_bytes()))))

"""What the parts of a benchmark share: the archives, and the lakes that are built from them."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.measure import Timing, flight_delays
from benchmarks.shifted import write_shifted
from flight_contracts.tables import BRONZE_FLIGHTS
from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest, row_count
from flight_delays.landing.sources import ARCHIVE_NAME, named_period


def rows_in(home: Path) -> int:
    return row_count(read_manifest(Home(home)), BRONZE_FLIGHTS.name)


@dataclass
class Bench:
    archives: Path
    work: Path
    rounds: int
    slow_rounds: int
    """For work that takes several minutes each time."""

    @cached_property
    def real(self) -> dict[str, Path]:
        named = ((ARCHIVE_NAME.fullmatch(file.name), file) for file in self.archives.iterdir())
        return dict(sorted((named_period(name), file) for name, file in named if name))

    def shifted(self, periods: Sequence[str], one_in: int = 1) -> Path:
        return write_shifted(self.real, self.work / f"shifted-{one_in}", periods, one_in)

    def fresh(self, name: str) -> Path:
        """A path in the work folder with nothing there."""
        shutil.rmtree(self.work / name, ignore_errors=True)
        return self.work / name

    def run_national(self, until: str) -> Timing:
        """Takes the real months' lake as far as a step, from wherever it stands."""
        return flight_delays(self.national, "run", "--source", self.archives, "--until", until)

    @property
    def national(self) -> Path:
        return self.work / "national"

"""Lands a month's reports: each file's rows for its stations, as Parquet of text by checksum."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

import pyarrow.compute as pc
import pyarrow.parquet as pq

from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import WeatherFile
from flight_delays.lake.staging import COMPRESSION
from flight_delays.landing.land import checksum
from flight_delays.reading.rows import csv_files
from flight_delays.storage.files import move
from flight_delays.weather.reading import REPORTS, write_reports
from flight_delays.weather.stations import iem_id
from flight_delays.weather.window import as_text, window

log = logging.getLogger(__name__)


@dataclass
class _Contents:
    """What was read from one file."""

    tables: dict[Path, str] = field(default_factory=dict)
    """Each table in it as Parquet, with its name."""
    faults: list[str] = field(default_factory=list)


class WeatherLander:
    """Lands the months of one run. A file with several months is parsed once for them all."""

    def __init__(self, home: Home, scratch: Path) -> None:
        self._home, self._scratch = home, scratch
        self._read: dict[Path, _Contents] = {}

    def land(
        self, period: str, files: Sequence[Path], stations: Iterable[str]
    ) -> tuple[list[WeatherFile], list[list[str]]]:
        """Returns what was landed, and the faults of each file that has any."""
        start, end = map(as_text, window(period))
        wanted = pc.field("station").isin([iem_id(station) for station in stations])
        wanted &= (pc.field("valid") >= start) & (pc.field("valid") < end)
        landed: dict[str, WeatherFile] = {}
        for file in files:
            if file not in self._read:
                self._read[file] = self._parse(file)
            for table, name in self._read[file].tables.items():
                with table.open("rb") as data:
                    rows = pq.read_table(data, filters=wanted)
                if rows.num_rows:
                    draft = self._scratch / "month.parquet"
                    pq.write_table(rows.combine_chunks(), draft, compression=COMPRESSION)
                    kept = self._keep(draft, period, name)
                    landed.setdefault(kept["sha256"], kept)
        return list(landed.values()), [f for file in files if (f := self._read[file].faults)]

    def _parse(self, file: Path) -> _Contents:
        """A file that cannot be read is left out whole, and the others go on."""
        contents = _Contents()
        try:
            for found in csv_files(file, file.name, self._scratch, REPORTS):
                table = self._scratch / f"{uuid4().hex}.parquet"
                contents.faults += write_reports(found, table)
                contents.tables[table] = found.name
        except (UserError, OSError) as error:
            return _Contents(faults=[str(error)])
        if not contents.tables:
            log.info("Skipped: %s (not a file of IEM's weather reports).", file.name)
        return contents

    def _keep(self, draft: Path, period: str, name: str) -> WeatherFile:
        sha256 = checksum(draft)
        path = f"weather/{period}/{sha256}.parquet"
        move(draft, self._home.landing / path)
        return WeatherFile(name=name, sha256=sha256, path=path)

"""Flight files on disk: a folder of them, or one."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path
from threading import Lock

from flight_contracts.contract import BtsTable
from flight_delays.digest import digest
from flight_delays.errors import CheckError, UserError
from flight_delays.home import Home
from flight_delays.landing.sources import ARCHIVE_NAME, Fetched, named_period, named_table
from flight_delays.landing.survey import stamp, survey

_WANTED = (
    "A flight file is a CSV, plain or in a zip or gzip, whose header names BTS's columns "
    "(such as FlightDate, Origin and Dest)."
)


def visible_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Hidden files, Office's lock files and browsers' unfinished downloads.
    return [
        file
        for file in sorted(path.iterdir())
        if not file.name.startswith((".", "~$")) and file.suffix not in (".part", ".crdownload")
    ]


class FolderSource:
    def __init__(self, home: Home, path: Path, table: BtsTable) -> None:
        self.location = str(path)
        self.refused: list[str] = []
        self.skipped: list[str] = []
        self._home, self._path, self._table = home, path, table
        self._lock = Lock()

    @property
    def _files(self) -> dict[str, list[Path]]:
        # Months are fetched from several threads, and the folder is to be read once.
        with self._lock:
            return self._surveyed

    @cached_property
    def _surveyed(self) -> dict[str, list[Path]]:
        """For a month that is here in both of BTS's tables, the files of the chosen one."""
        if not self._path.exists():
            raise UserError(f"The source {self._path} does not exist. Name a folder, file or URL.")
        found: dict[str, dict[BtsTable, list[Path]]] = defaultdict(lambda: defaultdict(list))
        for file in visible_files(self._path):
            for period, table in dict.fromkeys(self._months(file)):
                found[period][table].append(file)
        chosen = {}
        for period, tables in found.items():
            chosen[period] = tables.pop(
                self._table if self._table in tables else next(iter(tables))
            )
            for table, files in tables.items():
                self.skipped += [f"{file.name} (the {table} table of {period})" for file in files]
        return chosen

    def _months(self, file: Path) -> list[tuple[str, BtsTable]]:
        if name := ARCHIVE_NAME.fullmatch(file.name):
            return [(named_period(name), named_table(name))]
        try:
            months = survey(self._home, file) if file.is_file() else []
        except CheckError as error:
            self.refused.append(str(error))
            return []
        if not months:
            self.skipped.append(f"{file.name} (not a flight file)")
        return months

    def periods(self) -> list[str]:
        if not self._files:
            raise UserError(" ".join(self.refused) or f"{self._path} holds no flights. {_WANTED}")
        return sorted(self._files)

    def validator(self, period: str) -> str | None:
        files = self._files.get(period)
        return digest(*map(stamp, files)) if files else None

    def fetch(self, period: str) -> Fetched:
        if period not in self._files:
            message = f"{self._path} has no flights of {period}."
            raise CheckError("archive_fetched", " ".join([message, *self.refused]))
        return Fetched(self._files[period], self.validator(period))

    def close(self) -> None:
        pass

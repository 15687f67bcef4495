"""Archives on disk: a folder of them, or one."""

import shutil
from functools import cached_property
from pathlib import Path

from flight_delays.errors import CheckError, UserError
from flight_delays.landing.sources import ARCHIVE_NAME, Fetched, archive_names, named_period


class FolderSource:
    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        if not self.path.exists():
            raise UserError(f"The source {self.path} does not exist. Name a folder or a URL.")
        files: dict[str, list[Path]] = {}
        for file in sorted(self.path.iterdir()) if self.path.is_dir() else [self.path]:
            if name := ARCHIVE_NAME.fullmatch(file.name):
                files.setdefault(named_period(name), []).append(file)
        return files

    def periods(self) -> list[str]:
        if not self._files:
            raise UserError(
                f"{self.path} holds no BTS archive. Archives keep BTS's names, such as "
                f"{archive_names('2024-01')[0]}."
            )
        return sorted(self._files)

    def validator(self, period: str) -> str | None:
        stats = [(file, file.stat()) for file in self._files.get(period, [])]
        marks = [f"{file} {s.st_size} {s.st_mtime_ns} {s.st_ctime_ns}" for file, s in stats]
        return "; ".join(marks) or None

    def fetch(self, period: str, target: Path) -> Fetched:
        files = self._files.get(period, [])
        if not files:
            message = f"{self.path} has no archive for {period}. Add {archive_names(period)[0]}."
            raise CheckError("archive_fetched", message)
        if len(files) > 1:
            names = " and ".join(file.name for file in files)
            raise CheckError("archive_fetched", f"{names} are both for {period}. Keep one.")
        validator = self.validator(period)
        shutil.copyfile(files[0], target)
        return Fetched(files[0].name, validator)

"""Lands a month's files: verify in a temporary place, record the checksum, then rename.

One of BTS's archives is kept as it came. Any other file is split, and each of its months is kept
as Parquet of text under the file's checksum.
"""

import hashlib
import shutil
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock

from flight_delays.checks.results import Finding
from flight_delays.errors import CheckError
from flight_delays.home import Home
from flight_delays.lake.manifest import Landed
from flight_delays.landing.sources import ARCHIVE_NAME, Fetched
from flight_delays.reading.rows import flight_files
from flight_delays.reading.split import split_by_month
from flight_delays.reading.unpack import extract_csv, has_crc, require_zip
from flight_delays.storage.files import move


def unpacked_csv(scratch: Path, sha256: str) -> Path:
    """Verifying an archive's CRC means unpacking it, so its CSV is left here for bronze."""
    return scratch / f"{sha256}.csv"


class Lander:
    """Lands the months of one run. A file with several months is split once for them all."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._locks: dict[Path, Lock] = defaultdict(Lock)
        self._split: dict[Path, dict[str, list[Landed]]] = {}

    def land(
        self, period: str, fetched: Fetched, scratch: Path
    ) -> tuple[list[Landed], list[Finding]]:
        landed, verified = [], 0
        for file in fetched.files:
            if ARCHIVE_NAME.fullmatch(file.name):
                archive, members = self._archive(period, file, fetched.temporary, scratch)
                landed.append(archive)
                verified += members
            else:
                landed += self._pieces(period, file, scratch)
                verified += has_crc(file)
        distinct = list({file["sha256"]: file for file in reversed(landed)}.values())[::-1]
        return distinct, [Finding("archive_fetched", len(landed)), Finding("archive_crc", verified)]

    def _archive(self, period: str, file: Path, is_ours: bool, scratch: Path) -> tuple[Landed, int]:
        copy = scratch / "archive.zip"
        (shutil.move if is_ours else shutil.copyfile)(file, copy)
        require_zip(copy, file.name)
        sha256 = checksum(copy)
        members = extract_csv(copy, file.name, unpacked_csv(scratch, sha256))
        return self._keep(copy, period, file.name, sha256, []), members

    def _pieces(self, period: str, file: Path, scratch: Path) -> list[Landed]:
        with self._locks[file]:
            if file not in self._split:
                self._split[file] = self._split_file(file, scratch)
        if period not in self._split[file]:
            raise CheckError("archive_fetched", f"{file.name} changed while it was being read.")
        return self._split[file][period]

    def _split_file(self, file: Path, scratch: Path) -> dict[str, list[Landed]]:
        months = defaultdict(list)
        for place, found in enumerate(flight_files(file, file.name, scratch)):
            # Further tables in one zip need checksums of their own.
            sha256 = checksum(found.text if place else file)
            for period, piece in split_by_month(found, scratch).items():
                months[period].append(
                    self._keep(piece, period, found.name, sha256, found.header.unknown)
                )
        return dict(months)

    def _keep(self, file: Path, period: str, name: str, sha256: str, unknown: list[str]) -> Landed:
        path = f"{period}/{sha256}{file.suffix}"
        move(file, self._home.landing / path)
        return Landed(
            name=name,
            sha256=sha256,
            path=path,
            unknown_columns=unknown,
            landed_at=datetime.now(UTC).isoformat(timespec="seconds"),
        )


def checksum(file: Path) -> str:
    with file.open("rb") as data:
        return hashlib.file_digest(data, "sha256").hexdigest()

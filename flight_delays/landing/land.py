"""Lands one month: fetch to a temporary file, verify, record the checksum, then rename."""

import hashlib
from datetime import UTC, datetime
from pathlib import Path

from flight_delays.checks.results import Finding
from flight_delays.home import Home
from flight_delays.lake.manifest import Landed
from flight_delays.landing.archive import require_zip, unpack
from flight_delays.landing.sources import Source


def land(home: Home, source: Source, period: str, csv: Path) -> tuple[Landed, list[Finding]]:
    """Verifying the CRC means unpacking, so the CSV is left at `csv` for bronze to read."""
    download = csv.with_suffix(".download")
    fetched = source.fetch(period, download)
    require_zip(download, fetched.name)
    members = unpack(download, fetched.name, csv)
    with download.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()

    archive = home.archive(period, sha256)
    archive.parent.mkdir(parents=True, exist_ok=True)
    download.replace(archive)
    landed = Landed(
        name=fetched.name,
        sha256=sha256,
        bytes=archive.stat().st_size,
        validator=fetched.validator,
        landed_at=datetime.now(UTC).isoformat(timespec="seconds"),
    )
    return landed, [Finding("archive_fetched", 1), Finding("archive_crc", members)]

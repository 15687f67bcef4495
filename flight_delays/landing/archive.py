"""Verifies and unpacks a zip archive."""

import shutil
import zipfile
import zlib
from pathlib import Path

from flight_delays.errors import CheckError

_CHUNK_BYTES = 1 << 20


def _start(file: Path) -> bytes:
    with file.open("rb") as data:
        return data.read(512)


def is_web_page(file: Path) -> bool:
    return _start(file).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


def require_zip(file: Path, name: str) -> None:
    if zipfile.is_zipfile(file):
        return
    if is_web_page(file):
        fault = "is a web page, not an archive"
    elif _start(file).startswith(b"PK"):
        fault = f"is truncated: the zip stops after {file.stat().st_size:,} bytes"
    else:
        fault = "is not a zip archive"
    raise CheckError("archive_fetched", f"{name} {fault}. Download it again.")


def unpack(archive: Path, name: str, csv: Path) -> int:
    """Writes out the archive's CSV, and returns how many members passed their CRC on the way."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = zipped.infolist()
            tables = [m for m in members if _is_table(m.filename)]
            if len(tables) != 1:
                message = f"{name} holds {len(tables)} CSV files, and should hold one."
                raise CheckError("archive_crc", message)
            for member in members:
                with zipped.open(member) as data:
                    if member is tables[0]:
                        with csv.open("wb") as file:
                            shutil.copyfileobj(data, file, _CHUNK_BYTES)
                    else:
                        while data.read(_CHUNK_BYTES):
                            pass
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        message = f"{name} is corrupt: it fails its CRC check ({error}). Download it again."
        raise CheckError("archive_crc", message) from None
    except RuntimeError as error:
        raise CheckError("archive_crc", f"{name} cannot be unpacked: {error}") from None
    return len(members)


def _is_table(member: str) -> bool:
    # macOS adds a resource fork for each file that it zips.
    return member.lower().endswith(".csv") and not member.startswith("__MACOSX/")

"""Opens a zip, a gzip or a plain file as streams of bytes, verified and within limits."""

import gzip
import lzma
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from flight_delays.errors import CheckError

# A national month unpacks to 0.3 GB, at up to 30 times its packed size, in lines under 3 KB.
MAX_BYTES = 16 * 10**9
MAX_RATIO = 200
MAX_LINE_BYTES = 64 * 1024

_ZIP, _GZIP = b"PK\x03\x04", b"\x1f\x8b"
_CHUNK_BYTES = 1 << 20
_RATIO_APPLIES_FROM_BYTES = 50 * 10**6

Member = tuple[str, Iterator[bytes]]


def _start(file: Path) -> bytes:
    with file.open("rb") as data:
        return data.read(512)


def is_web_page(file: Path) -> bool:
    return _start(file).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


def is_packed(start: bytes) -> bool:
    return start.startswith((_ZIP, _GZIP))


def has_crc(file: Path) -> bool:
    return is_packed(_start(file))


def require_zip(file: Path, name: str) -> None:
    if zipfile.is_zipfile(file):
        return
    if is_web_page(file):
        fault = "is a web page, not an archive"
    elif _start(file).startswith(_ZIP):
        fault = f"is truncated: the zip stops after {file.stat().st_size:,} bytes"
    else:
        fault = "is not a zip archive"
    raise CheckError("archive_fetched", f"{name} {fault}. Download it again.")


def members(file: Path, name: str) -> Iterator[Member]:
    """Each file inside, with a name for messages. Its CRC is verified once it has been read."""
    start, packed = _start(file), file.stat().st_size
    if start.startswith(_ZIP):
        require_zip(file, name)
        with _unpacking(name), zipfile.ZipFile(file) as zipped:
            _limit_size(sum(member.file_size for member in zipped.infolist()), packed, name)
            for member in zipped.infolist():
                # macOS adds a resource fork for each file that it zips.
                if not member.is_dir() and not member.filename.startswith("__MACOSX/"):
                    with zipped.open(member) as data:
                        yield member.filename, _chunks(data.read, packed, name)
    else:
        _limit_size(packed, packed, name)
        with gzip.open(file) if start.startswith(_GZIP) else file.open("rb") as stream:
            yield name, _chunks(stream.read, packed, name)


def _chunks(read: Callable[[int], bytes], packed: int, name: str) -> Iterator[bytes]:
    size = 0
    with _unpacking(name):
        while chunk := read(_CHUNK_BYTES):
            size += len(chunk)
            _limit_size(size, packed, name)
            yield chunk


def limit_lines(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """A line at the limit covers a whole block of half its length, and that is quick to see."""
    block = MAX_LINE_BYTES // 2
    for chunk in chunks:
        for at in range(0, len(chunk) - block + 1, block):
            if chunk.find(b"\n", at, at + block) < 0 and chunk.find(b"\r", at, at + block) < 0:
                message = f"{name} has a line of over {block // 1024} KB, which no flight file has."
                raise CheckError("archive_crc", message)
        yield chunk


def _limit_size(size: int, packed: int, name: str) -> None:
    if size > MAX_BYTES:
        fault = f"is over the limit of {MAX_BYTES // 10**9} GB unpacked. Split it by year."
    elif size > max(packed * MAX_RATIO, _RATIO_APPLIES_FROM_BYTES):
        fault = f"unpacks to over {MAX_RATIO} times its size, which no flight file does."
    else:
        return
    raise CheckError("archive_crc", f"{name} {fault}")


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
        message = f"{name} is corrupt: it fails its CRC check ({error}). Download it again."
        raise CheckError("archive_crc", message) from None
    except EOFError:
        raise CheckError("archive_crc", f"{name} is truncated. Download it again.") from None
    except RuntimeError as error:
        raise CheckError("archive_crc", f"{name} cannot be unpacked: {error}") from None


def extract_csv(archive: Path, name: str, csv: Path) -> int:
    """Writes out the one CSV of a BTS archive, and returns how many members passed their CRC."""
    names = []
    for member, chunks in members(archive, name):
        names.append(member)
        if member.lower().endswith(".csv"):
            with csv.open("wb") as file:
                file.writelines(limit_lines(chunks, name))
        else:
            deque(chunks, maxlen=0)
    if (found := sum(member.lower().endswith(".csv") for member in names)) != 1:
        raise CheckError("archive_crc", f"{name} holds {found} CSV files, and should hold one.")
    return len(names)

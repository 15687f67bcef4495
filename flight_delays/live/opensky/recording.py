"""Reads a file of `/states/all` replies, one a line."""

import gzip
import json
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from flight_delays.errors import UserError
from flight_delays.live.opensky.rows import Reply, read_reply

MAX_LINE_CHARACTERS = 32_000_000
"""A reply for the whole world has about two million."""
_ADVICE = "Each line must be one reply of OpenSky's /states/all"


def read_recording(path: Path) -> Iterator[Reply]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            lines = iter(partial(file.readline, MAX_LINE_CHARACTERS), "")
            for number, line in enumerate(lines, 1):
                if line.strip():
                    yield _read_line(line, f"{path}, line {number}")
    except UnicodeDecodeError:
        raise UserError(
            f"{path} is not UTF-8 text. Save it as UTF-8; or, if it is gzipped, name it .gz."
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UserError(f"{path} is not a whole gzip file ({error}). Copy it again.") from None


def _read_line(line: str, where: str) -> Reply:
    if len(line) == MAX_LINE_CHARACTERS:
        raise UserError(f"{where}: it has over {MAX_LINE_CHARACTERS:,} characters. {_ADVICE}.")
    try:
        # Files that were joined with `cat` can have a byte-order mark on any line.
        return read_reply(json.loads(line.lstrip("\ufeff")))
    except (json.JSONDecodeError, RecursionError):
        raise UserError(
            f"{where}: it is not whole JSON. {_ADVICE}: remove a line that was cut short, "
            "or join an indented reply with `jq -c`."
        ) from None
    except ValueError as error:
        raise UserError(f"{where}: {error}. {_ADVICE}.") from None

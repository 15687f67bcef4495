"""Reads a file of `/states/all` replies, one a line."""

import gzip
import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from flight_delays.errors import UserError
from flight_delays.live.opensky.rows import Reply, read_reply

MAX_LINE_CHARACTERS = 32_000_000
"""A reply for the whole world has about two million."""
_ADVICE = "Each line must be one reply of OpenSky's /states/all"


def read_recording(path: Path) -> Iterator[Reply]:
    """In order of time, with replies of the same time joined. Every line is checked first."""
    # A database with no name is a temporary file, so a recording of any size can be sorted.
    with closing(sqlite3.connect("")) as db:
        db.execute("create table replies (time, line)")
        db.execute("create index by_time on replies (time)")
        db.executemany("insert into replies values (?, ?)", _timed_lines(path))
        lines = db.execute("select time, line from replies order by time, rowid")
        for time, group in groupby(lines, itemgetter(0)):
            replies = (read_reply(json.loads(line)) for _, line in group)
            yield Reply(time, [row for reply in replies for row in reply.rows])


def _timed_lines(path: Path) -> Iterator[tuple[int, str]]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8") as file:
            lines = iter(partial(file.readline, MAX_LINE_CHARACTERS), "")
            for number, line in enumerate(lines, 1):
                where = f"{path}, line {number}"
                if len(line) == MAX_LINE_CHARACTERS:
                    raise UserError(f"{where}: it has over {len(line):,} characters. {_ADVICE}.")
                # Files that were joined with `cat` can have a byte-order mark on any line.
                if text := line.lstrip("\ufeff").strip():
                    yield _read_line(text, where).time, text
    except UnicodeDecodeError:
        raise UserError(
            f"{path} is not UTF-8 text. Save it as UTF-8; or, if it is gzipped, name it .gz."
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UserError(f"{path} is not a whole gzip file ({error}). Copy it again.") from None


def _read_line(line: str, where: str) -> Reply:
    try:
        return read_reply(json.loads(line))
    except (json.JSONDecodeError, RecursionError):
        raise UserError(
            f"{where}: it is not whole JSON. {_ADVICE}: remove a line that was cut short, "
            "or join an indented reply with `jq -c`."
        ) from None
    except ValueError as error:
        raise UserError(f"{where}: {error}. {_ADVICE}.") from None

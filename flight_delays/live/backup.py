"""Dumps the live database, and puts a dump's rows back."""

import os
import re
import shutil
import subprocess
from collections import deque
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from importlib.resources import files
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import psycopg
from filelock import FileLock
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.live.database import database_url
from flight_delays.live.scoring.tables import TIMES, connected, newest

_COPY = re.compile(rb'COPY [\w"]+\.(\w+) \(([\w", ]+)\) FROM stdin;\n')
_END_OF_ROWS = b"\\.\n"
_SECRETS = ("password", "sslpassword")


def _call(
    program: str,
    *words: str | Path,
    output: IO[bytes] | None = None,
    env: Mapping[str, str] | None = None,
) -> None:
    if not shutil.which(program):
        raise UserError(
            f"{program} is not on PATH. Install PostgreSQL's client, no older than the server. "
            "On Debian: apt install postgresql-client"
        )
    done = subprocess.run([program, *words], stdout=output, stderr=subprocess.PIPE, env=env)
    if done.returncode:
        raise UserError(f"Nothing was changed. {done.stderr.decode(errors='replace').strip()}")


def back_up(home: Home, kept: int) -> Path:
    """Older dumps are deleted only once the new one is whole."""
    # This explains a bad address without repeating it, which pg_dump would.
    with connected():
        address = conninfo_to_dict(database_url())
    password = {"PGPASSWORD": str(address["password"])} if "password" in address else {}
    public = make_conninfo("", **{k: v for k, v in address.items() if k not in _SECRETS})
    folder = home.live / "backups"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = folder / ".draft"
    with FileLock(folder.with_suffix(".lock")):
        dump = folder / f"live-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.dump"
        try:
            draft.touch(mode=0o600)
            words = ["--format=custom", "--no-password", f"--dbname={public}", f"--file={draft}"]
            _call("pg_dump", *words, env=os.environ | password)
            draft.replace(dump)
        finally:
            draft.unlink(missing_ok=True)
        others = sorted(set(folder.glob("live-????????T??????Z.dump")) - {dump}, reverse=True)
        for old in others[kept - 1 :]:
            old.unlink()
    return dump


def restore_dump(dump: Path, replace: bool) -> dict[str, int]:
    """In one transaction. Returns each table's rows.

    Only rows are taken from the dump, so one from an earlier release fits today's tables, and any
    other tables in the database are left alone.
    """
    tables = _own_tables()
    with TemporaryFile() as script, connected() as db:
        [(schema,)] = db.execute("select current_schema()")
        words = ["--data-only", f"--schema={schema}", "--file=-"]
        _call("pg_restore", *words, dump.resolve(), output=script)
        with db.transaction():
            _on_each(db, "lock table {}", tables)
            before = _extent(db)
            # The dump has its own list of the days that wait to be scored.
            _on_each(db, "truncate {0}; alter table {0} disable trigger user", tables)
            script.seek(0)
            rows = _load(db, script, tables, dump)
            _on_each(db, "alter table {} enable trigger user", tables)
            lost = [name for name, now in _extent(db).items() if _is_less(now, before[name])]
            if lost and not replace:
                raise UserError(
                    f"The database has newer or more rows than {dump}, in {', '.join(lost)}. "
                    "Nothing was changed. To discard them, add --replace."
                )
    return rows


def _own_tables() -> list[str]:
    scripts = (file.read_text("utf-8") for file in (files(__package__) / "migrations").iterdir())
    return sorted(name for text in scripts for name in re.findall(r"create table (\w+)", text))


def _on_each(db: psycopg.Connection, statement: str, tables: list[str]) -> None:
    for table in tables:
        db.execute(sql.SQL(statement).format(sql.Identifier(table)))


_Extent = tuple[int, float]


def _extent(db: psycopg.Connection) -> dict[str, _Extent]:
    """The rows and the newest time of each table that cannot be worked out from the others."""
    found = {}
    for table in TIMES:
        [(count,)] = db.execute(sql.SQL("select count(*) from {}").format(sql.Identifier(table)))
        found[table] = count, time.timestamp() if (time := newest(db, table)) else 0
    return found


def _is_less(one: _Extent, other: _Extent) -> bool:
    return one[0] < other[0] or one[1] < other[1]


def _sections(script: IO[bytes]) -> Iterator[tuple[str, str, Iterator[bytes]]]:
    """Each table's name, columns and lines."""
    for line in script:
        if header := _COPY.fullmatch(line):
            lines = takewhile(_END_OF_ROWS.__ne__, script)
            yield header[1].decode(), header[2].decode(), lines
            # Rows that were passed over must not be taken for statements.
            deque(lines, maxlen=0)


def _load(
    db: psycopg.Connection, script: IO[bytes], tables: list[str], dump: Path
) -> dict[str, int]:
    rows: dict[str, int] = {}
    known = {number for (number,) in db.execute("select number::text from migrations")}
    for table, columns, lines in _sections(script):
        if table == "migrations" and {line.decode().strip() for line in lines} - known:
            raise UserError(f"A later release wrote {dump}. Upgrade flight-delays.")
        if table in tables:
            cursor = db.cursor()
            with cursor.copy(f"copy {table} ({columns}) from stdin".encode()) as copy:
                for line in lines:
                    copy.write(line)
            rows[table] = cursor.rowcount
    if "latest_positions" not in rows:
        raise UserError(f"{dump} is not a dump of the live database. Nothing was changed.")
    return rows

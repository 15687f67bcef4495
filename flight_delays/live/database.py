"""The live database: connecting to it, and bringing its schema up to date."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files

import psycopg
from psycopg.conninfo import conninfo_to_dict

from flight_delays.errors import UserError
from flight_delays.home import DATABASE_VARIABLE

_MIGRATION_LOCK = 0x666C6967


def database_url() -> str:
    if not (url := os.environ.get(DATABASE_VARIABLE)):
        raise UserError(
            f"Set {DATABASE_VARIABLE} to a PostgreSQL database, such as "
            "postgresql://flights@127.0.0.1/live, with the password in PGPASSWORD."
        )
    # Errors repeat the host, port and database, where an unescaped password ends up.
    with suppress(psycopg.ProgrammingError):
        parts = conninfo_to_dict(url)
        has_ports = re.fullmatch("[0-9,]*", str(parts.get("port", "")))
        if has_ports and "@" not in f"{parts.get('host')}{parts.get('dbname')}":
            return url
    raise UserError(
        f"{DATABASE_VARIABLE} is not a PostgreSQL address. If its password has signs such as @ or "
        "/, give it in PGPASSWORD."
    )


def open_database() -> psycopg.Connection:
    """In UTC and in autocommit, with every migration applied."""
    try:
        db = psycopg.connect(database_url(), autocommit=True, connect_timeout=10)
    except psycopg.OperationalError as error:
        raise UserError(f"The live database cannot be reached: {error}") from None
    db.execute("set time zone 'UTC'")
    _migrate(db)
    return db


@contextmanager
def database_errors() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise UserError(f"The live database failed: {error}") from None


def _migrate(db: psycopg.Connection) -> None:
    scripts = {int(f.name[:3]): f for f in (files(__package__) / "migrations").iterdir()}
    with db.transaction():
        db.execute("select pg_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
        db.execute("create table if not exists migrations (number integer primary key)")
        applied = {number for (number,) in db.execute("select number from migrations")}
        if applied - set(scripts):
            raise UserError("A later release wrote the live database. Upgrade flight-delays.")
        for number in sorted(set(scripts) - applied):
            db.execute(scripts[number].read_bytes())
            db.execute("insert into migrations values (%s)", [number])

"""Reads the lake with DuckDB, straight from the Parquet files that the manifest lists."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import duckdb

from flight_contracts.tables import TABLES
from flight_contracts.types import Column, Table
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import Manifest, read_manifest
from flight_delays.storage.blob import Blob
from flight_delays.storage.files import Place, all_on_disk

# Long histories run no slower under this limit, and need a third of the memory.
WORK_MEMORY = "1GB"


def connect(home: str | os.PathLike[str] | None = None) -> duckdb.DuckDBPyConnection:
    """A DuckDB connection with a view of each table, as published at this moment.

    It takes no lock, and does not see later runs: connect again for those.
    """
    place = Home.find(home)
    manifest = read_manifest(place)
    if not place.bucket:
        return open_views(place, manifest, TABLES.values())
    from flight_delays.storage.filesystem import BucketFiles

    # A query may touch any part of any table, so it reads ranges where others fetch whole files.
    db = open_views(place, manifest, [])
    db.register_filesystem(BucketFiles(place.bucket))
    for table in TABLES.values():
        files = [f for f in published_files(place, manifest, table) if isinstance(f, Blob)]
        query = _read_parquet(table, (f"{BucketFiles.protocol}://{file.key}" for file in files))
        db.execute(f"create view {table.name} as {query}")
    return db


def require_lake(home: Home, manifest: Manifest) -> None:
    if not manifest["tables"]:
        raise UserError(
            f"There is no lake in {home.stored}. Load one with `flight-delays run`, "
            "or name another home with --home."
        )


def open_views(
    home: Home, manifest: Manifest, tables: Iterable[Table]
) -> duckdb.DuckDBPyConnection:
    require_lake(home, manifest)
    db = open_duckdb()
    for table in tables:
        create_view(db, table, published_files(home, manifest, table))
    return db


def open_duckdb(scratch: Path | None = None, file: Path | None = None) -> duckdb.DuckDBPyConnection:
    """A quiet connection in UTC. With a scratch folder, memory is capped and spills there."""
    db = duckdb.connect(file or ":memory:")
    db.execute("set global TimeZone = 'UTC'; set enable_progress_bar = false")
    if scratch:
        db.execute(f"set memory_limit = '{WORK_MEMORY}'")
        db.execute(f"set temp_directory = {quote(str(scratch / 'spill'))}")
    return db


def published_files(
    home: Home, manifest: Manifest, table: Table, periods: Iterable[str] | None = None
) -> list[Place]:
    files = manifest["tables"][table.name]["files"] if table.name in manifest["tables"] else {}
    folder = home.table(table.name)
    chosen = sorted(files if periods is None else periods)
    return [folder / name for period in chosen for name in files.get(period, [])]


def create_view(db: duckdb.DuckDBPyConnection, table: Table, files: Iterable[Place]) -> None:
    db.execute(f"create or replace view {table.name} as {table_query(table, files)}")


def table_query(table: Table, files: Iterable[Place]) -> str:
    """SQL for the table's columns. A monthly table's files are in period=… folders.

    A column that is newer than a file is null there. Stating the schema gives that without
    opening every file first, as `union_by_name` would.
    """
    return _read_parquet(table, (glob.escape(str(file)) for file in all_on_disk(files)))


def _read_parquet(table: Table, files: Iterable[str]) -> str:
    if paths := ", ".join(map(quote, files)):
        hive = "true, hive_types = {'period': varchar}" if table.monthly else "false"
        names = ", ".join(f'"{name}"' for name in table.names)
        schema = ", ".join(
            f"'{c.name}': {{name: '{c.name}', type: '{sql_type(c)}', default_value: null}}"
            for c in table.columns
            if c.name != "period"
        )
        options = f"schema = map {{{schema}}}, hive_partitioning = {hive}"
        return f"select {names} from read_parquet([{paths}], {options})"
    nulls = ", ".join(f'null::{sql_type(c)} as "{c.name}"' for c in table.columns)
    return f"select {nulls} where false"


def sql_type(column: Column) -> str:
    return "timestamptz" if column.type == "timestamp" else column.type


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def fetch_dicts(db: duckdb.DuckDBPyConnection, query: str) -> list[dict[str, Any]]:
    result = db.sql(query)
    return [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]

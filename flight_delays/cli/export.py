"""Writes a result as CSV, JSON or Parquet."""

import shutil
import sys
import tempfile
from pathlib import Path

import duckdb

from flight_delays.errors import UserError
from flight_delays.lake.reader import quote

_COPY_OPTIONS = {
    "csv": "format csv",
    "json": "format json, array true",
    "parquet": "format parquet",
}


def write_result(
    db: duckdb.DuckDBPyConnection, result: duckdb.DuckDBPyRelation, format_: str, file: Path | None
) -> None:
    """To the file, or else to standard output."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            _export(db, result, format_, file or Path(folder, "result"))
        except duckdb.IOException as error:
            raise UserError(str(error)) from None
        if not file:
            with Path(folder, "result").open("rb") as written:
                shutil.copyfileobj(written, sys.stdout.buffer)


def export_format(output: Path, format_: str | None) -> str:
    suffix = output.suffix.lower().removeprefix(".")
    if suffix in _COPY_OPTIONS and format_ not in (None, suffix):
        raise UserError(f"--format {format_} does not fit {output.name}. Leave --format out.")
    if (format_ or suffix) not in _COPY_OPTIONS:
        raise UserError(
            f"Cannot tell how to write {output.name}. End it in .csv, .parquet or .json."
        )
    return format_ or suffix


def _export(
    db: duckdb.DuckDBPyConnection, result: duckdb.DuckDBPyRelation, format_: str, file: Path
) -> None:
    if format_ == "csv":
        columns = zip(result.columns, result.types, strict=True)
        result = result.project(", ".join(_as_text(name, type_.id) for name, type_ in columns))
    db.execute(f"copy (from result) to {quote(str(file))} ({_COPY_OPTIONS[format_]})")


def _as_text(name: str, type_: str) -> str:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    column = '"' + name.replace('"', '""') + '"'
    if type_ != "varchar":
        return column
    risky = rf"regexp_matches({column}, '^[-+=@\t\r]') and try_cast({column} as double) is null"
    return f"if({risky}, '''' || {column}, {column}) as {column}"

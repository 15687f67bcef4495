"""Writes a result as CSV, JSON or Parquet."""

import re
import shutil
import sys
import tempfile
from pathlib import Path

import duckdb
from duckdb.sqltypes import DuckDBPyType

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
    if respell := {"csv": _for_csv, "json": _for_json}.get(format_):
        columns = ('"' + name.replace('"', '""') + '"' for name in result.columns)
        typed = zip(columns, result.types, strict=True)
        result = result.project(", ".join(f"{respell(c, type_)} as {c}" for c, type_ in typed))
    db.execute(f"copy (from result) to {quote(str(file))} ({_COPY_OPTIONS[format_]})")


def _for_csv(column: str, type_: DuckDBPyType) -> str:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    if type_.id != "varchar":
        return column
    risky = rf"regexp_matches({column}, '^[-+=@\t\r]') and try_cast({column} as double) is null"
    return f"if({risky}, '''' || {column}, {column})"


def _for_json(column: str, type_: DuckDBPyType) -> str:
    """JSON has no NaN or infinity, so they become null, inside lists and structs too."""
    if not re.search("FLOAT|DOUBLE|JSON|VARIANT", str(type_)):
        return column
    # A control character, which JSON never holds, follows each string and replaces each of those.
    pattern = quote(r'("(?:[^"\\]|\\.)*")|NaN|-?Infinity')
    marked = rf"regexp_replace(to_json({column}), {pattern}, '\1' || chr(1), 'g')"
    return f"""replace(replace({marked}, '"' || chr(1), '"'), chr(1), 'null')::json"""

"""`sql`: runs a query on the published tables, and prints or exports the result."""

import shutil
import sys
import tempfile
from pathlib import Path

import duckdb

from flight_contracts.tables import TABLES
from flight_delays.cli.text import table
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.reader import connect, quote

_MAX_TABLE_ROWS = 1000
_COPY_OPTIONS = {
    "csv": "format csv",
    "json": "format json, array true",
    "parquet": "format parquet",
}
_NUMBER_TYPES = ("int", "float", "double", "decimal")


def run_query(home: Home, query: str, format_: str | None, output: Path | None) -> None:
    if output:
        format_ = _export_format(output, format_)
    with connect(home.root) as db:
        try:
            result = db.sql(query)
            if result is None:
                raise UserError("That statement returns no rows, and changes nothing in the lake.")
            # DuckDB finds the variable by name, and gives any repeated column name a suffix.
            result = db.sql("from result")
            if output:
                _export(db, result, str(format_), output)
            elif format_ in _COPY_OPTIONS:
                with tempfile.TemporaryDirectory() as folder:
                    _export(db, result, format_, Path(folder, "result"))
                    with Path(folder, "result").open("rb") as file:
                        shutil.copyfileobj(file, sys.stdout.buffer)
            else:
                _print_table(result)
        except duckdb.CatalogException as error:
            raise UserError(f"{error}\nThe tables are: {', '.join(TABLES)}.") from None
        except duckdb.Error as error:
            raise UserError(str(error)) from None


def _export_format(output: Path, format_: str | None) -> str:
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


def _print_table(result: duckdb.DuckDBPyRelation) -> None:
    numbers = [n for n, t in enumerate(result.types) if t.id.endswith((*_NUMBER_TYPES, "integer"))]
    rows = result.limit(_MAX_TABLE_ROWS + 1).project("coalesce(columns(*)::varchar, '')").fetchall()
    print(table(result.columns, rows[:_MAX_TABLE_ROWS], right=numbers))
    if len(rows) > _MAX_TABLE_ROWS:
        print(
            f"These are the first {_MAX_TABLE_ROWS:,} rows. For all, use --format csv or --output.",
            file=sys.stderr,
        )

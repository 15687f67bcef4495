"""`sql`: runs a query on the published tables, and prints or exports the result."""

import sys
from pathlib import Path

import duckdb

from flight_contracts.tables import TABLES
from flight_delays.cli.export import export_format, write_result
from flight_delays.cli.text import table
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.reader import connect

_MAX_TABLE_ROWS = 1000
_NUMBER_TYPES = ("int", "float", "double", "decimal")


def run_query(home: Home, query: str, format_: str | None, output: Path | None) -> None:
    if output:
        format_ = export_format(output, format_)
    with connect(home.root) as db:
        try:
            result = db.sql(query)
            if result is None:
                raise UserError("That statement returns no rows, and changes nothing in the lake.")
            # DuckDB finds the variable by name, and gives any repeated column name a suffix.
            result = db.sql("from result")
            if format_ and format_ != "table":
                write_result(db, result, format_, output)
            else:
                _print_table(result)
        except duckdb.CatalogException as error:
            raise UserError(f"{error}\nThe tables are: {', '.join(TABLES)}.") from None
        except duckdb.Error as error:
            raise UserError(str(error)) from None


def _print_table(result: duckdb.DuckDBPyRelation) -> None:
    numbers = [n for n, t in enumerate(result.types) if t.id.endswith((*_NUMBER_TYPES, "integer"))]
    rows = result.limit(_MAX_TABLE_ROWS + 1).project("coalesce(columns(*)::varchar, '')").fetchall()
    print(table(result.columns, rows[:_MAX_TABLE_ROWS], right=numbers))
    if len(rows) > _MAX_TABLE_ROWS:
        print(
            f"These are the first {_MAX_TABLE_ROWS:,} rows. For all, use --format csv or --output.",
            file=sys.stderr,
        )

"""Staged Parquet: a table's new rows, written and checked where no reader looks."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from flight_contracts.types import Column, Table
from flight_delays.lake.manifest import WHOLE
from flight_delays.lake.reader import quote, sql_type
from flight_delays.storage.files import Place

COMPRESSION = "zstd"

_ARROW_TYPES = {
    "string": pa.string(),
    "integer": pa.int32(),
    "long": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us", "UTC"),
}


def arrow_schema(columns: Iterable[Column]) -> pa.Schema:
    return pa.schema([(column.name, _ARROW_TYPES[column.type]) for column in columns])


def stored_columns(table: Table) -> list[Column]:
    """The columns inside a data file. The period is in its folder's name."""
    return [column for column in table.columns if column.name != "period"]


def read_footer(file: Place) -> pq.FileMetaData:
    with file.open("rb") as data:
        return pq.read_metadata(data)


def count_rows(files: Iterable[Place]) -> int:
    return sum(read_footer(file).num_rows for file in files)


def parquet_files(folder: Place) -> list[Place]:
    return sorted(folder.glob("*.parquet"), key=str)


@dataclass(frozen=True)
class Staged:
    """The place for one month of a table, or for all of a table that is not monthly."""

    root: Place
    table: Table
    period: str = WHOLE

    @property
    def partition(self) -> str:
        return f"period={self.period}" if self.period else ""

    @property
    def folder(self) -> Place:
        return self.root / self.table.name / self.partition

    def files(self) -> list[Place]:
        return parquet_files(self.folder)

    def rows(self) -> int:
        return count_rows(self.files())

    def write_rows(self, rows: Iterable[Mapping[str, object]]) -> "Staged":
        schema = arrow_schema(stored_columns(self.table))
        return self.write_table(pa.Table.from_pylist(list(rows), schema))

    def write_table(self, rows: pa.Table, name: str = "rows") -> "Staged":
        """Rows that are written under another name are added; under the same, they replace."""
        schema = arrow_schema(stored_columns(self.table))
        data = rows.select(schema.names).cast(schema)
        content = pa.BufferOutputStream()
        pq.write_table(data, content, compression=COMPRESSION)
        self._new_file(name).write_bytes(content.getvalue().to_pybytes())
        return self

    def write_query(self, db: duckdb.DuckDBPyConnection, query: str) -> "Staged":
        """Writes the table's columns, by name and in their declared types, from a query."""
        columns = ", ".join(
            f'"{c.name}"::{sql_type(c)} as "{c.name}"' for c in stored_columns(self.table)
        )
        target = quote(str(self._new_file()))
        db.execute(
            f"copy (select {columns} from ({query})) to {target} (compression {COMPRESSION})"
        )
        return self

    def _new_file(self, name: str = "rows") -> Place:
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder / f"{name}.parquet"

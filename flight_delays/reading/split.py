"""Finds a flight file's months from its rows, and writes each month as Parquet of text."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from flight_contracts.contract import DATE_COLUMNS, FLIGHT_COLUMNS
from flight_delays.errors import CheckError
from flight_delays.periods import period_of
from flight_delays.reading.dates import DateCells, resolve_dates, stated_month
from flight_delays.reading.numbers import blank_to_null, respell_number
from flight_delays.reading.rows import CsvFile

_JOIN = "\x1f"
_MAX_DATE_SPELLINGS = 1_000_000

# NA is a carrier, so codes are never taken for blanks.
_RESPELL: dict[str, Callable[[str], str | None]] = {
    **{
        column.source: partial(respell_number, is_clock=column.unit == "hhmm")
        for column in FLIGHT_COLUMNS
        if column.source and column.type != "string"
    },
    **dict.fromkeys(("Tail_Number", "CancellationCode", "Div1Airport"), blank_to_null),
}


@dataclass(frozen=True)
class Calendar:
    dates: Mapping[DateCells, date | None]
    periods: list[str]
    usual: str

    def period(self, key: str) -> str:
        """A row with no readable date still needs a month, in whose rejects it is counted."""
        cells = _cells(key)
        day = self.dates.get(cells) or stated_month(cells)
        return period_of(day) if day and period_of(day) in self.periods else self.usual

    def text(self, key: str) -> str | None:
        cells = _cells(key)
        day = self.dates.get(cells)
        if day:
            return day.isoformat()
        if stated := "/".join(filter(None, cells[1:])):
            return f"{cells.text} (Year/Month/Day {stated})".strip()
        return cells.text or None


def read_calendar(file: CsvFile) -> Calendar:
    """One pass over the date columns alone."""
    counts: Counter[DateCells] = Counter()
    for rows in file.batches(DATE_COLUMNS):
        for found in pc.value_counts(_date_keys(rows)).to_pylist():
            counts[_cells(found["values"])] += found["counts"]
        if len(counts) > _MAX_DATE_SPELLINGS:
            raise CheckError("schema", f"The date column of {file.name} does not hold dates.")
    if not counts:
        raise CheckError("rows_match_file", f"{file.name} has a header and no rows.")
    dates = resolve_dates(counts, file.name)
    months: Counter[str] = Counter()
    for cells, day in dates.items():
        if day:
            months[period_of(day)] += counts[cells]
    if not months:
        example = " ".join(filter(None, next(iter(counts))))
        message = f"No date in {file.name} can be read, such as {example!r}. Write YYYY-MM-DD."
        raise CheckError("schema", message)
    return Calendar(dates, sorted(months), max(sorted(months), key=months.__getitem__))


def split_by_month(file: CsvFile, folder: Path) -> dict[str, Path]:
    """Each month's file has the columns that were present, and a FlightDate of YYYY-MM-DD."""
    calendar = read_calendar(file)
    paths = {period: folder / f"{period}.parquet" for period in calendar.periods}
    names = list(dict.fromkeys(["FlightDate", *file.header.present]))
    schema = pa.schema([(name, pa.string()) for name in names])
    with ExitStack() as stack:
        writers: dict[str, pq.ParquetWriter] = {}
        for rows in file.batches():
            keys = _date_keys(rows)
            columns = {name: rows[name] for name in rows.column_names}
            columns |= {n: map_distinct(rows[n], f) for n, f in _RESPELL.items() if n in columns}
            rows = pa.table(columns | {"FlightDate": map_distinct(keys, calendar.text)}, schema)
            periods = map_distinct(keys, calendar.period)
            for period in pc.unique(periods).to_pylist():
                if period not in writers:
                    writer = pq.ParquetWriter(paths[period], schema, compression="zstd")
                    writers[period] = stack.enter_context(writer)
                writers[period].write_table(rows.filter(pc.equal(periods, period)))
    return paths


def _date_keys(rows: pa.Table) -> pa.ChunkedArray:
    cells = [rows[name] if name in rows.column_names else "" for name in DATE_COLUMNS]
    return pc.binary_join_element_wise(*cells, _JOIN, null_handling="replace")


def _cells(key: str) -> DateCells:
    return DateCells(*key.split(_JOIN, len(DATE_COLUMNS) - 1))


def map_distinct(column: pa.ChunkedArray, function: Callable[[str], str | None]) -> pa.ChunkedArray:
    """Calls the function once for each distinct value."""
    values = pc.unique(column).drop_null()
    results = pa.array([function(value) for value in values.to_pylist()], pa.string())
    return results.take(pc.index_in(column, values))

"""Reads the flights to score, from a file or from records, as text under fixed names."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from flight_contracts.contract import OPERATING_CARRIER, SOURCE_NAME_BY_SPELLING, spelling
from flight_delays.errors import UserError
from flight_delays.reading.header import Vocabulary, find_header, match_columns

# A national month has 600,000 flights, and takes 300 MB with all of BTS's columns.
MAX_FLIGHTS = 1_000_000
MAX_BYTES = 500 * 10**6

_ALSO = {
    "Reporting_Airline": ("airline", "airline code", "carrier code"),
    "Origin": ("from", "origin airport", "departure airport"),
    "Dest": ("to", "destination", "dest airport", "destination airport", "arrival airport"),
    "Flight_Number_Reporting_Airline": ("number", "flight no", "flight nr"),
    "FlightDate": ("departure date", "dep date", "local date"),
    "CRSDepTime": (
        *("time", "local time", "departure", "departs", "departure time", "local departure time"),
        *("scheduled time", "scheduled departure", "scheduled departure time", "std"),
        *("sched dep", "sched dep hhmm", "sched dep local", "dep time local", "dep local"),
    ),
}
# For each thing that is asked for, the columns that can hold it, the best first.
_FIELDS = {
    "date": ("FlightDate",),
    "year": ("Year",),
    "month": ("Month",),
    "day": ("DayofMonth",),
    "carrier": OPERATING_CARRIER[1:],
    "origin": ("Origin",),
    "dest": ("Dest",),
    "time": ("CRSDepTime", "DepTime"),
    "number": ("Flight_Number_Reporting_Airline",),
}
_SCHEDULE = Vocabulary(
    "a flight",
    SOURCE_NAME_BY_SPELLING | {spelling(o): name for name, all_ in _ALSO.items() for o in all_},
    {},
)
_WANTED = "date, carrier, origin, dest and time, and optionally flight_number"


@dataclass(frozen=True)
class Typed:
    """A flight as it was given."""

    place: str
    """Where, for messages."""
    date: str
    year: str
    month: str
    day: str
    carrier: str
    origin: str
    dest: str
    time: str
    number: str


def read_schedule(file: Path) -> list[Typed]:
    if not file.is_file():
        raise UserError(f"{file} is not a file. Name a CSV or Parquet file of flights.")
    if file.stat().st_size > MAX_BYTES:
        raise UserError(f"{file.name} is over the limit of {MAX_BYTES // 10**6} MB. Split it.")
    content = file.read_bytes()
    rows = _parquet(content, file.name) if content.startswith(b"PAR1") else _csv(content, file.name)
    return _limited(rows, file.name)


def from_records(records: Iterable[Mapping[str, object]]) -> list[Typed]:
    def typed() -> Iterator[Typed]:
        layouts: dict[tuple[str, ...], dict[str, int]] = {}
        for n, record in enumerate(records, 1):
            if (names := tuple(record)) not in layouts:
                fields = match_columns(list(map(str, names)), f"Row {n}", _SCHEDULE)
                layouts[names] = _places(fields, f"Row {n}")
            yield _typed(f"Row {n}", list(record.values()), layouts[names])

    return _limited(typed(), "The request")


def _limited(rows: Iterator[Typed], name: str) -> list[Typed]:
    flights = list(islice(rows, MAX_FLIGHTS + 1))
    if not flights:
        raise UserError(f"{name} has no flights.")
    if len(flights) > MAX_FLIGHTS:
        raise UserError(f"{name} is over the limit of {MAX_FLIGHTS:,} flights. Split it.")
    return flights


def _places(fields: Sequence[str | None], name: str) -> dict[str, int]:
    places = {
        wanted: fields.index(next(option for option in options if option in fields))
        for wanted, options in _FIELDS.items()
        if set(options) & set(fields)
    }
    if lacking := [field for field in ("carrier", "origin", "dest", "time") if field not in places]:
        raise UserError(f"{name} has no column for {' or '.join(lacking)}. It needs {_WANTED}.")
    return places


def _typed(place: str, cells: Sequence[object], places: Mapping[str, int]) -> Typed:
    given = {field: cells[n] for field, n in places.items() if n < len(cells)}
    text = {field: str(cell).strip() for field, cell in given.items() if cell is not None}
    return Typed(place, **(dict.fromkeys(_FIELDS, "") | text))


def _csv(content: bytes, name: str) -> Iterator[Typed]:
    text = content.decode("utf-8-sig", "replace")
    header = find_header(text[: 1 << 20], name, _SCHEDULE)
    if header is None:
        raise UserError(f"{name} is not CSV in UTF-8, or Parquet, with a header of {_WANTED}.")
    places, top = _places(header.fields, name), text[: header.end].encode()[: header.end].decode()
    lines = io.StringIO(text[len(top) :], newline="")
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    above, heading = len(top.splitlines()), [cell.strip() for cell in header.cells]
    try:
        for cells in reader:
            cells, place = (
                [cell.strip() for cell in cells],
                f"Row {above + reader.line_num} of {name}",
            )
            if any(cells[len(heading) :]):
                raise UserError(
                    f"{place} has {len(cells)} fields, and its header has {len(heading)}."
                )
            if any(cell.count(header.separator) > 3 and "\n" in cell for cell in cells):
                raise csv.Error("a quote is left open")
            if any(cells) and cells != heading:
                yield _typed(place, cells, places)
    except csv.Error as error:
        raise UserError(f"Row {above + reader.line_num} of {name} is not CSV: {error}.") from None


def _parquet(content: bytes, name: str) -> Iterator[Typed]:
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        names = file.schema_arrow.names
        places = _places(match_columns(names, name, _SCHEDULE), name)
        inside = {field: n for n, field in enumerate(places)}
        batches = file.iter_batches(columns=[names[n] for n in places.values()])
        rows = (row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
        for n, cells in enumerate(rows, 1):
            yield _typed(f"Row {n} of {name}", cells, inside)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{name} is not valid Parquet: {error}") from None

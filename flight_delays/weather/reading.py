"""Reads a weather file, as IEM sent it or a spreadsheet saved it, into IEM's own spelling."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from flight_contracts.weather import (
    CLOUD_LAYERS,
    MEASURES,
    REPORT_COLUMNS,
    REPORT_NAME_BY_SPELLING,
)
from flight_delays.errors import UserError
from flight_delays.reading.header import Vocabulary
from flight_delays.reading.numbers import blank_to_null
from flight_delays.reading.rows import CsvFile
from flight_delays.reading.split import map_distinct
from flight_delays.weather.stations import iem_id
from flight_delays.weather.times import resolve_times

REPORTS = Vocabulary(
    "a weather report", REPORT_NAME_BY_SPELLING, {"station": [["station"]], "time": [["valid"]]}
)
SCHEMA = pa.schema([(name, pa.string()) for name in REPORT_COLUMNS])

_THOUSANDS = re.compile(r"^([1-9][0-9]?)[,.' \u00a0\u202f]([0-9]{3})(?![0-9])")
_STATED_ZONE = re.compile(r"#DEBUG: Time Zone\s*->\s*([\w/+-]+)")


def _code(text: str) -> str:
    """A spreadsheet takes -RA for a formula, and marks it as one or as text."""
    return (blank_to_null(text) or "M").strip().lstrip("='").upper()


def _number(text: str, large: bool = False) -> str:
    """Only cloud heights and pressures reach a thousand. Elsewhere a comma is a decimal mark."""
    text = _code(text).replace("−", "-")
    return (_THOUSANDS.sub(r"\1\2", text) if large else text).replace(",", ".")


_RESPELL: dict[str, Callable[[str], str]] = {
    "station": iem_id,
    "wxcodes": _code,
    **{m.source: partial(_number, large=m.bounds[1] >= 1000) for m in MEASURES},
    **{cover: _code for cover, _ in CLOUD_LAYERS},
    **{height: partial(_number, large=True) for _, height in CLOUD_LAYERS},
}


def read_times(file: CsvFile) -> tuple[dict[str, str], str | None]:
    """Each time in the file, respelt; and a note if some rows have none that can be read."""
    with file.text.open("rb") as text:
        zone = _STATED_ZONE.search(text.read(file.header.end).decode())
    if zone and zone[1].removeprefix("Etc/") not in ("UTC", "GMT"):
        raise UserError(f"The times in {file.name} are in {zone[1]}. Download it again in UTC.")
    cells = pa.chunked_array(
        [rows["valid"].combine_chunks() for rows in file.batches(["station", "valid"])], pa.string()
    ).fill_null("")
    times = resolve_times(pc.unique(cells).to_pylist(), file.name)
    lost = cells.filter(pc.invert(pc.is_in(cells, pa.array(times, pa.string()))))
    if not len(lost):
        return times, None
    return times, (
        f"{len(lost):,} of {len(cells):,} rows of {file.name} were left out for their time, such "
        f"as {lost[0].as_py()[:40]!r}. Write it as YYYY-MM-DD HH:MM."
    )


def reports(file: CsvFile, times: Mapping[str, str]) -> Iterator[pa.Table]:
    """A missing value is M, and a column that the file lacks is null."""
    respell: dict[str, Callable[[str], str | None]] = {**_RESPELL, "valid": times.get}
    for rows in file.batches():
        columns = dict.fromkeys(REPORT_COLUMNS, pa.nulls(rows.num_rows, pa.string()))
        columns |= {name: rows[name].fill_null("M") for name in rows.column_names}
        columns |= {name: map_distinct(columns[name], f) for name, f in respell.items()}
        yield pa.table(columns, SCHEMA).filter(pc.field("valid").is_valid())

"""Reads a weather file, as IEM sent it or a spreadsheet saved it, into IEM's own spelling."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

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
_SCHEMA = pa.schema([(name, pa.string()) for name in REPORT_COLUMNS])

# The columns without which a row is left out: what each states, and how to write it.
_NEEDED = {"station": ("station", "IEM's id, such as JFK"), "valid": ("time", "YYYY-MM-DD HH:MM")}

_THOUSANDS = re.compile(r"^([1-9][0-9]?)[,.' \u00a0\u202f]([0-9]{3})(?![0-9])")
_STATED_ZONE = re.compile(r"#DEBUG: Time Zone\s*->\s*([\w/+-]+)")


def _code(text: str) -> str:
    """A spreadsheet takes -RA for a formula, and marks it as one or as text."""
    return (blank_to_null(text) or "M").strip().lstrip("='").upper()


def _number(text: str, large: bool = False) -> str:
    """Only cloud heights and pressures reach a thousand. Elsewhere a comma is a decimal mark."""
    text = _code(text).replace("−", "-")
    return (_THOUSANDS.sub(r"\1\2", text) if large else text).replace(",", ".")


def _station(text: str) -> str | None:
    """A file may hold stations that no flight uses, so only one that cannot be an id is a fault."""
    station = iem_id(blank_to_null(text) or "")
    return station if re.fullmatch("[0-9A-Z]{3,4}", station) else None


_RESPELL: dict[str, Callable[[str], str | None]] = {
    "station": _station,
    "wxcodes": _code,
    **{m.source: partial(_number, large=m.bounds[1] >= 1000) for m in MEASURES},
    **{cover: _code for cover, _ in CLOUD_LAYERS},
    **{height: partial(_number, large=True) for _, height in CLOUD_LAYERS},
}


def write_reports(file: CsvFile, parquet: Path) -> list[str]:
    """Returns a note for each kind of row that was left out. A missing value is M, and a column
    that the file lacks is null."""
    respell = _RESPELL | {"valid": _times(file).get}
    total, left_out, examples = 0, Counter[str](), dict[str, str]()
    with pq.ParquetWriter(parquet, _SCHEMA) as writer:
        for rows in file.batches():
            total += rows.num_rows
            columns = dict.fromkeys(REPORT_COLUMNS, pa.nulls(rows.num_rows, pa.string()))
            columns |= {name: rows[name].fill_null("M") for name in rows.column_names}
            columns |= {name: map_distinct(columns[name], f) for name, f in respell.items()}
            for name in _NEEDED:
                if unread := rows[name].filter(columns[name].is_null()):
                    left_out[name] += len(unread)
                    examples.setdefault(name, unread[0].as_py() or "")
            is_whole = pc.field("station").is_valid() & pc.field("valid").is_valid()
            writer.write_table(pa.table(columns, _SCHEMA).filter(is_whole))
    return [
        f"{left_out[name]:,} of {total:,} rows of {file.name} were left out for their {what}, such "
        f"as {examples[name][:40]!r}. Write it as {form}."
        for name, (what, form) in _NEEDED.items()
        if left_out[name]
    ]


def _times(file: CsvFile) -> dict[str, str]:
    """Each time in the file that can be read, respelt."""
    with file.text.open("rb") as text:
        zone = _STATED_ZONE.search(text.read(file.header.end).decode())
    if zone and zone[1].removeprefix("Etc/") not in ("UTC", "GMT"):
        raise UserError(f"The times in {file.name} are in {zone[1]}. Download it again in UTC.")
    batches = file.batches(["valid"])
    texts = {text for rows in batches for text in pc.unique(rows["valid"]).drop_null().to_pylist()}
    return resolve_times(texts, file.name)

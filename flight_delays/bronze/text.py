"""A landed file as a DataFrame of text: read by the engine itself where that is safe."""

from dataclasses import dataclass
from pathlib import Path

from pyspark.sql import DataFrame

from flight_delays.engines.base import Engine
from flight_delays.errors import CheckError
from flight_delays.lake.manifest import Landed
from flight_delays.lake.staging import count_rows, read_footer
from flight_delays.landing.land import unpacked_csv
from flight_delays.reading.header import find_header
from flight_delays.reading.rows import flight_files
from flight_delays.reading.split import split_by_month
from flight_delays.reading.unpack import MAX_LINE_BYTES, extract_csv
from flight_delays.storage.files import Place, beside, on_disk


@dataclass(frozen=True)
class Text:
    rows: DataFrame
    columns: list[str]
    unknown: list[str]
    count: int
    """The rows in the file, counted without the engine."""


def as_bts_wrote_it(
    engine: Engine, file: Landed, landing: Place, scratch: Path, staging: Place
) -> Text | None:
    """For an archive whose first line is a plain header. Nothing is read until it is written."""
    if not file["path"].endswith(".zip"):
        return None
    csv = unpacked_csv(scratch, file["sha256"])
    if not csv.exists():
        extract_csv(on_disk(landing / file["path"]), file["name"], csv)
    with csv.open("rb") as data:
        header = find_header(data.readline(MAX_LINE_BYTES).decode(errors="replace"), file["name"])
        lines = sum(chunk.count(b"\n") for chunk in iter(lambda: data.read(1 << 20), b""))
    if not header or header.separator != "," or header.padded or "FlightDate" not in header.fields:
        return None
    # A program that saves the file again, respelling it, also drops BTS's trailing comma.
    if header.cells[-1]:
        return None
    # Both engines apply a schema by position, so it is built from the header.
    names = [field or f"_dropped_{place}" for place, field in enumerate(header.fields)]
    rows = engine.spark.read.csv(
        engine.source(beside(csv, staging)),
        schema=", ".join(f"{name} string" for name in names),
        header=True,
        escape='"',
        mode="FAILFAST",
    )
    return Text(rows, header.present, header.unknown, lines)


def in_any_layout(
    engine: Engine, file: Landed, landing: Place, scratch: Path, staging: Place
) -> Text:
    pieces: list[Place] = [landing / file["path"]]
    unknown = file["unknown_columns"]
    if file["path"].endswith(".zip"):
        folder = scratch / file["sha256"]
        folder.mkdir()
        found = next(
            flight_files(unpacked_csv(scratch, file["sha256"]), file["name"], folder), None
        )
        if found is None:
            raise CheckError("schema", f"{file['name']} has no header that names BTS's columns.")
        pieces, unknown = list(split_by_month(found, folder).values()), found.header.unknown
    rows = engine.read(beside(piece, staging) for piece in pieces)
    return Text(rows, read_footer(pieces[0]).schema.names, unknown, count_rows(pieces))

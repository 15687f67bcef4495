"""Loads one month's CSV into staged bronze, and checks it against the file."""

import csv
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from flight_contracts.contract import SOURCE_COLUMNS
from flight_delays.bronze.dates import date_text, parse_date
from flight_delays.bronze.header import Header, read_header
from flight_delays.checks.results import SAMPLE_SIZE, Finding, same_count
from flight_delays.engines.base import Engine
from flight_delays.errors import CheckError
from flight_delays.lake.manifest import Landed
from flight_delays.lake.staging import Staged
from flight_delays.periods import describe, period_of


def load_bronze(
    engine: Engine, file: Path, archive: Landed, staged: Staged
) -> tuple[list[str], list[Finding]]:
    """Returns the source columns that the file has, and the checks' findings."""
    name = archive["name"]
    header = read_header(file, name)
    try:
        engine.write(_with_audit(_read_csv(engine, file, header), archive), staged.folder)
    except Exception:
        # The engines name no line, or the wrong one, so look for it here.
        for line, record in _records(file):
            if len(record) != len(header.fields):
                raise CheckError(
                    "schema",
                    f"Line {line:,} of {name} has {len(record)} fields, and its header has "
                    f"{len(header.fields)}. Mend the line, or download the file again.",
                ) from None
        raise
    rows = staged.rows()
    if not rows:
        raise CheckError("rows_match_file", f"{name} has a header and no rows.")
    return header.present, [
        *header.findings(),
        same_count("rows_match_file", _count_records(file, rows), rows),
        _rows_in_month(engine.read(staged.files()), header, staged.period),
    ]


def _read_csv(engine: Engine, file: Path, header: Header) -> DataFrame:
    # Both engines apply a schema by position, so it is built from the header.
    names = [field or f"_dropped_{place}" for place, field in enumerate(header.fields)]
    text = engine.spark.read.csv(
        engine.source(file),
        schema=", ".join(f"{name} string" for name in names),
        header=True,
        escape='"',
        mode="FAILFAST",
    )
    return text.selectExpr(
        *(name if name in names else f"cast(null as string) as {name}" for name in SOURCE_COLUMNS)
    )


def _with_audit(rows: DataFrame, archive: Landed) -> DataFrame:
    landed_at = int(datetime.fromisoformat(archive["landed_at"]).timestamp())
    return rows.withColumns(
        {
            "_source_sha256": F.lit(archive["sha256"]),
            "_source_file": F.lit(archive["name"]),
            "_landed_at": F.timestamp_seconds(F.lit(landed_at)),
        }
    )


def _records(file: Path) -> Iterator[tuple[int, list[str]]]:
    with file.open(encoding="utf-8-sig", errors="replace", newline="") as text:
        reader = csv.reader(text)
        yield from ((reader.line_num, record) for record in reader if record)


def _count_records(file: Path, expected: int) -> int:
    """Counts line ends, which is quick, and parses the file only if that count surprises."""
    with file.open("rb") as data:
        lines = sum(chunk.count(b"\n") for chunk in iter(lambda: data.read(1 << 20), b""))
    return expected if lines - 1 == expected else sum(1 for _ in _records(file)) - 1


def _rows_in_month(bronze: DataFrame, header: Header, period: str) -> Finding:
    counts = bronze.groupBy(date_text(header.present).alias("text")).count().collect()
    dated = [(day, rows) for text, rows in counts if (day := parse_date(text))]
    strays = sorted((day, rows) for day, rows in dated if period_of(day) != period)
    checked, failed = sum(rows for _, rows in dated), sum(rows for _, rows in strays)
    months = describe({period_of(day) for day, _ in strays})
    return Finding(
        "rows_in_month",
        checked,
        failed,
        [{"flight_date": day, "rows": rows} for day, rows in strays[:SAMPLE_SIZE]],
        note=f"{failed:,} of {checked:,} rows in the archive for {period} belong to another "
        f"month ({months}). Fetch the right file."
        if strays
        else "",
    )

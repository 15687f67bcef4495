"""Loads a month's landed files into staged bronze, and checks it against them."""

from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from flight_contracts.contract import BRONZE_COLUMNS, EXPECTED_COLUMNS, OPERATING_CARRIER, table_of
from flight_delays.bronze.text import Text, as_bts_wrote_it, in_any_layout
from flight_delays.checks.results import SAMPLE_SIZE, Finding, same_count
from flight_delays.engines.base import Engine
from flight_delays.errors import CheckError
from flight_delays.lake.manifest import Landed, Loaded
from flight_delays.lake.staging import Staged, parquet_files
from flight_delays.periods import describe, period_of
from flight_delays.reading.dates import iso_date
from flight_delays.storage.files import Place, move


def load_bronze(
    engine: Engine, files: Sequence[Landed], landing: Place, scratch: Path, staged: Staged
) -> tuple[list[Loaded], list[Finding]]:
    """Returns the files with the columns that each has, and the checks' findings."""
    texts = [_load_file(engine, file, landing, scratch, staged) for file in files]
    if len({table_of(text.columns) for text in texts}) > 1:
        raise CheckError(
            "schema",
            f"The files for {staged.period} mix BTS's Reporting and Marketing Carrier tables, "
            "which hold the same flights twice. Load one of them.",
        )
    if len({_key_columns(text) for text in texts}) > 1:
        raise CheckError(
            "schema",
            f"Of the files for {staged.period} ({', '.join(file['name'] for file in files)}), only "
            "some have the flight number, scheduled departure or operating carrier, so a flight "
            "that is in two could not be recognised. Give them the same columns.",
        )
    loaded: list[Loaded] = [
        {**file, "columns": text.columns} for file, text in zip(files, texts, strict=True)
    ]
    return loaded, [
        Finding("schema", sum(len(text.columns) for text in texts)),
        _known_columns(texts),
        same_count("rows_match_file", sum(text.count for text in texts), staged.rows()),
        _rows_in_month(engine.read(staged.files()), staged.period),
    ]


def _key_columns(text: Text) -> tuple[bool, ...]:
    """Which of the business key's optional parts the file has."""
    numbers = ("Flight_Number_Reporting_Airline", "Flight_Number_Marketing_Airline")
    parts = (numbers, numbers[:1], ("CRSDepTime",), OPERATING_CARRIER)
    return tuple(any(name in text.columns for name in part) for part in parts)


def _load_file(engine: Engine, file: Landed, landing: Place, scratch: Path, staged: Staged) -> Text:
    attempts = staged.root / "attempts" / staged.period / file["sha256"]
    written = attempts / "plain"
    text = as_bts_wrote_it(engine, file, landing, scratch, staged.root)
    if text is None or not _try_to_write(engine, text, file, written):
        written = attempts / "split"
        text = in_any_layout(engine, file, landing, scratch, staged.root)
        engine.write(_as_bronze(text, file), written)
    staged.folder.mkdir(parents=True, exist_ok=True)
    for part in parquet_files(written):
        move(part, staged.folder / part.name)
    return text


def _try_to_write(engine: Engine, text: Text, file: Landed, folder: Place) -> bool:
    """Whether the file was as regular as its header promised. If not, it is read the slow way."""
    try:
        engine.write(_as_bronze(text, file), folder)
    except Exception:
        return False
    if not (parts := parquet_files(folder)):
        return False
    dates = _rows_by_date(engine.read(parts))
    return 0 < sum(rows for _, rows in dates) == text.count and all(day for day, _ in dates)


def _rows_by_date(bronze: DataFrame) -> list[tuple[date | None, int]]:
    return [(iso_date(text), rows) for text, rows in bronze.groupBy("FlightDate").count().collect()]


def _as_bronze(text: Text, file: Landed) -> DataFrame:
    landed_at = int(datetime.fromisoformat(file["landed_at"]).timestamp())
    return text.rows.selectExpr(
        *(n if n in text.columns else f"cast(null as string) as {n}" for n in BRONZE_COLUMNS)
    ).withColumns(
        {
            "_source_sha256": F.lit(file["sha256"]),
            "_source_file": F.lit(file["name"]),
            "_landed_at": F.timestamp_seconds(F.lit(landed_at)),
        }
    )


def _known_columns(texts: Sequence[Text]) -> Finding:
    expected = EXPECTED_COLUMNS[table_of(texts[0].columns)]
    absent = [name for name in expected if any(name not in text.columns for text in texts)]
    unknown = list(dict.fromkeys(name for text in texts for name in text.unknown))
    sample = [{kind: names} for kind, names in (("absent", absent), ("unknown", unknown)) if names]
    return Finding("known_columns", len(expected) + len(unknown), len(absent + unknown), sample)


def _rows_in_month(bronze: DataFrame, period: str) -> Finding:
    dated = [(day, rows) for day, rows in _rows_by_date(bronze) if day]
    strays = sorted((day, rows) for day, rows in dated if period_of(day) != period)
    checked, failed = sum(rows for _, rows in dated), sum(rows for _, rows in strays)
    if not strays:
        return Finding("rows_in_month", checked)
    sample = [{"flight_date": day, "rows": rows} for day, rows in strays[:SAMPLE_SIZE]]
    note = (
        f"{failed:,} of {checked:,} rows in the archive for {period} belong to another month "
        f"({describe({period_of(day) for day, _ in strays})}). Fetch the right file, or rename it "
        "to have its months found from its rows."
    )
    return Finding("rows_in_month", checked, failed, sample, note)

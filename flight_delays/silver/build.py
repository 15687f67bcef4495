"""Builds one month of silver and its rejects from bronze, and checks them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from flight_contracts.contract import table_of
from flight_contracts.tables import SILVER_FLIGHTS
from flight_delays.checks.results import Finding, same_count
from flight_delays.engines.base import Engine
from flight_delays.lake.manifest import Loaded
from flight_delays.lake.staging import Staged, stored_columns
from flight_delays.silver.checks import check_flights, check_key, check_rejects
from flight_delays.silver.clean import clean
from flight_delays.silver.identify import fill_operating_carrier, identify
from flight_delays.silver.instants import add_instants
from flight_delays.silver.parse import parse
from flight_delays.silver.repeats import repeated_keys, split_repeats
from flight_delays.storage.files import move

_KEPT = [column.name for column in stored_columns(SILVER_FLIGHTS)]


def to_silver(engine: Engine, bronze: DataFrame, files: Sequence[Loaded], period: str) -> DataFrame:
    """Every bronze row in silver's columns, with a `reason` and `detail` if it is at fault."""
    # What an empty value means depends on whether its file has the column at all.
    layouts: dict[frozenset[str], list[str]] = defaultdict(list)
    for file in files:
        layouts[frozenset(file["columns"])].append(file["sha256"])
    if len(layouts) == 1:
        return _transform(engine, bronze, files[0]["columns"], period)
    return reduce(
        lambda some, more: some.unionByName(more),
        (
            _transform(engine, bronze.where(F.col("_source_sha256").isin(shas)), present, period)
            for present, shas in layouts.items()
        ),
    )


def _transform(
    engine: Engine, bronze: DataFrame, present: Collection[str], period: str
) -> DataFrame:
    if table_of(present) == "marketing":
        bronze, present = fill_operating_carrier(bronze, present)
    rows = parse(identify(engine, bronze, present, period), present)
    rows = add_instants(clean(rows, present, period), period)
    reason = F.when(F.col("bad_value").isNotNull(), "bad_value").when(
        F.col("missing_identity").isNotNull(), "missing_identity"
    )
    detail = F.coalesce("bad_value", "missing_identity")
    return rows.select(*_KEPT, reason.alias("reason"), detail.alias("detail"))


def build_silver(
    engine: Engine,
    bronze: DataFrame,
    files: Sequence[Loaded],
    flights: Staged,
    rejects: Staged,
) -> list[Finding]:
    bronze_rows = bronze.count()
    engine.write(to_silver(engine, bronze, files, flights.period), flights.folder)

    # Most months have nothing to set aside, and then the files just written are silver as they
    # stand: their two extra columns are null throughout, and outside the table's schema.
    silver = engine.read(flights.files())
    key = check_key(repeated_keys(silver), flights.rows())
    if key.failed or not silver.where(F.col("reason").isNotNull()).isEmpty():
        _set_aside(engine, files, flights, rejects)
        silver = engine.read(flights.files())
        key = check_key(repeated_keys(silver), flights.rows())
    if not rejects.files():
        rejects.write_rows([])

    present = set.intersection(*(set(file["columns"]) for file in files))
    return [
        same_count("rows_accounted", bronze_rows, flights.rows() + rejects.rows()),
        *check_rejects(engine.read(rejects.files()), rejects.rows(), bronze_rows),
        key,
        *check_flights(silver, present, flights.period),
    ]


def _set_aside(engine: Engine, files: Sequence[Loaded], flights: Staged, rejects: Staged) -> None:
    unsorted = Staged(flights.root / "unsorted", flights.table, flights.period)
    for file in flights.files():
        move(file, unsorted.folder / file.name)
    rows = engine.read(unsorted.files())
    readable = rows.where(F.col("reason").isNull())
    fullest_last = [file["sha256"] for file in sorted(files, key=lambda f: len(f["columns"]))]
    kept, repeats = split_repeats(readable, repeated_keys(readable), fullest_last)
    engine.write(kept.select(*_KEPT), flights.folder)
    if not flights.files():
        flights.write_rows([])
    engine.write(rows.where(F.col("reason").isNotNull()).unionByName(repeats), rejects.folder)

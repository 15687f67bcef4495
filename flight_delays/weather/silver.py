"""Builds one month of silver weather and its rejects from bronze."""

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from flight_contracts import types
from flight_contracts.weather import REPORT_COLUMNS, SILVER_WEATHER
from flight_delays.engines.base import Engine
from flight_delays.lake.staging import Staged, stored_columns
from flight_delays.weather.precipitation import add_precipitation
from flight_delays.weather.stations import Stations, iem_id
from flight_delays.weather.values import believed, metric

_PLACE = (
    types.Column("station", "string", ""),
    types.Column("airport_id", "integer", ""),
    types.Column("time_zone", "string", ""),
)


def build_silver(
    engine: Engine,
    bronze: DataFrame,
    stations: Stations,
    files: Sequence[str],
    reports: Staged,
    rejects: Staged,
) -> None:
    """`files` are the checksums of bronze's files. Where two have a report, the later is kept."""
    places = [
        {"station": iem_id(icao), "airport_id": airport.airport_id, "time_zone": airport.time_zone}
        for icao, airport in stations.items()
    ]
    rows = F.broadcast(engine.lookup(places, _PLACE)).join(bronze, "station")
    unsorted = Staged(reports.root / "unsorted", SILVER_WEATHER, reports.period)
    engine.write(_to_silver(rows, files, reports.period), unsorted.folder)

    for staged, which in ((reports, "reason is null"), (rejects, "reason is not null")):
        if unsorted.files():
            names = [column.name for column in stored_columns(staged.table)]
            engine.write(engine.read(unsorted.files()).where(which).select(*names), staged.folder)
        if not staged.files():
            staged.write_rows([])


def _to_silver(rows: DataFrame, files: Sequence[str], period: str) -> DataFrame:
    rows = rows.withColumns(
        {
            "observed_utc": F.concat("valid", F.lit(":00")).cast("timestamp"),
            "five_minute": _remarks("MADISHF"),
            "corrected": _remarks(" COR "),
            "place": F.coalesce(
                *(F.when(F.col("_source_sha256") == sha256, n) for n, sha256 in enumerate(files))
            ),
        }
    )
    # The report's own text settles ties, so the order of the rows never does.
    order = Window.partitionBy("airport_id", "valid").orderBy(
        "five_minute", F.desc("place"), F.desc("corrected"), *REPORT_COLUMNS[2:], "station"
    )
    rows = rows.withColumn("rank", F.row_number().over(order))
    rows = rows.withColumns({**believed(), "observed": F.unix_seconds("observed_utc")})
    counts = ~F.col("five_minute") & (F.col("rank") == 1)
    rows = add_precipitation(rows.withColumns(metric()), counts)

    month = F.date_format(F.from_utc_timestamp("observed_utc", F.col("time_zone")), "yyyy-MM")
    reason = (
        F.when(F.col("five_minute"), "five_minute")
        .when(F.col("rank") > 1, "repeated")
        .when(month != period, "other_month")
    )
    kept = (F.col(c.name).cast(c.type).alias(c.name) for c in stored_columns(SILVER_WEATHER))
    return rows.select(*kept, reason.alias("reason"))


def _remarks(text: str) -> Column:
    return F.coalesce(F.col("metar").contains(text), F.lit(False))

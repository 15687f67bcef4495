"""Refuses a reload that would quietly lose what the lake already has for the month."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from flight_contracts.contract import BUSINESS_KEY, FLIGHT_COLUMNS, BtsTable
from flight_delays.checks.results import Finding
from flight_delays.silver.checks import sample_rows
from flight_delays.silver.repeats import join_on_key

_WAYS_OUT = (
    "To add these files to the month, run with --append. To discard what it has, use --replace."
)


def check_losses(
    old: DataFrame, new: DataFrame, tables: tuple[BtsTable, BtsTable], max_lost_share: float
) -> Finding:
    names = [column.name for column in FLIGHT_COLUMNS if column.name != "period"]
    before, after = (rows.agg(*map(F.count, names)).collect()[0] for rows in (old, new))
    flights = before[names.index("flight_date")]

    unmatched = join_on_key(old.select(*BUSINESS_KEY), new.select(*BUSINESS_KEY), "left_anti")
    lost = unmatched.toDF(*BUSINESS_KEY)
    gone = lost.count()
    emptied = [name for name, was, now in zip(names, before, after, strict=True) if was and not now]

    if tables[0] != tables[1]:
        fault = f"swap BTS's {tables[0].title()} Carrier table for its {tables[1].title()} one"
    elif gone > flights * max_lost_share:
        fault = f"drop {gone:,} of the month's {flights:,} flights"
        sample = sample_rows(lost, BUSINESS_KEY)
        return Finding("no_silent_loss", flights, gone, sample, _refusal(fault))
    elif emptied:
        fault = f"leave these columns empty: {', '.join(emptied)}"
    else:
        return Finding("no_silent_loss", flights, note=f"{gone:,} flights were withdrawn.")
    return Finding("no_silent_loss", flights, flights, note=_refusal(fault))


def _refusal(fault: str) -> str:
    return f"This reload would {fault}. {_WAYS_OUT}"

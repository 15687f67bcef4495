"""Silver's checks. Each compares a derived value with an independent witness in the same row."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from flight_contracts.contract import BUSINESS_KEY, CAUSES, FIRST_PERIOD_WITH_CAUSES
from flight_delays.checks.results import SAMPLE_SIZE, Finding
from flight_delays.periods import days_in
from flight_delays.silver.clean import cause_minutes
from flight_delays.silver.instants import DAY, MINUTE, midnight, seconds_of_day, to_wall
from flight_delays.silver.repeats import IN_ANOTHER_FILE

_NAMES_A_FLIGHT = (
    "flight_date",
    "carrier_code",
    "flight_number",
    "origin",
    "dest",
    "sched_dep_hhmm",
)
_EARLIEST_PLAUSIBLE_MINUTES = -180
# The emptiest month on record, 2020-05, had 180,000 flights.
_LEAST_IN_A_NATIONAL_MONTH = {"flights": 150_000, "airports": 150, "carriers": 5}


@dataclass(frozen=True)
class _RowCheck:
    name: str
    holds: Column
    """Null for a row that the check cannot judge."""
    evidence: Sequence[str]


def _row_checks(present: Collection[str], period: str) -> list[_RowCheck]:
    col = F.col
    # An arrival that was inferred from its own clock and delay would only agree with itself.
    witnessed = ~col("arrival_inferred")
    derived_delay = (F.unix_seconds("arr_utc") - F.unix_seconds("sched_arr_utc")) / MINUTE
    has_causes = period >= FIRST_PERIOD_WITH_CAUSES and all(c.source in present for c in CAUSES)
    causes = [cause.name for cause in CAUSES]
    flew = ~col("cancelled") & F.lit("DepDelay" in present)
    implausible = (
        (col("sched_elapsed_minutes") <= 0)
        | (col("elapsed_minutes") <= 0)
        | (col("dep_delay") < _EARLIEST_PLAUSIBLE_MINUTES)
        | (flew & col("dep_delay").isNull())
    )
    timed = flew | F.coalesce("sched_elapsed_minutes", "elapsed_minutes").isNotNull()
    return [
        _RowCheck(
            "arrival_clock",
            F.when(witnessed, (col("arr_wall") - seconds_of_day(col("arr_hhmm"))) % DAY == 0),
            ["arr_utc", "dest_time_zone", "arr_hhmm"],
        ),
        _RowCheck(
            "arrival_delay",
            F.when(witnessed, derived_delay == col("arr_delay")),
            ["sched_arr_utc", "arr_utc", "arr_delay"],
        ),
        _RowCheck(
            "arrival_date",
            (col("arr_wall") - midnight()).between(0, 2 * DAY),
            ["arr_utc", "dest_time_zone", "dep_delay"],
        ),
        _RowCheck(
            "causes_sum",
            F.when(F.lit(has_causes) & (cause_minutes() != 0), cause_minutes() == col("arr_delay")),
            ["arr_delay", *causes],
        ),
        _RowCheck(
            "late_attributed",
            F.when(F.lit(has_causes) & (col("arr_del15") == 1), cause_minutes() != 0),
            ["arr_delay"],
        ),
        _RowCheck(
            "zones_known",
            col("origin_time_zone").isNotNull() & col("dest_time_zone").isNotNull(),
            ["origin_time_zone", "dest_time_zone"],
        ),
        _RowCheck(
            "codes_known",
            (F.least("carrier_dot_id", "origin_airport_id", "dest_airport_id") > 0)
            & F.coalesce(col("cancellation_code").isin(*"ABCD"), F.lit(True)),
            ["cancellation_code"],
        ),
        _RowCheck("schedule_known", ~col("schedule_unknown"), ["dep_hhmm", "dep_delay"]),
        _RowCheck(
            "times_plausible",
            F.when(timed, ~F.coalesce(implausible, F.lit(False))),
            ["dep_delay", "sched_elapsed_minutes", "elapsed_minutes"],
        ),
    ]


def check_flights(flights: DataFrame, present: Collection[str], period: str) -> list[Finding]:
    """The row checks and the days covered, counted in one pass."""
    checks = _row_checks(present, period)
    judged = flights.withColumn(
        "arr_wall", to_wall(F.unix_seconds("arr_utc"), "dest_time_zone")
    ).withColumns({check.name: check.holds for check in checks})
    verdicts = judged.groupBy("flight_date", *(check.name for check in checks)).count().collect()
    month_rows = sum(row["count"] for row in verdicts)

    findings = []
    for check in checks:
        checked = sum(row["count"] for row in verdicts if row[check.name] is not None)
        faults = [row for row in verdicts if row[check.name] is False]
        sample = []
        if faults:
            # The sample is the first rows in key order, so only the first days need reading.
            days = sorted({row["flight_date"] for row in faults})[:SAMPLE_SIZE]
            at_fault = judged.where(F.col("flight_date").isin(days) & ~F.col(check.name))
            sample = sample_rows(at_fault, [*_NAMES_A_FLIGHT, *check.evidence])
        failed = sum(row["count"] for row in faults)
        findings.append(Finding(check.name, checked, failed, sample, month_rows=month_rows))

    days = days_in(period)
    empty = sorted(set(days) - {row["flight_date"] for row in verdicts})
    first_empty = [{"flight_date": day} for day in empty[:SAMPLE_SIZE]]
    return [
        *findings,
        Finding("days_covered", len(days), len(empty), first_empty),
        _check_complete(flights, month_rows, len(days) - len(empty), len(days)),
    ]


def _check_complete(flights: DataFrame, rows: int, days: int, all_days: int) -> Finding:
    ids = (F.size(F.collect_set(name)) for name in ("origin_airport_id", "carrier_dot_id"))
    airports, carriers = flights.agg(*ids).collect()[0]
    found = {"days": days, "flights": rows, "airports": airports, "carriers": carriers}
    least = {"days": all_days, **_LEAST_IN_A_NATIONAL_MONTH}
    short = [f"{what} {found[what]:,}" for what in found if found[what] < least[what]]
    note = f"A partial month: {', '.join(short)}." if short else ""
    return Finding("month_complete", len(found), len(short), note=note)


def check_key(repeated: DataFrame, rows: int) -> Finding:
    extra = repeated.agg(F.sum(F.col("count") - 1)).collect()[0][0] or 0
    sample = sample_rows(repeated, [*BUSINESS_KEY, "count"]) if extra else []
    return Finding("key_unique", rows, extra, sample)


def check_rejects(rejects: DataFrame, rejected: int, rows: int) -> list[Finding]:
    """Files that overlap are ordinary, so their repeats do not count against the month."""
    overlap = F.col("reason") == IN_ANOTHER_FILE
    faulty, repeated = rejects.where(~overlap), rejects.where(overlap)
    differing = repeated.where(F.col("detail").isNotNull())
    repeats = repeated.count() if rejected else 0
    differ = differing.count() if repeats else 0
    shown = [*_NAMES_A_FLIGHT, "reason", "detail"]
    faults = sample_rows(faulty, shown) if rejected > repeats else []
    note = ""
    if faults:
        example = faults[0]["detail"] or "a repeated key"
        note = f"{rejected - repeats:,} of {rows:,} rows were set aside, such as for {example}."
    return [
        Finding("rows_set_aside", rows, rejected - repeats, faults, note),
        Finding("files_agree", repeats, differ, sample_rows(differing, shown) if differ else []),
    ]


def sample_rows(rows: DataFrame, names: Sequence[str]) -> list[dict[str, object]]:
    # Instants become text in the engine: collect() would turn them into this machine's zone.
    shown = [
        F.date_format(name, "yyyy-MM-dd HH:mm").alias(name)
        if name.endswith("_utc")
        else F.col(name)
        for name in names
    ]
    first = rows.select(*names).orderBy(*names).limit(SAMPLE_SIZE)
    return [row.asDict() for row in first.select(*shown).collect()]

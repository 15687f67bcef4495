"""Every monthly check: where it runs, what it compares, and when it blocks."""

from dataclasses import dataclass
from enum import Enum

from flight_delays.lake.manifest import Stage


class Rule(Enum):
    BLOCKS = "Blocks the month on any fault."
    REJECTED_SHARE = "Blocks the month above `max_rejected_share`; otherwise warns."
    AGREEMENT = "Blocks a large month below `min_agreement`; otherwise warns."
    MAJORITY = "Blocks the month if most rows are at fault; otherwise warns."
    WARNS = "Warns."


@dataclass(frozen=True)
class Check:
    name: str
    step: Stage
    rule: Rule
    description: str
    fault: str
    """Completes "3 of 500 …"."""


_CHECKS = (
    Check(
        "archive_fetched",
        "landing",
        Rule.BLOCKS,
        "The source has the month, and sent the whole of its file.",
        "archives were not fetched",
    ),
    Check(
        "archive_crc",
        "landing",
        Rule.BLOCKS,
        "A packed file unpacks to its recorded CRC, within the limits on size.",
        "members are damaged",
    ),
    Check(
        "schema",
        "bronze",
        Rule.BLOCKS,
        "The header identifies a flight, and every row has as many fields as the header.",
        "columns cannot be read",
    ),
    Check(
        "known_columns",
        "bronze",
        Rule.WARNS,
        "The header has all of BTS's columns and no others.",
        "columns are absent (left null) or unknown (left out)",
    ),
    Check(
        "rows_match_file",
        "bronze",
        Rule.BLOCKS,
        "The files have rows, and bronze has as many.",
        "rows of the file are not in bronze exactly once",
    ),
    Check(
        "rows_in_month",
        "bronze",
        Rule.BLOCKS,
        "No row is dated in another month.",
        "rows belong to another month",
    ),
    Check(
        "rows_accounted",
        "silver",
        Rule.BLOCKS,
        "Bronze rows = silver rows + rejects.",
        "bronze rows are not in silver or its rejects exactly once",
    ),
    Check(
        "rows_set_aside",
        "silver",
        Rule.REJECTED_SHARE,
        "Few rows go to silver_rejects, not counting flights that are also in another file.",
        "rows were set aside",
    ),
    Check(
        "files_agree",
        "silver",
        Rule.WARNS,
        "A flight that is in two of the month's files has the same outcome in both.",
        "flights in two files differ between them; the later or fuller file was believed",
    ),
    Check(
        "no_silent_loss",
        "silver",
        Rule.BLOCKS,
        "A reload keeps nearly all the flights, every filled column, and the same BTS table.",
        "flights would be lost",
    ),
    Check(
        "key_unique",
        "silver",
        Rule.BLOCKS,
        "No two rows share the business key; nulls count as equal.",
        "rows repeat a key",
    ),
    Check(
        "arrival_clock",
        "silver",
        Rule.AGREEMENT,
        "The derived arrival instant, in the destination's zone, shows the reported clock.",
        "derived arrival clocks differ from the reported ones",
    ),
    Check(
        "arrival_delay",
        "silver",
        Rule.AGREEMENT,
        "Derived arrival minus derived scheduled arrival equals the reported delay.",
        "derived arrival delays differ from the reported ones",
    ),
    Check(
        "arrival_date",
        "silver",
        Rule.WARNS,
        "The local arrival is on the flight date or the next.",
        "flights arrive on neither their flight date nor the next",
    ),
    Check(
        "causes_sum",
        "silver",
        Rule.AGREEMENT,
        "The five causes add up to the arrival delay.",
        "flights have causes that do not add up to their delay",
    ),
    Check(
        "late_attributed",
        "silver",
        Rule.AGREEMENT,
        "From 2003-06, every late arrival has causes.",
        "late flights have no cause",
    ),
    Check(
        "days_covered",
        "silver",
        Rule.WARNS,
        "Every day of the month has flights.",
        "days have no flight",
    ),
    Check(
        "month_complete",
        "silver",
        Rule.WARNS,
        "The month has all its days, and as many flights, airports and carriers as a national one.",
        "signs show a partial month",
    ),
    Check(
        "codes_known",
        "silver",
        Rule.WARNS,
        "Each carrier and airport has a BTS id, and each cancellation code is one of BTS's four.",
        "flights have a code that is not known",
    ),
    Check(
        "zones_known",
        "silver",
        Rule.WARNS,
        "Both airports of every flight have a time zone.",
        "flights touch an airport with no known zone",
    ),
    Check(
        "schedule_known",
        "silver",
        Rule.WARNS,
        "Every flight has a published schedule.",
        "flights have no published schedule, and are left out of training",
    ),
    Check(
        "times_plausible",
        "silver",
        Rule.WARNS,
        "Elapsed times are positive, and a flight that flew has a delay and left under 3 h early.",
        "flights have an implausible or missing time",
    ),
    Check(
        "grain_unique",
        "gold",
        Rule.BLOCKS,
        "dbt's tests of each model's grain and required columns pass.",
        "rows break a model's grain",
    ),
    Check(
        "no_orphans",
        "gold",
        Rule.BLOCKS,
        "dbt's tests of every relationship pass.",
        "rows point to a row that does not exist",
    ),
    Check(
        "row_counts_equal",
        "gold",
        Rule.BLOCKS,
        "fact_flight has as many rows as silver.",
        "silver rows are not in fact_flight exactly once",
    ),
    Check(
        "weather_fetched",
        "weather",
        Rule.BLOCKS,
        "The weather source answers, and sends the whole of each reply.",
        "replies were not fetched",
    ),
    Check(
        "weather_files_read",
        "weather",
        Rule.WARNS,
        "Every row of every weather file can be read.",
        "files were not read in full",
    ),
    Check(
        "weather_rows_accounted",
        "weather",
        Rule.BLOCKS,
        "Landed reports = silver reports + rejects.",
        "reports are not in silver or its rejects exactly once",
    ),
    Check(
        "weather_times_agree",
        "weather",
        Rule.MAJORITY,
        "A report's time is the UTC time inside its METAR.",
        "reports have another time than their METAR; the times must be in UTC",
    ),
    Check(
        "weather_plausible",
        "weather",
        Rule.WARNS,
        "Every value can be read, and is physically possible.",
        "reports have an implausible value, which was made null",
    ),
    Check(
        "weather_coverage",
        "weather",
        Rule.WARNS,
        "Each of the month's airports has a report on every day.",
        "airports have days with no report",
    ),
    Check(
        "weather_no_loss",
        "weather",
        Rule.BLOCKS,
        "A reload keeps nearly all the reports.",
        "reports would be lost",
    ),
    Check(
        "weather_gold",
        "weather",
        Rule.BLOCKS,
        "dbt builds fact_weather, its tests pass, and it has as many rows as silver.",
        "reports break fact_weather's grain, have no airport or are not in it",
    ),
    Check(
        "marts_add_up",
        "marts",
        Rule.BLOCKS,
        "dbt builds the report's marts, their tests pass, and their totals are the facts'.",
        "flights are not in the marts exactly once",
    ),
    Check(
        "no_banned_column",
        "features",
        Rule.BLOCKS,
        "The features are the contract's allow-list, and none is on its ban list.",
        "columns are banned, not allowed or missing",
    ),
    Check(
        "no_leak_by_value",
        "features",
        Rule.BLOCKS,
        "At sampled cutoffs, erasing or scrambling all that was not yet known changes no feature.",
        "flights have a feature that depends on what was not known at their cutoff",
    ),
    Check(
        "one_row_per_flight",
        "features",
        Rule.BLOCKS,
        "Every flight with a published schedule and a known zone has one row in each table.",
        "flights do not have exactly one row of features",
    ),
    Check(
        "model_auc",
        "models",
        Rule.WARNS,
        "In a test month, each model's AUC is above the baseline's.",
        "models rank flights no better than the baseline",
    ),
    Check(
        "model_calibration",
        "models",
        Rule.WARNS,
        "In a test month, each model's ECE is at most `max_ece`.",
        "models are poorly calibrated",
    ),
    Check(
        "feature_drift",
        "models",
        Rule.WARNS,
        "In a test month, each input that matters is within `max_psi` of its spread in training.",
        "inputs have drifted",
    ),
)

CHECKS = {check.name: check for check in _CHECKS}

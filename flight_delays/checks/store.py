"""Keeps each month's latest results in check_results, and earlier ones in check_history."""

import json
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from typing import Any

import pyarrow.parquet as pq

from flight_contracts.tables import CHECK_HISTORY, CHECK_RESULTS
from flight_delays.checks.catalog import CHECKS
from flight_delays.checks.results import Finding
from flight_delays.lake.manifest import Stage
from flight_delays.lake.staging import Staged
from flight_delays.lake.writer import LakeWriter
from flight_delays.settings import Thresholds
from flight_delays.storage.files import Place, all_on_disk

Result = dict[str, Any]
"""A row of check_results."""


def as_result(finding: Finding, thresholds: Thresholds, run_id: str) -> Result:
    return {
        "step": CHECKS[finding.check].step,
        "check_name": finding.check,
        "status": finding.status(thresholds),
        "rows_checked": finding.checked,
        "rows_failed": finding.failed,
        "message": finding.message,
        "sample_rows": json.dumps(list(finding.sample), default=str, ensure_ascii=False),
        "_run_id": run_id,
        "_checked_at": datetime.now(UTC),
    }


def read_results(lake: LakeWriter, period: str) -> list[Result]:
    return _read(lake.files(CHECK_RESULTS, [period]))


def _read(files: Iterable[Place]) -> list[Result]:
    return [row for file in all_on_disk(files) for row in pq.ParquetFile(file).read().to_pylist()]


def stage_results(
    lake: LakeWriter, period: str, steps: Collection[Stage], results: Iterable[Result]
) -> list[Staged]:
    """The month's results with those of the given steps replaced, and its history with those."""
    latest, history = (Staged(lake.staging, t, period) for t in (CHECK_RESULTS, CHECK_HISTORY))
    earlier = _staged_or_stored(lake, latest)
    kept = [row for row in earlier if row["step"] not in steps]
    order = {name: place for place, name in enumerate(CHECKS)}
    rows = sorted([*kept, *results], key=lambda row: order.get(row["check_name"], len(order)))
    parts = [latest.write_rows(rows)]
    if replaced := [row for row in earlier if row["step"] in steps]:
        parts.append(history.write_rows([*_staged_or_stored(lake, history), *replaced]))
    return parts


def _staged_or_stored(lake: LakeWriter, part: Staged) -> list[Result]:
    return _read(part.files() or lake.files(part.table, [part.period]))

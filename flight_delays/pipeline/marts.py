"""Brings each month's marts up to date with gold and the weather."""

import logging
from collections.abc import Iterator, Sequence

import duckdb

from flight_contracts.tables import FACT_FLIGHT
from flight_delays.checks.results import Finding, blocking_message
from flight_delays.checks.store import as_result, stage_results
from flight_delays.errors import UserError, disk_advice
from flight_delays.gold.build import Gold, RunDbt
from flight_delays.gold.marts import CHECK, build_marts
from flight_delays.lake.manifest import MARTS, Manifest, MartsRecord, row_count
from flight_delays.lake.writer import LakeWriter
from flight_delays.periods import describe
from flight_delays.pipeline.marts_plan import mart_versions, marts_record, stale_marts
from flight_delays.pipeline.request import Outcome, Request
from flight_delays.pipeline.run import BATCH_MONTHS, BATCH_ROWS

log = logging.getLogger(__name__)


def refresh_marts(lake: LakeWriter, request: Request, run_dbt: RunDbt) -> Iterator[Outcome]:
    """Also builds months that were not asked for, because the report shows them all."""
    versions = mart_versions(lake.manifest)
    asked = versions.keys() & request.periods
    todo = {*stale_marts(lake.manifest), *(asked if request.force else ())}
    for batch in _batches(lake.manifest, sorted(todo)):
        log.info("Building and testing marts for %s with dbt.", describe(batch))
        marts = _build(lake, batch, run_dbt)
        records, thresholds = lake.manifest.setdefault("marts", {}), request.settings.checks
        for period in batch:
            findings = marts.findings[period]
            if failure := blocking_message(findings, thresholds):
                records[period] = marts_record(lake.manifest, period) | {"failure": failure}
            else:
                records[period] = MartsRecord(version=versions[period])
            results = [as_result(finding, thresholds, request.run_id) for finding in findings]
            marts.parts += stage_results(lake, period, [MARTS], results)
        lake.publish(marts.parts)
        for period in batch:
            yield Outcome(period, [] if "failure" in records[period] else [MARTS], [MARTS], None)
    yield from (Outcome(period, [MARTS], [], None) for period in sorted(asked - todo))


def _batches(manifest: Manifest, periods: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    for period in periods:
        batch.append(period)
        rows = sum(row_count(manifest, FACT_FLIGHT.name, month) for month in batch)
        if rows >= BATCH_ROWS or len(batch) == BATCH_MONTHS or period == periods[-1]:
            yield batch
            batch = []


def _build(lake: LakeWriter, periods: Sequence[str], run_dbt: RunDbt) -> Gold:
    try:
        return build_marts(lake, periods, run_dbt)
    except (UserError, duckdb.Error) as error:
        if disk_advice(str(error)):
            raise
        return Gold(findings={p: [Finding(CHECK, 1, 1, note=str(error))] for p in periods})

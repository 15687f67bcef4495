"""Brings each month's features up to date with gold and the weather."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter

from flight_contracts.tables import FEATURE_TABLES
from flight_delays.errors import UserError
from flight_delays.features.build import build_features
from flight_delays.features.compute import Published, published_histories
from flight_delays.features.facts import Facts, lake_facts
from flight_delays.lake.reader import open_duckdb
from flight_delays.lake.writer import LakeWriter
from flight_delays.pipeline import plan
from flight_delays.pipeline.attempt import Attempt
from flight_delays.pipeline.request import Request
from flight_delays.waiting import first_done

log = logging.getLogger(__name__)

# A month takes one core, and about 1.2 GB if it is a national one.
MONTHS_AT_ONCE = 2
_BATCH_MONTHS = 12


def refresh_features(lake: LakeWriter, request: Request, stopped: set[str]) -> Iterator[Attempt]:
    """Also rebuilds months that were not asked for, if the history before them has changed."""
    versions = plan.feature_versions(lake.manifest)
    stale = set(plan.stale_features(lake.manifest))
    periods = sorted(set(request.periods) - stopped | stale)
    for start in range(0, len(periods), _BATCH_MONTHS):
        batch = periods[start : start + _BATCH_MONTHS]
        months = [Attempt(lake, period, request.settings.checks) for period in batch]
        todo = [m for m in months if request.force or m.period in stale or m.period not in versions]
        if todo:
            _build(lake, todo, versions)
            lake.publish([part for month in todo for part in month.conclude(request.run_id)])
        yield from months


def _build(lake: LakeWriter, months: list[Attempt], versions: dict[str, str]) -> None:
    with open_duckdb(lake.staging) as db:
        facts = lake_facts(db, lake.home, lake.manifest)
        published = published_histories(facts)
        pool = ThreadPoolExecutor(MONTHS_AT_ONCE)
        try:
            jobs = [
                pool.submit(_month, m, versions.get(m.period), facts, published) for m in months
            ]
            for month, job in zip(months, jobs, strict=True):
                first_done([job]).pop().result()
                month.log_failure()
        finally:
            pool.shutdown(cancel_futures=True)


def _month(month: Attempt, version: str | None, facts: Facts, published: Published) -> None:
    started = perf_counter()
    with month.step("features"):
        if version is None:
            raise UserError(f"{month.period} has no gold yet. Materialise that first.")
        month.record["versions"]["features"] = version
        staged = {model: month.stage(table) for model, table in FEATURE_TABLES.items()}
        month.judge("features", build_features(facts, published, month.period, staged))
    if not month.failure:
        log.info("%s  features checked in %.1f s", month.period, perf_counter() - started)

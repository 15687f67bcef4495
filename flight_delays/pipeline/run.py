"""Takes months through the requested steps in batches: stage, check, then publish."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter

from flight_contracts.tables import (
    BRONZE_FLIGHTS,
    FEATURES_DAY_AHEAD,
    SILVER_FLIGHTS,
    SILVER_REJECTS,
)
from flight_delays.engines.base import Engine
from flight_delays.errors import UserError
from flight_delays.features.build import build_features
from flight_delays.gold.build import RunDbt, build_gold
from flight_delays.lake.manifest import Step
from flight_delays.lake.staging import Staged
from flight_delays.lake.writer import LakeWriter
from flight_delays.landing.locate import open_source
from flight_delays.periods import describe
from flight_delays.pipeline import plan
from flight_delays.pipeline.attempt import Attempt
from flight_delays.pipeline.month import begin, stage_month
from flight_delays.pipeline.request import Outcome, Request

log = logging.getLogger(__name__)

# A batch pays once for dbt and for each table's commit, and is the most that a crash can undo.
BATCH_MONTHS = 12
# One month plans and unzips while the other keeps the engine busy.
MONTHS_AT_ONCE = 2

_SPARK_TABLES = (BRONZE_FLIGHTS.name, SILVER_FLIGHTS.name, SILVER_REJECTS.name)


def run_months(
    lake: LakeWriter, request: Request, get_engine: Callable[[], Engine], run_dbt: RunDbt
) -> Iterator[Outcome]:
    """Yields each month as it is published or fails, and again when its features are."""
    failed = set()
    if steps := [step for step in request.steps if step != "features"]:
        for periods in _batches(request.periods):
            months = [Attempt(lake, period, request.settings.checks) for period in periods]
            _load(lake, months, request, get_engine, run_dbt)
            failed |= {month.period for month in months if month.failure}
            yield from (_outcome(month, steps) for month in months)
    if "features" in request.steps:
        yield from _refresh_features(lake, request, failed)


def _batches(periods: Sequence[str]) -> Iterator[Sequence[str]]:
    return (periods[n : n + BATCH_MONTHS] for n in range(0, len(periods), BATCH_MONTHS))


def _outcome(month: Attempt, steps: Sequence[Step]) -> Outcome:
    published = [step for step in steps if month.stands(step)]
    return Outcome(month.period, published, list(month.findings), month.failure)


def _load(
    lake: LakeWriter,
    months: Sequence[Attempt],
    request: Request,
    get_engine: Callable[[], Engine],
    run_dbt: RunDbt,
) -> None:
    source = open_source(request.settings.source)
    with ThreadPoolExecutor(MONTHS_AT_ONCE) as pool:
        needs = list(pool.map(lambda m: stage_month(m, request, source, get_engine), months))
    for_gold = [m for m, steps in zip(months, needs, strict=True) if "gold" in steps]
    parts = _gold(lake, [month for month in for_gold if not month.failure], request, run_dbt)
    parts += [part for month in months for part in month.conclude(request.run_id)]
    if not parts:
        return
    names = {part.table.name for part in parts}
    lake.publish(parts, {name: get_engine().commit for name in _SPARK_TABLES if name in names})
    if published := [month.period for month in months if month.findings and not month.failure]:
        log.info("Published %s.", describe(published))


def _gold(
    lake: LakeWriter, months: Sequence[Attempt], request: Request, run_dbt: RunDbt
) -> list[Staged]:
    for month in months:
        with month.step("gold"):
            begin(month, "gold", request)
    silver = {month.period: month.files(SILVER_FLIGHTS) for month in months if not month.failure}
    if not silver:
        return []
    log.info("Building and testing gold for %s with dbt.", describe(silver))
    gold = build_gold(lake, silver, run_dbt)
    for month in months:
        if month.period in silver:
            month.judge("gold", gold.findings[month.period])
    return gold.parts


def _refresh_features(lake: LakeWriter, request: Request, failed: set[str]) -> Iterator[Outcome]:
    """Also rebuilds months that were not asked for, if the history before them has changed."""
    versions = plan.feature_versions(lake.manifest)
    asked = set(request.periods) - failed
    stale = set(plan.stale_features(lake.manifest))
    for periods in _batches(sorted(asked | stale)):
        months = [Attempt(lake, period, request.settings.checks) for period in periods]
        for month in months:
            if request.force or month.period in stale or month.period not in versions:
                with month.step("features"):
                    _features(month, versions.get(month.period))
        if parts := [part for month in months for part in month.conclude(request.run_id)]:
            lake.publish(parts)
        yield from (_outcome(month, ["features"]) for month in months)


def _features(month: Attempt, version: str | None) -> None:
    if version is None:
        raise UserError(f"{month.period} has no gold yet. Materialise that first.")
    started = perf_counter()
    month.record["versions"]["features"] = version
    month.judge("features", build_features(month.lake, month.stage(FEATURES_DAY_AHEAD)))
    if not month.failure:
        log.info("%s  features checked in %.1f s", month.period, perf_counter() - started)

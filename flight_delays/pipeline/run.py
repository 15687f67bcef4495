"""Takes months through the requested steps in batches: stage, check, then publish."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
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
from flight_delays.lake.manifest import STEPS, Step
from flight_delays.lake.staging import Staged
from flight_delays.lake.writer import LakeWriter
from flight_delays.periods import describe
from flight_delays.pipeline import plan
from flight_delays.pipeline.attempt import Attempt
from flight_delays.pipeline.fetching import open_fetcher
from flight_delays.pipeline.month import begin, stage_month
from flight_delays.pipeline.request import Outcome, Request

log = logging.getLogger(__name__)

# A batch pays once for dbt and for each table's commit, and is the most that a crash can undo.
# It ends at about a year of national months, or at five years of small ones.
BATCH_ROWS = 6_000_000
BATCH_MONTHS = 60
# One month plans and unzips while the other keeps the engine busy.
MONTHS_AT_ONCE = 2

_SPARK_TABLES = (BRONZE_FLIGHTS.name, SILVER_FLIGHTS.name, SILVER_REJECTS.name)


def run_months(
    lake: LakeWriter, request: Request, get_engine: Callable[[], Engine], run_dbt: RunDbt
) -> Iterator[Outcome]:
    """Yields each month as it is published or fails, and again when its features are."""
    stopped = set()
    steps = [step for step in request.steps if step != "features"]
    if steps and request.periods:
        waiting = deque(request.periods)
        with ThreadPoolExecutor(MONTHS_AT_ONCE) as pool, open_fetcher(lake, request) as fetcher:
            stage = partial(stage_month, request=request, fetcher=fetcher, get_engine=get_engine)
            while waiting:
                needs = _stage_batch(lake, request, waiting, partial(pool.submit, stage))
                _publish_batch(lake, needs, request, get_engine, run_dbt)
                stopped |= {month.period for month in needs if month.stopped}
                yield from (_outcome(month, steps) for month in needs)
    if "features" in request.steps:
        yield from _refresh_features(lake, request, stopped)


def _batches(periods: Sequence[str]) -> Iterator[Sequence[str]]:
    return (periods[n : n + BATCH_MONTHS] for n in range(0, len(periods), BATCH_MONTHS))


def _outcome(month: Attempt, steps: Sequence[Step]) -> Outcome:
    attempted = [] if month.unavailable else list(month.findings)
    published = [step for step in STEPS if step in (*steps, *attempted) and month.stands(step)]
    return Outcome(month.period, published, attempted, month.failure)


def _stage_batch(
    lake: LakeWriter,
    request: Request,
    waiting: deque[str],
    start: Callable[[Attempt], Future[list[Step]]],
) -> dict[Attempt, list[Step]]:
    """Takes months from those waiting until the batch is full. Returns the steps each needs."""
    needs: dict[Attempt, list[Step]] = {}
    running: dict[Future[list[Step]], Attempt] = {}
    rows = 0
    while True:
        has_room = waiting and rows < BATCH_ROWS and len(needs) < BATCH_MONTHS
        if has_room and len(running) < MONTHS_AT_ONCE:
            month = Attempt(lake, waiting.popleft(), request.settings.checks)
            needs[month], running[start(month)] = [], month
        elif not running:
            return needs
        else:
            # With Sail's signal handler in place, Ctrl-C does not end a wait that has no timeout.
            for future in wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done:
                month = running.pop(future)
                needs[month] = future.result()
                month.log_failure()
                rows += month.rows(SILVER_FLIGHTS) if needs[month] else 0


def _publish_batch(
    lake: LakeWriter,
    needs: Mapping[Attempt, Sequence[Step]],
    request: Request,
    get_engine: Callable[[], Engine],
    run_dbt: RunDbt,
) -> None:
    if not any(month.findings or steps for month, steps in needs.items()):
        return
    for_gold = [month for month, steps in needs.items() if "gold" in steps and not month.stopped]
    parts = _gold(lake, for_gold, request, run_dbt)
    for month in for_gold:
        month.log_failure()
    parts += [part for month in needs for part in month.conclude(request.run_id)]
    names = {part.table.name for part in parts}
    lake.publish(parts, {name: get_engine().commit for name in _SPARK_TABLES if name in names})
    if published := [month.period for month in needs if month.findings and not month.stopped]:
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
    months = [month for month in months if month.period in silver]
    try:
        gold = build_gold(lake, silver, run_dbt)
    except Exception as error:
        for month in months:
            month.fail_with("gold", error)
        return []
    for month in months:
        month.judge("gold", gold.findings[month.period])
    return gold.parts


def _refresh_features(lake: LakeWriter, request: Request, stopped: set[str]) -> Iterator[Outcome]:
    """Also rebuilds months that were not asked for, if the history before them has changed."""
    versions = plan.feature_versions(lake.manifest)
    asked = set(request.periods) - stopped
    stale = set(plan.stale_features(lake.manifest))
    for periods in _batches(sorted(asked | stale)):
        months = [Attempt(lake, period, request.settings.checks) for period in periods]
        for month in months:
            if request.force or month.period in stale or month.period not in versions:
                with month.step("features"):
                    _features(month, versions.get(month.period))
                month.log_failure()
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

"""Takes months through the requested steps in batches: stage, check, then publish."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from flight_contracts.tables import (
    BRONZE_FLIGHTS,
    SILVER_FLIGHTS,
    SILVER_REJECTS,
)
from flight_contracts.weather import BRONZE_WEATHER, SILVER_WEATHER, SILVER_WEATHER_REJECTS
from flight_delays.engines.base import Engine
from flight_delays.gold.build import RunDbt, build_gold, weather_fault
from flight_delays.lake.manifest import STEPS, Step, periods_at
from flight_delays.lake.staging import Staged
from flight_delays.lake.writer import LakeWriter
from flight_delays.periods import describe
from flight_delays.pipeline.attempt import Attempt
from flight_delays.pipeline.features import refresh_features
from flight_delays.pipeline.fetching import open_fetcher
from flight_delays.pipeline.month import begin, stage_month
from flight_delays.pipeline.request import Outcome, Request
from flight_delays.pipeline.weather import WeatherAttempt
from flight_delays.pipeline.weather_batch import open_weather_stager
from flight_delays.settings import Settings
from flight_delays.waiting import first_done

log = logging.getLogger(__name__)

# A batch pays once for dbt and for each table's commit, and is the most that a crash can undo.
# It ends at about a year of national months, or at five years of small ones.
BATCH_ROWS = 6_000_000
BATCH_MONTHS = 60
# Weather from a server is slow to come, so it is published more often.
WEATHER_BATCH_MONTHS = 6
# One month plans and unzips while the other keeps the engine busy.
MONTHS_AT_ONCE = 2
# A month is a few tasks, so it takes several to fill a cluster.
MONTHS_AT_ONCE_ON_A_CLUSTER = 6

_SPARK_TABLES = [
    table.name
    for table in (
        BRONZE_FLIGHTS,
        SILVER_FLIGHTS,
        SILVER_REJECTS,
        BRONZE_WEATHER,
        SILVER_WEATHER,
        SILVER_WEATHER_REJECTS,
    )
]


def run_months(
    lake: LakeWriter, request: Request, get_engine: Callable[[], Engine], run_dbt: RunDbt
) -> Iterator[Outcome]:
    """Yields each month as it is published or fails, and again for its weather and features."""
    stopped = set()
    steps = [step for step in request.steps if step != "features"]
    publish = partial(_publish_batch, lake, request=request, get_engine=get_engine, run_dbt=run_dbt)
    with open_weather_stager(lake, request, get_engine) as stager:
        # Files share the flights' run of dbt. A server may be slow, so flights do not wait for it.
        together = stager.is_local and "gold" in steps
        if steps and request.periods:
            waiting = deque(request.periods)
            at_once = _months_at_once(request.settings)
            with ThreadPoolExecutor(at_once) as pool, open_fetcher(lake, request) as fetcher:
                stage = partial(
                    stage_month, request=request, fetcher=fetcher, get_engine=get_engine
                )
                while waiting:
                    needs = _stage_batch(lake, request, waiting, partial(pool.submit, stage))
                    weather = stager.stage(needs if together else [])
                    publish(needs, weather)
                    stopped |= {month.period for month in needs if month.stopped}
                    yield from (_outcome(month, steps) for month in needs)
                    yield from (w.outcome() for w in weather if not w.flights.stopped)
        if stager.source and not together:
            in_gold = set(periods_at(lake.manifest, "gold")) - stopped
            for periods in _batches(sorted(in_gold & set(request.periods)), WEATHER_BATCH_MONTHS):
                weather = stager.stage(Attempt(lake, p, request.settings.checks) for p in periods)
                publish({}, weather)
                yield from (month.outcome() for month in weather)
    if "features" in request.steps:
        yield from (_outcome(m, ["features"]) for m in refresh_features(lake, request, stopped))


def _months_at_once(settings: Settings) -> int:
    usual = MONTHS_AT_ONCE_ON_A_CLUSTER if settings.cluster else MONTHS_AT_ONCE
    return settings.months_at_once or usual


def _batches(periods: Sequence[str], size: int) -> Iterator[Sequence[str]]:
    return (periods[n : n + size] for n in range(0, len(periods), size))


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
        if has_room and len(running) < _months_at_once(request.settings):
            month = Attempt(lake, waiting.popleft(), request.settings.checks)
            needs[month], running[start(month)] = [], month
        elif not running:
            return needs
        else:
            for future in first_done(running):
                month = running.pop(future)
                needs[month] = future.result()
                month.log_failure()
                rows += month.rows(SILVER_FLIGHTS) if needs[month] else 0


def _publish_batch(
    lake: LakeWriter,
    needs: Mapping[Attempt, Sequence[Step]],
    weather: Sequence[WeatherAttempt],
    request: Request,
    get_engine: Callable[[], Engine],
    run_dbt: RunDbt,
) -> None:
    if not any(m.findings or steps for m, steps in needs.items()) and not any(
        w.tried for w in weather
    ):
        return
    for_gold = [month for month, steps in needs.items() if "gold" in steps and not month.stopped]
    parts = _gold(lake, for_gold, weather, request, run_dbt)
    for month in for_gold:
        month.log_failure()
    parts += [part for month in needs for part in month.conclude(request.run_id)]
    parts += [part for month in weather for part in month.conclude()]
    with_weather = [month.period for month in weather if month.silver()]
    names = {part.table.name for part in parts}
    lake.publish(parts, {name: get_engine().commit for name in _SPARK_TABLES if name in names})
    if published := [month.period for month in needs if month.findings and not month.stopped]:
        log.info("Published %s.", describe(published))
    if with_weather:
        log.info("Published the weather of %s.", describe(with_weather))


def _gold(
    lake: LakeWriter,
    months: Sequence[Attempt],
    weather: Sequence[WeatherAttempt],
    request: Request,
    run_dbt: RunDbt,
) -> list[Staged]:
    for month in months:
        with month.step("gold"):
            begin(month, "gold", request)
    months = [month for month in months if not month.failure]
    weather = [month for month in weather if month.silver()]
    if not months and not weather:
        return []
    silver = {month.period: month.files(SILVER_FLIGHTS) for month in months}
    reports = {month.period: month.silver() for month in weather}
    log.info("Building and testing gold for %s with dbt.", describe(silver | reports))
    try:
        gold, skies = build_gold(lake, silver, reports, run_dbt)
    except Exception as error:
        for month in months:
            month.fail_with("gold", error)
        for sky in weather:
            sky.take_gold([], [weather_fault(error)])
        return []
    for month in months:
        month.judge("gold", gold.findings[month.period])
    for sky in weather:
        sky.take_gold(skies.parts, skies.findings.get(sky.period, []))
    return gold.parts

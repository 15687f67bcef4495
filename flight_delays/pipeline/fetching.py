"""Fetches a run's months several at a time, ahead of the work on them."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from flight_delays.lake.writer import LakeWriter
from flight_delays.landing.land import Lander
from flight_delays.landing.locate import open_source
from flight_delays.landing.sources import Fetched, Source
from flight_delays.pipeline import plan
from flight_delays.pipeline.request import Request


@dataclass(frozen=True)
class Fetcher:
    source: Source
    lander: Lander
    _fetches: dict[str, Future[Fetched | None]]

    def has_news(self, period: str) -> bool:
        """Waits for the month. True if it was fetched or could not be; False if it is unchanged."""
        fetch = self._fetches.get(period)
        return fetch is not None and bool(fetch.exception() or fetch.result())

    def result(self, period: str) -> Fetched:
        fetched = self._fetches[period].result()
        assert fetched
        return fetched


@contextmanager
def open_fetcher(lake: LakeWriter, request: Request) -> Iterator[Fetcher]:
    source = open_source(lake.home, request.settings)

    def fetch(period: str) -> Fetched | None:
        month = plan.month_record(lake.manifest, period)
        wanted = request.force or plan.needs_landing(lake.home, month, period, source)
        return source.fetch(period) if wanted else None

    pool = ThreadPoolExecutor(request.settings.downloads)
    try:
        periods = request.periods if "landing" in request.steps else []
        yield Fetcher(source, Lander(lake.home), {p: pool.submit(fetch, p) for p in periods})
    finally:
        source.close()
        pool.shutdown(cancel_futures=True)

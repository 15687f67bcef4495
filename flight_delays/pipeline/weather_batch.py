"""Stages the weather of a batch of months, from the one source that a run has."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from flight_delays.engines.base import Engine
from flight_delays.lake.writer import LakeWriter
from flight_delays.pipeline.attempt import Attempt
from flight_delays.pipeline.request import Request
from flight_delays.pipeline.weather import WeatherAttempt
from flight_delays.storage.files import scratch_folder
from flight_delays.weather.land import WeatherLander
from flight_delays.weather.sources import WeatherFolder, WeatherSource, open_weather


@dataclass(frozen=True)
class WeatherStager:
    source: WeatherSource | None
    _lander: WeatherLander
    _request: Request
    _get_engine: Callable[[], Engine]

    @property
    def is_local(self) -> bool:
        return isinstance(self.source, WeatherFolder)

    def stage(self, months: Iterable[Attempt]) -> list[WeatherAttempt]:
        """Weather is for a month's airports, so a month without flights gets none."""
        if not self.source:
            return []
        attempts = [
            WeatherAttempt(month, self._request)
            for month in months
            if not month.stopped and "silver" in month.record["versions"]
        ]
        for attempt in attempts:
            attempt.stage(self.source, self._lander, self._get_engine)
        return attempts


@contextmanager
def open_weather_stager(
    lake: LakeWriter, request: Request, get_engine: Callable[[], Engine]
) -> Iterator[WeatherStager]:
    source = open_weather(request.settings) if request.weather else None
    # Outside staging, which is emptied after each batch.
    with scratch_folder(lake.home.cache / "weather") as scratch:
        yield WeatherStager(source, WeatherLander(lake.home, scratch), request, get_engine)

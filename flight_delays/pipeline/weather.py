"""One month's weather on its way through a run. Nothing that goes wrong here touches flights."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from time import perf_counter

from flight_contracts.tables import SILVER_FLIGHTS
from flight_contracts.weather import BRONZE_WEATHER, SILVER_WEATHER, SILVER_WEATHER_REJECTS
from flight_delays.checks.results import Finding, blocking_message, same_count
from flight_delays.checks.store import as_result, stage_results
from flight_delays.digest import digest
from flight_delays.engines.base import Engine
from flight_delays.errors import UserError, redact, trace
from flight_delays.lake.manifest import WEATHER, PublishedWeather, WeatherFile, WeatherLanding
from flight_delays.lake.staging import Staged, count_rows
from flight_delays.pipeline import weather_plan
from flight_delays.pipeline.attempt import Attempt
from flight_delays.pipeline.inputs import checksums, merged
from flight_delays.pipeline.request import Outcome, Request
from flight_delays.storage.files import Place, scratch_folder
from flight_delays.weather.bronze import load_bronze
from flight_delays.weather.checks import check_reports
from flight_delays.weather.land import WeatherLander
from flight_delays.weather.silver import build_silver
from flight_delays.weather.sources import Iem, WeatherSource
from flight_delays.weather.stations import Stations, month_stations

log = logging.getLogger(__name__)


class WeatherAttempt:
    def __init__(self, flights: Attempt, request: Request) -> None:
        self.flights, self.period = flights, flights.period
        self._lake, self._request = flights.lake, request
        self._was = weather_plan.weather_record(self._lake.manifest, self.period)
        self._record = self._was.copy()
        self._published: PublishedWeather | None = None
        """What the month will hold if the staged parts pass."""
        self._parts: list[Staged] = []
        self._findings: list[Finding] = []
        self._failure: str | None = None
        self.tried = False

    def silver(self) -> list[Place]:
        """The reports that are ready for dbt, if any."""
        ready = self._published and not (self._failure or self.flights.stopped)
        return [f for p in self._parts if ready and p.table == SILVER_WEATHER for f in p.files()]

    def stage(
        self, source: WeatherSource, lander: WeatherLander, get_engine: Callable[[], Engine]
    ) -> None:
        month, reload = self.flights.record, self._request.reload
        stale = weather_plan.needs_weather(self._was, month, self.period, source, reload)
        if not stale and not self._request.force:
            return
        self.tried, started = True, perf_counter()
        self._record["inputs"] = weather_plan.inputs_version(month)
        with self._guard("weather_fetched"):
            stations = month_stations(self.flights.files(SILVER_FLIGHTS), self.period)
            files = self._land(source, lander, stations)
        if self._failure:
            return
        with self._guard("weather_rows_accounted"):
            self._build(source, files, stations, get_engine)
        if self.silver():
            log.info("%s  weather checked in %.1f s", self.period, perf_counter() - started)

    def take_gold(self, parts: Iterable[Staged], findings: Iterable[Finding]) -> None:
        self._parts += [part for part in parts if part.period == self.period]
        self._judge(findings)

    def conclude(self) -> list[Staged]:
        """Writes the outcome into the manifest, and returns what is to be published. After a
        failure that is the check results alone, and the last good weather stays."""
        if not self.tried or self.flights.stopped:
            return []
        self._record.pop("failure", None)
        if self._failure:
            self._record["failure"] = self._failure
            log.warning("%s  weather failed: %s", self.period, self._failure)
        elif self._published:
            self._record["published"] = self._published
        self._lake.manifest.setdefault("weather", {})[self.period] = self._record
        if not self._findings:
            return []
        thresholds, run_id = self._request.settings.checks, self._request.run_id
        results = [as_result(finding, thresholds, run_id) for finding in self._findings]
        checks = stage_results(self._lake, self.period, [WEATHER], results)
        return [*self._parts, *checks] if self.silver() else checks

    def outcome(self) -> Outcome:
        """It names no failure, because the month's flights and the run have not failed."""
        stands = weather_plan.weather_state(self._lake.manifest, self.period) == "ok"
        return Outcome(self.period, [WEATHER] if stands else [], [WEATHER], None)

    @contextmanager
    def _guard(self, check: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            expected = isinstance(error, UserError | OSError)
            if not expected:
                log.error("%s  weather met an unexpected error.\n%s", self.period, trace(error))
            note = redact(str(error) if expected else repr(error))
            self._judge([Finding(check, 1, 1, note=note)])

    def _judge(self, findings: Iterable[Finding]) -> None:
        self._findings += findings
        self._failure = blocking_message(self._findings, self._request.settings.checks)

    def _land(
        self, source: WeatherSource, lander: WeatherLander, stations: Stations
    ) -> list[WeatherFile]:
        landing = self._was.get("landing")
        if not (landing and self._can_reuse(landing, source, stations)):
            validator = source.validator(self.period)
            with scratch_folder(self._lake.staging) as scratch:
                fetched = source.fetch(self.period, list(stations), scratch)
                files, faults = lander.land(self.period, fetched, stations)
            landing = self._record["landing"] = WeatherLanding(
                source=source.location,
                # A server that had nothing, or sent what cannot be read, is asked again.
                validator=None if isinstance(source, Iem) and (faults or not files) else validator,
                stations=list(stations),
                files=files,
                files_seen=len(fetched),
                faults=[" ".join(found) for found in faults],
            )
        seen, faults_said = landing["files_seen"], landing["faults"]
        self._judge(
            [
                Finding("weather_fetched", seen),
                Finding("weather_files_read", seen, len(faults_said), note=" ".join(faults_said)),
            ]
        )
        return self._with_earlier(landing["files"])

    def _can_reuse(
        self, landing: WeatherLanding, source: WeatherSource, stations: Stations
    ) -> bool:
        return (
            not self._request.force
            and weather_plan.source_is_unchanged(self._was, self.period, source)
            and landing["stations"] == list(stations)
            and all((self._lake.home.landing / file["path"]).exists() for file in landing["files"])
        )

    def _with_earlier(self, landed: list[WeatherFile]) -> list[WeatherFile]:
        """The files just landed; with those already loaded if they are, or were, appended to."""
        was, reload = self._was.get("published"), self._request.reload
        if not was or reload == "replace":
            return landed
        if reload != "append" and checksums(landed) != was["landed"]:
            return landed
        return merged(was["files"], landed)

    def _build(
        self,
        source: WeatherSource,
        files: list[WeatherFile],
        stations: Stations,
        get_engine: Callable[[], Engine],
    ) -> None:
        places = digest([(icao, a.airport_id, a.time_zone) for icao, a in stations.items()])
        version, was = (
            weather_plan.build_version(files, places),
            self._was.get("published"),
        )
        if was and was["version"] == version and self._is_as_checked():
            self._findings = []
            return
        bronze, reports, rejects = self._parts = [
            Staged(
                get_engine().staging(self._lake) if files else self._lake.staging,
                table,
                self.period,
            )
            for table in (BRONZE_WEATHER, SILVER_WEATHER, SILVER_WEATHER_REJECTS)
        ]
        if files:
            engine, landing = get_engine(), self._lake.home.landing
            load_bronze(engine, files, landing, bronze)
            build_silver(
                engine, engine.read(bronze.files()), stations, checksums(files), reports, rejects
            )
            landed = count_rows(landing / file["path"] for file in files)
            found = reports.rows() + rejects.rows()
            self._judge([same_count("weather_rows_accounted", landed, found)])
        if not reports.rows():
            airports = len({airport.airport_id for airport in stations.values()})
            note = f"{source.location} has no report from the month's airports."
            self._judge([Finding("weather_coverage", airports, airports, note=note)])
            return
        self._check(reports, stations)
        just_landed = checksums(self._record["landing"]["files"])
        self._published = PublishedWeather(version=version, files=files, landed=just_landed)

    def _is_as_checked(self) -> bool:
        """Whether the stored check results still describe the month, if its rows are the same."""
        was, now = self._was["landing"], self._record["landing"]
        same = checksums(was["files"]) == checksums(now["files"]) and was["faults"] == now["faults"]
        return same and not self._request.force and "failure" not in self._was

    def _check(self, reports: Staged, stations: Stations) -> None:
        replacing = self._request.reload == "replace"
        old = [] if replacing else self._lake.files(SILVER_WEATHER, [self.period])
        limit = self._request.settings.checks.max_lost_share
        self._judge(check_reports(reports.files(), old, stations, self.period, limit))

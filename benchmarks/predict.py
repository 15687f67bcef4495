"""Times `predict` on a whole day's schedule, and warm requests to `serve`.

The day is the 25th of the lake's last month. For the sharper models, the 30 days before it and its
own schedule are given as operations, as they stood at 18:00 UTC.
"""

import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import quantiles

import requests

from benchmarks.measure import Timing, flight_delays
from benchmarks.results import Results
from flight_delays import connect

Flights = list[dict[str, str]]

_REQUESTS = 300
_DAY = "(select date_trunc('month', max(flight_date))::date + 24 from fact_flight)"
_NOW = f"({_DAY} + interval 18 hour)"
_SCHEDULE = f"""
select flight_date as date, carrier_code as carrier, origin, dest,
    printf('%02d:%02d', sched_dep_hhmm // 100, sched_dep_hhmm % 100) as time, flight_number
from fact_flight where flight_date = {_DAY} and not schedule_unknown order by sched_dep_utc
"""
_OPERATIONS = f"""
select flight_date as FlightDate, carrier_code as Reporting_Airline, flight_number, origin, dest,
    sched_dep_hhmm as CRSDepTime, sched_arr_hhmm as CRSArrTime,
    sched_elapsed_minutes as CRSElapsedTime,
    if(dep_utc < {_NOW}, tail_number, null) as Tail_Number,
    if(dep_utc < {_NOW}, dep_delay, null) as DepDelay,
    if(wheels_off_utc < {_NOW}, taxi_out_minutes, null) as TaxiOut,
    if(arr_utc < {_NOW}, arr_delay, null) as ArrDelay,
    if(arr_utc < {_NOW}, elapsed_minutes, null) as ActualElapsedTime
from fact_flight where flight_date between {_DAY} - 30 and {_DAY} and not schedule_unknown
"""


@contextmanager
def _serving(options: list[object]) -> Iterator[Callable[[Flights], list[str]]]:
    """Gives a function that scores flights, and returns the model that each got."""
    command = [sys.executable, "-m", "flight_delays", "serve", "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        url, session = server.stdout.readline().split()[2].rstrip(","), requests.Session()
        session.trust_env = False

        def ask(flights: Flights) -> list[str]:
            reply = session.post(f"{url}/predict", json={"flights": flights})
            return [answer["model"] for answer in reply.json()["predictions"]]

        try:
            yield ask
        finally:
            server.terminate()


def _time_requests(
    options: list[object], flights: Flights, model: str, size: str, results: Results
) -> None:
    started, times = time.perf_counter(), []
    with _serving(options) as ask:
        ask(flights[-1:])
        results.add(f"`serve`, to its first answer, {size}", Timing(time.perf_counter() - started))
        served = [flight for flight, its in zip(flights, ask(flights), strict=True) if its == model]
        if not served:
            sys.exit(f"{model} scored no flight ({size}).")
        for flight in served[:: len(served) // _REQUESTS + 1]:
            started = time.perf_counter()
            ask([flight])
            times.append(time.perf_counter() - started)
        started = time.perf_counter()
        ask([served[-1] | {"flight_number": "9999", "time": served[-1]["time"][:-1] + "1"}])
        results.add(
            f"A request for an unlisted flight, {size}", Timing(time.perf_counter() - started)
        )
    results.at_most(f"p95 of `{model}`, {size}", 1000 * quantiles(times, n=20)[-1], 100, " ms")


def time_predict(home: Path, size: str, rounds: int, results: Results) -> None:
    with tempfile.TemporaryDirectory() as folder, connect(home) as db:
        schedule, operations, scored = (Path(folder, f"{n}.csv") for n in ("day", "ops", "out"))
        db.sql(_SCHEDULE).write_csv(str(schedule))
        db.sql(_OPERATIONS).write_csv(str(operations))
        flights = list(csv.DictReader(schedule.read_text("utf-8").splitlines()))
        print(f"{size}: {len(flights):,} flights in the day's schedule")
        one = [
            f"--{name}={flights[-1][name]}"
            for name in ("date", "carrier", "origin", "dest", "time")
        ]
        day, recent = ["predict", schedule, "--output", scored], ["--operations", operations]
        results.add(
            f"`predict` a day, with new operations, {size}", flight_delays(home, *day, *recent)
        )
        for _ in range(rounds):
            results.add(f"`predict` a flight, {size}", flight_delays(home, "predict", *one))
            results.add(f"`predict` a day, {size}", flight_delays(home, *day))
            results.add(
                f"`predict` a day, with operations, {size}", flight_delays(home, *day, *recent)
            )
        _time_requests(["--home", home], flights, "planning", size, results)
        _time_requests(
            ["--home", home, *recent], flights, "two_hour", f"with operations, {size}", results
        )

"""Times `predict` on a whole day's schedule, and warm requests to `serve`.

The day is the 25th of the lake's last month. For the sharper models, the 30 days before it and its
own schedule are given as operations, as they stood at 18:00 UTC.
"""

import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import quantiles

import requests

from benchmarks.measure import Timing, flight_delays
from benchmarks.results import Results
from flight_delays import connect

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


def _time_requests(
    options: list[object], flights: list[dict[str, str]], size: str, results: Results
) -> None:
    command = [sys.executable, "-m", "flight_delays", "serve", "--port", "0", *map(str, options)]
    started, times = time.perf_counter(), []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[2].rstrip(",")
            with requests.Session() as session:
                session.trust_env = False
                session.post(f"{url}/predict", json={"flights": flights[-1:]}).raise_for_status()
                results.add(
                    f"`serve`, to its first answer, {size}", Timing(time.perf_counter() - started)
                )
                session.post(f"{url}/predict", json={"flights": flights}).raise_for_status()
                for flight in flights[:: len(flights) // _REQUESTS + 1]:
                    started = time.perf_counter()
                    session.post(f"{url}/predict", json={"flights": [flight]}).raise_for_status()
                    times.append(time.perf_counter() - started)
        finally:
            server.terminate()
    results.at_most(f"A request's p95, {size}", 1000 * quantiles(times, n=20)[-1], 100, " ms")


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
        _time_requests(["--home", home], flights, size, results)
        _time_requests(["--home", home, *recent], flights, f"with operations, {size}", results)

"""Times `predict` on a whole day's schedule, and warm requests to `serve`.

python benchmarks/predict.py HOME

The day is the 25th of HOME's last month. For the sharper models, the 30 days before it and its own
schedule are given as operations, as they stood at 18:00 UTC.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median, quantiles

import requests
from measure import measure

import flight_delays

MAX_P95_MILLISECONDS = 100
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


def time_requests(options: list[object], flights: list[dict[str, str]]) -> float:
    command = [sys.executable, "-m", "flight_delays", "serve", "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[2].rstrip(",")
            times: dict[str, list[float]] = {}
            with requests.Session() as session:
                session.trust_env = False
                session.post(f"{url}/predict", json={"flights": flights}).raise_for_status()
                for flight in flights[:: len(flights) // _REQUESTS + 1]:
                    started = time.perf_counter()
                    reply = session.post(f"{url}/predict", json={"flights": [flight]})
                    model = reply.json()["predictions"][0]["model"]
                    times.setdefault(model, []).append(1000 * (time.perf_counter() - started))
        finally:
            server.terminate()
    slowest = {model: quantiles(its, n=20)[-1] for model, its in times.items() if len(its) > 1}
    for model, p95 in slowest.items():
        its = times[model]
        print(f"  one request, {model}: median {median(its):.0f} ms, p95 {p95:.0f} ({len(its)})")
    return max(slowest.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    home, slowest = parser.parse_args().home, 0.0
    with tempfile.TemporaryDirectory() as folder, flight_delays.connect(home) as db:
        schedule, operations, scored = (Path(folder, f"{n}.csv") for n in ("day", "ops", "out"))
        db.sql(_SCHEDULE).write_csv(str(schedule))
        db.sql(_OPERATIONS).write_csv(str(operations))
        flights = list(csv.DictReader(schedule.read_text("utf-8").splitlines()))
        for name, more in (("BTS alone", []), ("With operations", ["--operations", operations])):
            print(name)
            options: list[object] = ["--home", home, *more]
            for attempt in ("first", "again"):
                took = measure(
                    ["-m", "flight_delays", "predict", schedule, "--output", scored, *options]
                )
                rows = csv.DictReader(scored.read_text("utf-8").splitlines())
                models = dict(Counter(row["model"] for row in rows))
                print(
                    f"  the day, {attempt}: {took.seconds:.1f} s, {took.gigabytes:.2f} GB, {models}"
                )
            slowest = max(slowest, time_requests(options, flights))
    if slowest > MAX_P95_MILLISECONDS:
        sys.exit(f"Missed: the aim is {MAX_P95_MILLISECONDS} ms at p95.")


if __name__ == "__main__":
    main()

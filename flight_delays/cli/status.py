"""`status`: months by steps and checks."""

import json
from collections import Counter, defaultdict
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from flight_contracts.tables import CHECK_RESULTS, SILVER_FLIGHTS, SILVER_REJECTS
from flight_contracts.weather import FACT_WEATHER
from flight_delays.checks.catalog import CHECKS
from flight_delays.checks.freshness import freshness
from flight_delays.checks.health import (
    COMPLETE,
    NOT_RUN,
    Cell,
    read_grid,
    tried_months,
    why_partial,
)
from flight_delays.cli.health import cell_lines, grid_lines
from flight_delays.cli.text import command_line, printable, table
from flight_delays.cli.weather import weather_troubles
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.lake.manifest import STEPS, MonthRecord, Step, read_manifest, row_count
from flight_delays.lake.reader import fetch_dicts, open_views
from flight_delays.periods import parse_period
from flight_delays.pipeline import plan
from flight_delays.pipeline.marts_plan import mart_failures
from flight_delays.pipeline.request import Request
from flight_delays.pipeline.weather_plan import weather_record, weather_state
from flight_delays.settings import Settings, load_settings

_RESULTS = """
select period, step, check_name, status, rows_checked, rows_failed, message from check_results
"""


def show_status(home: Home, as_json: bool) -> None:
    status = read_status(home)
    months = status["months"]
    if as_json:
        print(json.dumps(status, indent=2))
        return
    if not months:
        print(f"No months in {home.root} yet. Load some with: {command_line(home, 'run')}")
        return
    print(f"{status['freshness']['message']} The model is {status['model']}.\n")
    statuses = ("passed", "warned", "failed", "not_applicable")
    rows = []
    for month in months:
        counts = Counter(check["status"] for check in month["checks"])
        numbers = [month["flights"], month["rejects"], *(counts[name] for name in statuses)]
        states = [*month["steps"].values(), month["weather"]["state"]]
        steps = ["-" if state == "missing" else state for state in states]
        rows.append(
            [
                month["period"],
                *steps,
                *(f"{number:,}" for number in numbers),
                "partial" * month["partial"],
            ]
        )
    headers = ["month", *STEPS, "weather", "flights", "rejects", *statuses[:-1], "n/a", ""]
    print(table(headers, rows, right=range(2 + len(STEPS), len(headers) - 1)))

    manifest = read_manifest(home)
    print("", *grid_lines(read_grid(home, manifest)), sep="\n")
    warned = Counter(
        c["check_name"] for m in months for c in m["checks"] if c["status"] == "warned"
    )
    if warned:
        print("\nMonths with warnings: " + ", ".join(f"{name} {n}" for name, n in warned.items()))
    print(f"Details: {command_line(home, 'status', '--month', months[-1]['period'])}")
    for month in months:
        if failure := month["failure"]:
            print(
                f"\n{month['period']} failed in {failure['step']}: {printable(failure['message'])}"
            )
    for period, why in mart_failures(manifest).items():
        print(f"\n{period} failed in marts: {printable(why)}")
    if troubles := weather_troubles(manifest, [month["period"] for month in months]):
        print("", *troubles, sep="\n")


def show_month(home: Home, month: str, check: str | None, as_json: bool) -> None:
    period, grid = parse_period(month), read_grid(home, read_manifest(home))
    if period not in grid:
        raise UserError(f"{period} has not been loaded. `flight-delays status` lists the months.")
    if check and check not in CHECKS:
        raise UserError(f"There is no check {check}. The checks are: {', '.join(CHECKS)}.")
    never = Cell(status=NOT_RUN, results=[])
    cells = {name: grid[period].get(name, never) for name in ([check] if check else CHECKS)}
    if as_json:
        print(json.dumps(cells, indent=2))
    else:
        print(*cell_lines(cells, load_settings(home)), sep="\n")


def read_status(home: Home) -> dict[str, Any]:
    manifest, settings = read_manifest(home), load_settings(home)
    checks = defaultdict(list)
    if manifest["tables"]:
        with open_views(home, manifest, [CHECK_RESULTS]) as db:
            for result in fetch_dicts(db, _RESULTS):
                checks[result.pop("period")].append(result)
    stale_features = set(plan.stale_features(manifest))
    months = [
        {
            "period": period,
            "steps": _states(month, settings, period in stale_features),
            "flights": row_count(manifest, SILVER_FLIGHTS.name, period),
            "rejects": row_count(manifest, SILVER_REJECTS.name, period),
            "partial": bool(
                why_partial(month, (c for c in checks[period] if c["check_name"] == COMPLETE))
            ),
            "failure": month.get("failure"),
            "weather": {
                "state": weather_state(manifest, period),
                "reports": row_count(manifest, FACT_WEATHER.name, period),
                "failure": weather_record(manifest, period).get("failure"),
            },
            "checks": checks[period],
            NOT_RUN: [
                name for name in CHECKS if all(c["check_name"] != name for c in checks[period])
            ],
        }
        for period in tried_months(manifest)
        for month in [manifest["months"][period]]
    ]
    fresh = freshness(manifest, settings.max_lag_days, datetime.now(UTC).date())
    return {"freshness": asdict(fresh), "model": plan.model_state(manifest), "months": months}


def _states(month: MonthRecord, settings: Settings, features_stale: bool) -> dict[Step, str]:
    """Each step as ok, stale (published, but from older input), failed or missing."""
    published = [step for step in STEPS if step in month["versions"]]
    unfailed = month.copy()
    unfailed.pop("failure", None)
    stale = plan.steps_to_build(unfailed, Request([], published, settings))
    if stale or features_stale:
        stale.append("features")
    states = dict.fromkeys(STEPS, "missing")
    states |= {step: "stale" if step in stale else "ok" for step in published}
    if "failure" in month:
        states[month["failure"]["step"]] = "failed"
    return states

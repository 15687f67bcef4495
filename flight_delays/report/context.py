"""What the page needs besides its cubes: names, rates, and the state of each month."""

import json
from collections import Counter
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from flight_contracts import marts, tables
from flight_contracts.contract import FIRST_PERIOD_WITH_CAUSES
from flight_delays.checks.catalog import CHECKS
from flight_delays.checks.freshness import freshness
from flight_delays.checks.health import COMPLETE, Grid, run_link, why_partial
from flight_delays.home import Home
from flight_delays.lake.manifest import Manifest, row_count
from flight_delays.lake.reader import fetch_dicts, open_views
from flight_delays.pipeline.marts_plan import stale_marts
from flight_delays.reference.lookup import TABLES_DIR
from flight_delays.report import cubes
from flight_delays.report.model import model_summary
from flight_delays.settings import Settings

_DIMENSIONS = {
    "airports": tables.DIM_AIRPORT,
    "carriers": tables.DIM_CARRIER,
    "causes": tables.DIM_DELAY_CAUSE,
}
_HOLDS = {
    "flights": marts.MART_PERFORMANCE_MONTH,
    "causes": marts.MART_CAUSE_MONTH,
    "weather": marts.MART_WEATHER_DAY,
}


def page_context(home: Home, manifest: Manifest, settings: Settings, grid: Grid) -> dict[str, Any]:
    now = datetime.now(UTC)
    with open_views(home, manifest, _DIMENSIONS.values()) as db:
        names = {key: fetch_dicts(db, f"from {table.name}") for key, table in _DIMENSIONS.items()}
    return names | {
        "built": f"{now:%Y-%m-%d %H:%M} UTC",
        "freshness": asdict(freshness(manifest, settings.max_lag_days, now.date())),
        "months": [_month(manifest, grid, period) for period in grid],
        "stale_marts": [period for period in stale_marts(manifest) if period in grid],
        "first_causes": FIRST_PERIOD_WITH_CAUSES,
        "rates": {name: asdict(rate) for name, rate in marts.RATES.items()},
        "exact_delays": cubes.delays_are_exact(manifest),
        "bad_weather": cubes.BAD_WEATHER,
        "worst_days": cubes.WORST_DAYS,
        "probability_scale": cubes.PROBABILITY_SCALE,
        "checks": [asdict(check) | {"rule": check.rule.value} for check in CHECKS.values()],
        "run_link": run_link(settings, ""),
        "outlines": json.loads((TABLES_DIR / "outlines.json").read_bytes()),
        "model": model_summary(home, manifest),
    }


def _month(manifest: Manifest, grid: Grid, period: str) -> dict[str, Any]:
    cells = grid[period]
    complete = cells.get(COMPLETE)
    return {
        "period": period,
        **{key: row_count(manifest, mart.name, period) > 0 for key, mart in _HOLDS.items()},
        "partial": why_partial(
            manifest["months"][period], complete["results"][:1] if complete else []
        ),
        "failure": manifest["months"][period].get("failure"),
        "statuses": Counter(cell["status"] for cell in cells.values()),
    }

"""What is wrong with the lake at this moment."""

from dataclasses import dataclass
from datetime import UTC, datetime

from flight_contracts.tables import CHECK_RESULTS
from flight_delays.checks.freshness import FRESHNESS_CHECK, freshness
from flight_delays.checks.health import run_link
from flight_delays.home import Home
from flight_delays.lake.manifest import read_manifest
from flight_delays.lake.reader import fetch_dicts, open_views
from flight_delays.settings import Settings


@dataclass(frozen=True)
class Problem:
    period: str
    step: str
    check: str | None
    """None if the step stopped before a check could fail."""
    message: str
    run: str | None = None

    @property
    def key(self) -> str:
        """The same for every retry of one failure, whose counts and wording can vary."""
        return f"{self.period} {self.check or self.step}"


def find_problems(home: Home, settings: Settings) -> list[Problem]:
    manifest = read_manifest(home)
    if not manifest["tables"]:
        return []
    with open_views(home, manifest, [CHECK_RESULTS]) as db:
        failed = fetch_dicts(
            db, "select * exclude (_checked_at) from check_results where status = 'failed'"
        )
    problems = [
        Problem(
            r["period"], r["step"], r["check_name"], r["message"], run_link(settings, r["_run_id"])
        )
        for r in failed
    ]
    explained = {(problem.period, problem.step) for problem in problems}
    for period, month in sorted(manifest["months"].items()):
        if (failure := month.get("failure")) and (period, failure["step"]) not in explained:
            problems.append(Problem(period, failure["step"], None, failure["message"]))
    fresh = freshness(manifest, settings.max_lag_days, datetime.now(UTC).date())
    if fresh.overdue and fresh.newest:
        problems.append(Problem(fresh.newest, "gold", FRESHNESS_CHECK, fresh.message))
    return problems

"""Whether the lake has fallen behind BTS. It depends on today's date, so it is never stored."""

from dataclasses import dataclass
from datetime import date

from flight_delays.lake.manifest import Manifest, periods_at
from flight_delays.periods import due_date, shift

FRESHNESS_CHECK = "newest_month_on_time"


@dataclass(frozen=True)
class Freshness:
    newest: str | None
    overdue: bool
    message: str


def freshness(manifest: Manifest, max_lag_days: int, today: date) -> Freshness:
    periods = periods_at(manifest, "gold")
    if not periods:
        return Freshness(None, True, "No month is in gold yet.")
    following = shift(periods[-1], 1)
    due = due_date(following, max_lag_days)
    state = "is overdue: it was due" if today > due else "is due"
    message = f"The newest month is {periods[-1]}. {following} {state} by {due}."
    return Freshness(periods[-1], today > due, message)

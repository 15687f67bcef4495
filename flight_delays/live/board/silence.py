"""Whether positions are still arriving."""

from datetime import UTC, datetime

from flight_delays.alerts.problems import Problem
from flight_delays.alerts.webhook import post_new
from flight_delays.errors import UserError
from flight_delays.home import Home
from flight_delays.live.scoring.tables import connected, newest
from flight_delays.live.settings import load_live_settings
from flight_delays.settings import Settings

PATIENCE_SECONDS = 10
_ADVICE = "Check that `flight-delays live poll` and `flight-delays live stream` are running."


def _problem(check: str, message: str) -> Problem:
    return Problem("live", "stream", check, message)


def silence(position: datetime | None, now: datetime, limit_seconds: int) -> Problem | None:
    if position is None:
        return _problem("no_data", f"No position has arrived yet. {_ADVICE}")
    if (now - position).total_seconds() > limit_seconds:
        since = f"{position:%Y-%m-%d %H:%M} UTC"
        return _problem("silence", f"No position has arrived since {since}. {_ADVICE}")
    return None


def tell_of_silence(home: Home, settings: Settings) -> Problem | None:
    """Posts a problem that is new to the webhook, if there is one. Returns it, new or not."""
    limit = load_live_settings(home).silence_seconds
    try:
        with connected(PATIENCE_SECONDS) as db:
            problem = silence(newest(db, "latest_positions"), datetime.now(UTC), limit)
    except UserError as error:
        problem = _problem("database", str(error))
    post_new(home.live / "alerts.json", settings, lambda: [problem] if problem else [])
    return problem

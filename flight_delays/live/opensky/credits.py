"""The credit governor: how long to wait so that the day's allowance lasts."""

DAY_SECONDS = 86_400
RESERVE_SECONDS = 3 * 3_600
MAX_PAUSE_SECONDS = 900
"""So that a refill is noticed."""
USUAL_POLL_SECONDS = 30


def pause_seconds(poll_seconds: float, cost: int, credits_left: int | None) -> float:
    """`poll_seconds`, unless the credits left would then last under three hours.

    OpenSky does not say when it refills until it is too late, so no hour is assumed. What is left
    is spread over the next three hours, afresh at each poll, so the pace falls gradually.
    """
    if credits_left is None:
        return poll_seconds
    polls_left = credits_left // cost
    # A replay or a burst is judged as if at the usual pace, so that plenty still means plenty.
    if polls_left * max(poll_seconds, USUAL_POLL_SECONDS) >= RESERVE_SECONDS:
        return poll_seconds
    return max(poll_seconds, min(RESERVE_SECONDS / max(polls_left, 1), MAX_PAUSE_SECONDS))

"""The run queue that dagster.yaml names. Dagster's daemon loads no other code of ours."""

from typing import Any

import dagster as dg
from dagster._daemon import controller

from flight_delays.orchestration.history import sync_at_checkpoints

_BACKFILL_SECONDS = 3


class PromptQueue(dg.QueuedRunCoordinator):
    """The daemon looks for a new backfill every 30 s, which is half the time that a year takes
    to load, and no setting changes that."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        controller.DEFAULT_DAEMON_INTERVAL_SECONDS = _BACKFILL_SECONDS
        # Launching a backfill records each asset and check of each month as planned.
        sync_at_checkpoints()

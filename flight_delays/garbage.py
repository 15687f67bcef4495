"""Python's cycle collector, set for processes that import Dagster or dbt."""

import atexit
import gc


def collect_seldom() -> None:
    """Those imports make a million lasting objects. By default the collector walks them again and
    again, and once more on the way out, which is a third of a start's time."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)

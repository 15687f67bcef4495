"""How several models share the processor's cores.

On few rows LightGBM's threads mostly wait for each other, so a small lake's models are worked on
side by side, with a thread each. A large lake's take turns, which also bounds their memory.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from flight_contracts.contract import MODELS
from flight_delays.models.booster import EVERY_CORE, STOP
from flight_delays.models.dataset import Dataset
from flight_delays.waiting import first_done

Model = TypeVar("Model")
Result = TypeVar("Result")

SMALL_LAKE_ROWS = 500_000


def _is_small(data: Dataset) -> bool:
    return sum(day.rows for day in data.days.values()) < SMALL_LAKE_ROWS


def threads_each(data: Dataset) -> int:
    """LightGBM keeps this number for the whole process, so models side by side must agree on it."""
    return 1 if _is_small(data) else EVERY_CORE


def for_each(
    data: Dataset, work: Callable[[Model], Result], models: Iterable[Model]
) -> Iterator[Result]:
    """In the order given."""
    if not _is_small(data):
        yield from map(work, models)
        return
    pool = ThreadPoolExecutor(len(MODELS))
    try:
        for job in [pool.submit(work, model) for model in models]:
            yield first_done([job]).pop().result()
    finally:
        STOP.set()
        pool.shutdown(cancel_futures=True)
        STOP.clear()

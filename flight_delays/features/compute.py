"""Each model's features for some flights. Training, the proof and `predict` all use these."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from threading import Lock

import numpy as np

from flight_contracts.contract import CUTOFF_HOURS
from flight_delays.features.calendar import calendar
from flight_delays.features.congestion import congestion
from flight_delays.features.facts import Facts
from flight_delays.features.history import history
from flight_delays.features.inbound import inbound
from flight_delays.features.ledger import HOUR, Array, Columns
from flight_delays.features.published import LATELY_MONTHS, PublishedHistory, planning_cutoffs
from flight_delays.features.rotation import Links, rotation, usual_links
from flight_delays.features.state import last_days, state, took_off, usual
from flight_delays.features.weather import weather
from flight_delays.features.world import Schedule, World, month_at
from flight_delays.periods import shift

_MANY_ROWS = 100_000

Published = Callable[[str], PublishedHistory]
"""The history that stood at the start of a month."""


def cutoffs(model: str, sched_dep: Array) -> Array:
    if model == "planning":
        return planning_cutoffs(sched_dep)
    return sched_dep - CUTOFF_HOURS[model] * HOUR


def published_histories(facts: Facts) -> Published:
    """Keeps the last few. Months far past the lake's end all see the same history."""
    at, lock = lru_cache(5)(lambda month: PublishedHistory(facts, month)), Lock()

    def history_at(month: str) -> PublishedHistory:
        with lock:
            return at(min(month, shift(facts.periods[-1], LATELY_MONTHS + 1)))

    return history_at


def planning_features(published: Published, flights: Schedule) -> Columns:
    at = planning_cutoffs(flights.sched_dep)
    columns = calendar(flights)
    for cutoff in np.unique(at):
        rows = np.flatnonzero(at == cutoff)
        found = published(month_at(cutoff)).features(flights.take(rows))
        for name, values in found.items():
            columns.setdefault(name, np.empty(len(flights)))[rows] = values
    return _stored(columns)


def operations_features(
    world: World, rows: Array, models: Sequence[str], links: Links | None = None
) -> dict[str, Columns]:
    """For day_ahead, two_hour or both. `links` replaces two_hour's usual inbound flights."""

    def done(columns: Columns) -> Columns:
        # A month's ledgers serve once and are large. A server's are asked again and again.
        if len(rows) > _MANY_ROWS:
            world.forget(but=(usual, took_off))
        return _stored(columns)

    at = {model: cutoffs(model, world.sched_dep[rows]) for model in CUTOFF_HOURS}
    # two_hour takes its longer history from a day ahead too, and adds the last day by itself.
    common = done(calendar(world.take(rows)) | congestion(world, rows))
    common |= done(history(world, rows, at["day_ahead"]))
    common |= _stored(last_days(world, rows, at["day_ahead"]))
    now = done(state(world, rows, at["two_hour"]) if "two_hour" in models else {})
    features = {}
    for model in models:
        its_links = usual_links(world, CUTOFF_HOURS[model] * HOUR)
        if model == "two_hour" and links:
            its_links = links
        turns = rotation(world, rows, at[model], its_links)
        quick = turns["quick_turn_minutes"]
        turns = _stored(turns)
        features[model] = common | turns | _stored(weather(world, rows, at[model]))
        if model == "two_hour":
            features[model] |= now | done(inbound(world, rows, at[model], its_links, quick))
    return features


def _stored(columns: Columns) -> Columns:
    """Rounded to what matters, so that the tables compress."""

    def rounded(name: str, values: Array) -> Array:
        if name.endswith("_id"):
            return values
        if values.dtype.kind == "f" and not name.endswith(("_all", "_90d")):
            values = values.round(1 if "minutes" in name else 3)
        return values.astype(np.float32)

    return {name: rounded(name, values) for name, values in columns.items()}

"""Whether a month's inputs still look like those that a model was trained on."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

import numpy as np

from flight_contracts.features import CALENDAR, Feature
from flight_delays.features.ledger import Array, Columns

_PROFILE_ROWS = 100_000
# An input that the model hardly uses may drift as it likes.
_MIN_IMPORTANCE = 0.01
_SMALLEST_SHARE = 0.001


class Spread(TypedDict):
    edges: list[float]
    shares: list[float]
    """Of each band between the edges, and last of nulls."""


Profile = dict[str, Spread]


def _shares(values: Array, edges: Sequence[float], weights: Array | None = None) -> Array:
    bands = np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))
    counts = np.bincount(bands, weights, len(edges) + 2)
    return np.asarray(counts / counts.sum())


def profile(matrix: Array, weights: Array, inputs: Sequence[Feature]) -> Profile:
    """Ids and the calendar are left out: a later month differs in those by definition."""
    step = len(matrix) // _PROFILE_ROWS + 1
    found = {}
    for values, feature in zip(matrix[::step].T, inputs, strict=True):
        if feature.trend != "category" and feature not in CALENDAR:
            known = values[~np.isnan(values)]
            deciles = np.quantile(known, np.arange(1, 10) / 10) if len(known) else []
            edges = np.unique(deciles).tolist()
            shares = _shares(values, edges, weights[::step]).round(5).tolist()
            found[feature.name] = Spread(edges=edges, shares=shares)
    return found


def stability(seen: Profile, importance: Mapping[str, float], rows: Columns) -> dict[str, float]:
    """The population stability index of each input that matters. Zero is no change."""
    return {
        name: _index(np.array(spread["shares"]), _shares(rows[name], spread["edges"]))
        for name, spread in seen.items()
        if importance[name] >= _MIN_IMPORTANCE
    }


def _index(was: Array, now: Array) -> float:
    """A lake's first weeks have no history, so fewer nulls than in training is no drift."""
    if now[-1] < was[-1] < 1:
        was = np.append(was[:-1] * (1 - now[-1]) / (1 - was[-1]), now[-1])
    was, now = np.maximum(was, _SMALLEST_SHARE), np.maximum(now, _SMALLEST_SHARE)
    return float(((now - was) * np.log(now / was)).sum())

"""Intervals for AUC from resampling whole days, since one day's flights are late together."""

import numpy as np
from scipy.stats import rankdata

from flight_delays.features.ledger import Array

_ROUNDS, _BANDS = 500, 1000


def resampled_aucs(days: Array, labels: Array, probabilities: Array) -> Array:
    """The same days are drawn for every model, so two models' results can be subtracted."""
    distinct, day = np.unique(days, return_inverse=True)
    band = ((rankdata(probabilities, "min") - 1) * _BANDS // len(labels)).astype(int)
    cells = (labels.astype(int) * len(distinct) + day) * _BANDS + band
    counts = np.bincount(cells, minlength=2 * len(distinct) * _BANDS).reshape(2, -1, _BANDS)
    even = np.full(len(distinct), 1 / len(distinct))
    draws = np.random.default_rng(0).multinomial(len(distinct), even, _ROUNDS).astype(float)
    punctual, late = draws @ counts
    wins = (late * (punctual.cumsum(axis=1) - punctual / 2)).sum(axis=1)
    aucs: Array = wins / np.maximum(late.sum(axis=1) * punctual.sum(axis=1), 1)
    return aucs


def interval(values: Array) -> tuple[float, float]:
    """95%."""
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)

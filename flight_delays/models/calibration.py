"""Rolling calibration: each day's curve is fitted to the outcomes known before that day.

Outcomes are counted by day and band of raw score, so a fit takes a millisecond however many
flights there were.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit

from flight_delays.features.ledger import Array

Method = Literal["isotonic", "platt"]
METHODS: tuple[Method, ...] = ("platt", "isotonic")

_EDGES = np.arange(-6, 6.1, 0.25)
_CENTRES = np.append(_EDGES - 0.125, _EDGES[-1] + 0.125)
# Every band starts with a few flights that bear the raw score out. With no outcome, it stands.
_PRIOR_FLIGHTS = 5.0
# No flight is certain.
_FLOOR = 0.001

Curve = Callable[[Array], Array]


@dataclass(frozen=True)
class Outcomes:
    """A row for each day and band."""

    known_day: Array
    band: Array
    flights: Array
    late_flights: Array
    score_sum: Array

    @classmethod
    def count(cls, known_day: Array, scores: Array, labels: Array, weights: Array) -> "Outcomes":
        """A flight's weight is how many it stands for, if it is from a sample."""
        cells = known_day.astype(np.int64) * len(_CENTRES) + np.searchsorted(_EDGES, scores)
        cells, places = np.unique(cells, return_inverse=True)
        return cls(
            *np.divmod(cells, len(_CENTRES)),
            *(np.bincount(places, weights * v) for v in (np.ones(len(labels)), labels, scores)),
        )

    def __add__(self, more: "Outcomes") -> "Outcomes":
        return Outcomes(*map(np.append, vars(self).values(), vars(more).values()))


@dataclass(frozen=True)
class Calibrator:
    outcomes: Outcomes
    method: Method
    half_life_days: float
    _curves: dict[int, Curve] = field(default_factory=dict)

    def probabilities(self, scores: Array, cutoff_days: Array) -> Array:
        result = np.empty(len(scores))
        order = np.argsort(cutoff_days, kind="stable")
        days, starts = np.unique(cutoff_days[order], return_index=True)
        for day, rows in zip(days.tolist(), np.split(order, starts[1:]), strict=False):
            if day not in self._curves:
                self._curves[day] = self._fit(day)
            result[rows] = self._curves[day](scores[rows])
        return np.clip(result, _FLOOR, 1 - _FLOOR)

    def _fit(self, day: int) -> Curve:
        seen = self.outcomes
        known = seen.known_day < day
        # Ages run from the last outcome, so a long silence leaves the last curve as it was.
        ages = seen.known_day[known].max(initial=0) - seen.known_day[known]
        weights = 0.5 ** (ages / self.half_life_days)

        def by_band(values: Array, prior: Array | float) -> Array:
            totals = np.bincount(seen.band[known], values[known] * weights, len(_CENTRES))
            return np.asarray(totals + _PRIOR_FLIGHTS * prior)

        flights = by_band(seen.flights, 1.0)
        scores = by_band(seen.score_sum, _CENTRES) / flights
        rates = by_band(seen.late_flights, expit(_CENTRES)) / flights
        if self.method == "isotonic":
            fitted = isotonic_regression(rates, weights=flights).x
            return lambda raw: np.interp(raw, scores, fitted)
        slope, intercept = _platt(scores, rates, flights)
        return lambda raw: expit(slope * raw + intercept)


def _platt(scores: Array, rates: Array, flights: Array) -> Array:
    """Logistic regression on the bands, by Newton's method with bounded steps."""
    design, line = np.column_stack([scores, np.ones(len(scores))]), np.array([1.0, 0.0])
    for _ in range(100):
        fitted = expit(design @ line)
        curvature = design.T * (flights * fitted * (1 - fitted)) @ design
        step = np.linalg.solve(curvature, design.T @ (flights * (rates - fitted)))
        line += step / max(1, 4 * np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            break
    return line

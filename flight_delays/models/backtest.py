"""Scores past flights as the model would have at the time, calibration included."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from flight_contracts.contract import FEATURE_KEY, USUAL_RATE
from flight_delays.features.facts import LABEL_KNOWN
from flight_delays.features.ledger import Array, Columns
from flight_delays.models.booster import Trees
from flight_delays.models.calibration import METHODS, Calibrator, Method, Outcomes
from flight_delays.models.cores import threads_each
from flight_delays.models.dataset import Dataset, Splits
from flight_delays.models.drift import Profile, stability
from flight_delays.models.recipe import RECIPES
from flight_delays.models.split import SPLITS
from flight_delays.models.train import thinned

_KEPT = (*FEATURE_KEY, *LABEL_KNOWN, "split", "label", "day", "cutoff_day", "known_day", "weight")


@dataclass(frozen=True)
class Backtest:
    model: str
    rows: Columns
    """As the dataset gives them, with `score` and `baseline` in place of the inputs."""
    drift: dict[str, dict[str, float]]
    """For each test month."""
    method: Method

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes.count(*(self.rows[n] for n in ("known_day", "score", "label", "weight")))

    @cached_property
    def probabilities(self) -> Array:
        return self.calibrated(slice(None))

    def calibrated(self, rows: Array | slice) -> Array:
        calibrator = Calibrator(self.outcomes, self.method, RECIPES[self.model].half_life_days)
        return calibrator.probabilities(self.rows["score"][rows], self.rows["cutoff_day"][rows])

    def of(self, split: str) -> Array:
        return np.flatnonzero(self.rows["split"] == SPLITS.index(split))

    def with_best_method(self) -> "Backtest":
        """By log loss on the calibration days, on which each is rolled forward as in service."""
        rows = self.of("calibration")

        def loss(trial: Backtest) -> float:
            chances = trial.calibrated(rows)
            return -float(np.log(np.where(self.rows["label"][rows], chances, 1 - chances)).mean())

        return min((replace(self, method=method) for method in METHODS), key=loss)


def backtest(
    data: Dataset,
    model: str,
    trees: Trees,
    splits: Splits,
    wanted: Collection[str] = SPLITS,
    method: Method = METHODS[0],
    seen: Profile | None = None,
) -> Backtest:
    shares = {split: thinned(data, splits, split) for split in wanted}
    trained, importance = data.count(splits, "train"), trees.importance()
    parts, drift = [], {}
    for period, rows in data.months(model, [*importance, USUAL_RATE[model]], splits, shares):
        baseline = np.nan_to_num(rows[USUAL_RATE[model]], nan=trained.late / trained.rows)
        kept = {name: rows[name] for name in _KEPT}
        parts.append(kept | {"score": trees.scores(rows, threads_each(data)), "baseline": baseline})
        if seen and (test := rows["split"] == SPLITS.index("test")).any():
            drift[period] = stability(seen, importance, {name: rows[name][test] for name in seen})
    columns = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    return Backtest(model, columns, drift, method)

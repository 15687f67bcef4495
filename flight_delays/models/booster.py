"""A LightGBM classifier: fitting it, and its raw scores as log-odds."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np
import pandas as pd

from flight_contracts.features import Feature
from flight_delays.errors import UserError
from flight_delays.features.ledger import Array, Columns
from flight_delays.home import Home
from flight_delays.models.recipe import PARAMETERS, PATIENCE_ROUNDS, Recipe
from flight_delays.models.registry import Card, damaged, read_booster

# By default OpenMP's idle threads spin for so long that training on a busy machine takes several
# times its share. It reads this once, as it loads.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")

try:
    import lightgbm
except OSError as error:
    raise UserError(
        "LightGBM needs the OpenMP library, which did not load. Install it (`apt-get install "
        f"libgomp1`, or `brew install libomp` on macOS) and run again. The loader said: {error}"
    ) from None

Categories = Mapping[str, Sequence[int]]
"""For each input that is an id, the ids that training saw."""

_ROWS_PER_LEAF = 4000
# Below this, waking other threads takes longer than the work.
_FEW_ROWS = 200
# Rows go through this many trees at a time, which is a third faster than through all at once.
_TREES_PER_PASS = 64
EVERY_CORE = 0

STOP = Event()
"""Ends the fits under way. Ctrl-C itself reaches only the main thread."""


@dataclass(frozen=True)
class Sample:
    features: Array
    labels: Array
    days: Array


def as_matrix(columns: Columns, names: Sequence[str], categories: Categories) -> Array:
    """Ids become their places in the list. LightGBM takes NaN, and place −1, as missing."""
    matrix = np.empty((len(names), len(columns[names[0]])), np.float32)
    for line, name in zip(matrix, names, strict=True):
        values = columns[name]
        line[:] = pd.Index(categories[name]).get_indexer(values) if name in categories else values
    return np.ascontiguousarray(matrix.T)


@dataclass(frozen=True)
class Trees:
    booster: lightgbm.Booster
    categories: Categories
    offset: float
    """Undoes the sampling of late and punctual flights at different rates."""

    @classmethod
    def from_text(cls, text: str, categories: Categories, offset: float) -> "Trees":
        return cls(lightgbm.Booster(model_str=text), categories, offset)

    @classmethod
    def load(cls, home: Home, card: Card) -> "Trees":
        try:
            text = read_booster(home, card["model"], card["version"])
            return cls.from_text(text, card["categories"], card["offset"])
        except (OSError, ValueError, lightgbm.basic.LightGBMError):
            raise damaged(home.model(card["model"], card["version"])) from None

    def scores(self, columns: Columns, threads: int = EVERY_CORE) -> Array:
        matrix = self._matrix(columns)
        scores = np.zeros(len(matrix))
        for first in range(0, self.booster.num_trees(), _TREES_PER_PASS):
            scores += self._predict(
                matrix,
                threads,
                raw_score=True,
                start_iteration=first,
                num_iteration=_TREES_PER_PASS,
            )
        return scores + self.offset

    def leaves(self, columns: Columns) -> Array:
        return self._predict(self._matrix(columns), EVERY_CORE, pred_leaf=True)

    def importance(self) -> dict[str, float]:
        """Each input's share of what the splits gained."""
        gains = self.booster.feature_importance("gain")
        shares = gains / max(gains.sum(), 1e-9)
        return dict(zip(self.booster.feature_name(), shares.round(5).tolist(), strict=True))

    def _matrix(self, columns: Columns) -> Array:
        return as_matrix(columns, self.booster.feature_name(), self.categories)

    def _predict(self, matrix: Array, threads: int, **options: Any) -> Array:
        if not len(matrix):
            return np.empty(0)
        threads = 1 if len(matrix) < _FEW_ROWS else threads
        return np.asarray(self.booster.predict(matrix, num_threads=threads, **options))


def fit(
    inputs: Sequence[Feature],
    recipe: Recipe,
    train: Sample,
    stopping: Sample,
    head_start: Array | None,
    threads: int = EVERY_CORE,
) -> lightgbm.Booster:
    """`head_start` is log-odds that the training rows are given, and trees need not learn."""
    rows = len(train.labels)
    parameters = PARAMETERS | {
        "num_leaves": int(np.clip(rows // _ROWS_PER_LEAF, 8, recipe.leaves)),
        "min_data_in_leaf": int(np.clip(rows // 500, 20, 300)),
        "min_data_per_group": int(np.clip(rows // 100, 20, 1000)),
        "num_threads": threads,
        "monotone_constraints": [int(feature.trend == "rising") for feature in inputs],
    }
    data = lightgbm.Dataset(
        train.features,
        train.labels,
        init_score=head_start,
        feature_name=[feature.name for feature in inputs],
        categorical_feature=[feature.name for feature in inputs if feature.trend == "category"],
    )
    return lightgbm.train(
        parameters,
        data,
        recipe.rounds,
        valid_sets=[data.create_valid(stopping.features, stopping.labels)],
        callbacks=[lightgbm.early_stopping(PATIENCE_ROUNDS, verbose=False), _stop_if_asked],
    )


def _stop_if_asked(_round: lightgbm.callback.CallbackEnv) -> None:
    if STOP.is_set():
        raise InterruptedError("The training was stopped.")

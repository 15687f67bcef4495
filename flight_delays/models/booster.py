"""A LightGBM classifier with an isotonic calibration: fitting, scoring and saving."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.isotonic import IsotonicRegression

from flight_delays.errors import UserError
from flight_delays.models.recipe import MAX_ROUNDS, PARAMETERS, PATIENCE_ROUNDS

try:
    import lightgbm
except OSError as error:
    raise UserError(
        "LightGBM needs the OpenMP library, which did not load. Install it (`apt-get install "
        f"libgomp1`, or `brew install libomp` on macOS) and run again. The loader said: {error}"
    ) from None

# Isotonic regression gives 0 or 1 to a few extreme flights, and no flight is certain.
_FLOOR = 0.001


@dataclass(frozen=True)
class Sample:
    features: NDArray[np.float32]
    labels: NDArray[np.float32]


@dataclass(frozen=True)
class Model:
    booster: lightgbm.Booster
    raw: list[float]
    calibrated: list[float]
    """With `raw`, the points of the calibration curve."""

    def predict(self, features: NDArray[np.float32]) -> NDArray[np.float64]:
        raw = np.asarray(self.booster.predict(features))
        return np.asarray(np.interp(raw, self.raw, self.calibrated))

    def save(self, folder: Path, facts: Mapping[str, object]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "booster.txt").write_text(self.booster.model_to_string(), "utf-8")
        curve = {"raw": self.raw, "calibrated": self.calibrated}
        card = {"features": self.booster.feature_name(), **facts, "calibration": curve}
        (folder / "model.json").write_text(json.dumps(card, indent=1, default=str), "utf-8")


def fit(names: Sequence[str], train: Sample, stopping: Sample, calibration: Sample) -> Model:
    """The calibration days give the curve its shape, and all the days together give its level.

    A few weeks are calm or stormy by chance and by season, and their late rate would be carried
    into every later prediction.
    """
    data = lightgbm.Dataset(train.features, train.labels, feature_name=list(names))
    booster = lightgbm.train(
        dict(PARAMETERS),
        data,
        MAX_ROUNDS,
        valid_sets=[data.create_valid(stopping.features, stopping.labels)],
        callbacks=[lightgbm.early_stopping(PATIENCE_ROUNDS, verbose=False)],
    )
    curve = IsotonicRegression(y_min=_FLOOR, y_max=1 - _FLOOR)
    usual = np.concatenate([s.labels for s in (train, stopping, calibration)]).mean(dtype=float)
    late, here = calibration.labels.astype(float), calibration.labels.mean(dtype=float)
    weights = np.where(late, usual / here, (1 - usual) / (1 - here))
    curve.fit(booster.predict(calibration.features), late, sample_weight=weights)
    return Model(booster, curve.X_thresholds_.tolist(), curve.y_thresholds_.tolist())

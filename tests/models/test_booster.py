import json

import lightgbm
import numpy as np
import pytest

from flight_delays.models.booster import Sample, fit
from flight_delays.models.scores import score


def test_scores_of_four_flights():
    scores = score(np.array([0, 0, 1, 1]), np.array([0.12, 0.45, 0.35, 0.85]))
    assert scores == pytest.approx(
        {"rows": 4, "auc": 0.75, "pr_auc": 5 / 6, "brier": 0.165475, "ece": 0.3425}
    )


def test_calibration_has_the_usual_level_and_the_saved_files_give_the_same_answers(tmp_path):
    chance = np.random.default_rng(0)

    def sample(scale):
        x = chance.random((20_000, 1), np.float32)
        return Sample(x, (chance.random(20_000) < scale * x[:, 0]).astype(np.float32))

    # The calibration days are far calmer than the rest, and must not set the level.
    model = fit(["x"], sample(0.6), sample(0.6), sample(0.3))
    points = np.array([[0.25], [0.75]], np.float32)
    assert model.predict(points) == pytest.approx([0.125, 0.375], abs=0.05)

    model.save(tmp_path, {})
    curve = json.loads((tmp_path / "model.json").read_text())["calibration"]
    raw = lightgbm.Booster(model_file=tmp_path / "booster.txt").predict(points)
    assert np.interp(raw, curve["raw"], curve["calibrated"]) == pytest.approx(model.predict(points))

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score

from flight_contracts.features import Feature
from flight_delays.models.backtest import Backtest
from flight_delays.models.calibration import METHODS, Calibrator, Outcomes
from flight_delays.models.drift import profile, stability
from flight_delays.models.intervals import interval, resampled_aucs
from flight_delays.models.monitor import month_findings
from flight_delays.models.scores import score
from flight_delays.models.split import SPLITS
from flight_delays.settings import Thresholds

DAYS = np.repeat(np.arange(1, 121), 2000)
SCORES = np.random.default_rng(0).normal(-2.1, 0.8, len(DAYS))


def drawn(chances):
    return (np.random.default_rng(1).random(len(DAYS)) < chances).astype(int)


def rolled(labels, method):
    outcomes = Outcomes.count(DAYS, SCORES, labels, np.ones(len(DAYS)))
    return Calibrator(outcomes, method, 7).probabilities(SCORES, DAYS)


@pytest.mark.parametrize("method", METHODS)
def test_it_follows_a_winter_that_the_raw_scores_miss(method):
    labels, winter = drawn(expit(SCORES + 0.7 * (DAYS > 60))), DAYS > 90
    assert expit(SCORES[winter]).mean() < 0.14 < 0.21 < labels[winter].mean()
    assert score(labels[winter], rolled(labels, method)[winter])["ece"] < 0.01


@pytest.mark.parametrize("method", METHODS)
def test_a_days_curve_knows_nothing_of_that_day_or_later(method):
    labels = drawn(expit(SCORES))
    real, other = rolled(labels, method), rolled(np.where(DAYS >= 50, 1, labels), method)
    assert (real == other)[DAYS <= 50].all()
    assert (real != other)[DAYS > 50].mean() > 0.99
    assert real[DAYS == 1] == pytest.approx(expit(SCORES[DAYS == 1]), abs=0.002)


@pytest.mark.parametrize(
    ("chances", "best"),
    [(expit(1.5 * SCORES + 1), "platt"), (np.where(SCORES > -1.5, 0.6, 0.05), "isotonic")],
    ids=["smooth", "step"],
)
def test_the_method_is_chosen_on_the_calibration_days(chances, best):
    split = np.where(DAYS > 60, SPLITS.index("calibration"), 0)
    rows = {"score": SCORES, "label": drawn(chances), "weight": np.ones(len(DAYS)), "split": split}
    tested = Backtest("two_hour", rows | {"known_day": DAYS, "cutoff_day": DAYS}, {}, "platt")
    for method in METHODS:
        assert replace(tested, method=method).with_best_method().method == best


def test_scores_of_five_flights():
    labels, chances = np.array([1, 1, 0, 1, 0]), np.array([0.95, 0.85, 0.75, 0.25, 0.25])
    found = score(labels, chances)
    assert found["recall_at_80"] == pytest.approx(2 / 3)
    assert found["pr_auc"] == pytest.approx(average_precision_score(labels, chances))
    assert found["ece"] == pytest.approx((0.05 + 0.15 + 0.75 + 0.5) / 5)
    assert score(labels[:2], chances[:2])["auc"] is None


def test_the_ranking_scores_are_scikit_learns_when_probabilities_tie():
    chance = np.random.default_rng(0)
    probabilities = chance.random(5000).round(2)
    labels = (chance.random(5000) < probabilities).astype(np.int8)
    precision, recall, _ = precision_recall_curve(labels, probabilities)
    found = score(labels, probabilities)
    assert found["auc"] == pytest.approx(roc_auc_score(labels, probabilities))
    assert found["pr_auc"] == pytest.approx(average_precision_score(labels, probabilities))
    assert found["recall_at_80"] == recall[precision >= 0.8].max()


def test_an_interval_holds_the_auc_and_is_wider_when_days_differ():
    def width(labels):
        low, high = interval(resampled_aucs(DAYS, labels, SCORES))
        assert low < roc_auc_score(labels, SCORES) < high
        return high - low

    assert width(drawn(expit(-2 + (SCORES + 2) * 2 * (DAYS % 2)))) > 3 * width(drawn(expit(SCORES)))


def test_drift_is_a_moved_spread_or_an_input_gone_missing():
    trained = np.where(DAYS < 30, np.nan, SCORES)
    seen = profile(trained[:, None], np.ones(len(DAYS)), [Feature("x", "float", "")])

    def index(values, importance=1):
        return stability(seen, {"x": importance}, {"x": values}).get("x")

    assert index(SCORES) < 0.01
    assert min(index(SCORES + 0.8), index(SCORES * np.nan)) > 0.25
    assert index(SCORES + 0.8, importance=0.001) is None


def test_each_check_of_a_test_month_can_warn():
    sound = {"auc": 0.7, "ece": 0.01, "mean_probability": 0.2, "late_rate": 0.2}
    scores = [
        sound | {"model": "planning", "auc": 0.59},
        sound | {"model": "two_hour", "ece": 0.09},
        sound | {"model": "route_rate", "auc": 0.6},
    ]
    found = month_findings(scores, {"two_hour": {"calm": 0.1, "moved": 0.4}}, Thresholds())
    assert [(f.status(Thresholds()), f.checked, f.sample[0]["model"]) for f in found] == [
        ("warned", 2, "planning"),
        ("warned", 2, "two_hour"),
        ("warned", 2, "two_hour"),
    ]

"""Each test month's checks of the models: ranking, calibration and drift."""

from collections.abc import Mapping, Sequence
from typing import Any

from flight_contracts.contract import BASELINE
from flight_delays.checks.results import SAMPLE_SIZE, Finding
from flight_delays.settings import Thresholds

Drift = Mapping[str, Mapping[str, float]]
"""For each model, each input's stability index."""


def month_findings(
    scores: Sequence[Mapping[str, Any]], drift: Drift, thresholds: Thresholds
) -> list[Finding]:
    """`scores` has the month's row for each model and for the baseline."""
    (baseline,) = (row["auc"] for row in scores if row["model"] == BASELINE)
    models = [row for row in scores if row["model"] != BASELINE]
    ranked = [row for row in models if row["auc"] is not None]
    weak = [
        {"model": row["model"], "auc": round(row["auc"], 4), "baseline_auc": round(baseline, 4)}
        for row in ranked
        if row["auc"] <= baseline
    ]
    off = [
        {"model": row["model"]}
        | {n: round(row[n], 4) for n in ("ece", "mean_probability", "late_rate")}
        for row in models
        if row["ece"] > thresholds.max_ece
    ]
    indexes = sorted(
        ((index, model, name) for model, found in drift.items() for name, index in found.items()),
        reverse=True,
    )
    moved = [
        {"model": model, "feature": name, "psi": round(index, 2)}
        for index, model, name in indexes
        if index > thresholds.max_psi
    ]
    return [
        Finding("model_auc", len(ranked), len(weak), weak),
        Finding("model_calibration", len(models), len(off), off),
        Finding("feature_drift", len(indexes), len(moved), moved[:SAMPLE_SIZE]),
    ]

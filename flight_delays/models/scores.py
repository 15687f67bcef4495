"""How good a set of probabilities is."""

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_auc_score

from flight_delays.features.ledger import Array

_BINS = 10
_PRECISION = 0.8

Scores = dict[str, float | None]


def score(labels: Array, probabilities: Array) -> Scores:
    """Those that rank need both late and punctual flights, and are null without."""
    errors = probabilities - labels
    bins = np.minimum((probabilities * _BINS).astype(int), _BINS - 1)
    ranking: Scores = dict.fromkeys(("auc", "pr_auc", "recall_at_80"))
    if 0 < labels.sum() < len(labels):
        precision, recall, _ = precision_recall_curve(labels, probabilities)
        ranking = {
            "auc": float(roc_auc_score(labels, probabilities)),
            "pr_auc": float(-np.diff(recall) @ precision[:-1]),
            "recall_at_80": float(recall[precision >= _PRECISION].max()),
        }
    return {
        "rows": len(labels),
        **ranking,
        "brier": float(np.mean(errors**2)),
        "ece": float(np.abs(np.bincount(bins, weights=errors)).sum() / len(labels)),
        "late_rate": float(labels.mean()),
        "mean_probability": float(probabilities.mean()),
    }

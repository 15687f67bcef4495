"""How good a set of probabilities is."""

import numpy as np
from sklearn.metrics import auc, roc_curve

from flight_delays.features.ledger import Array

_BINS = 10
_PRECISION = 0.8

Scores = dict[str, float | None]


def score(labels: Array, probabilities: Array) -> Scores:
    """Those that rank need both late and punctual flights, and are null without."""
    errors = probabilities - labels
    bins = np.minimum((probabilities * _BINS).astype(int), _BINS - 1)
    ranking: Scores = dict.fromkeys(("auc", "pr_auc", "recall_at_80"))
    if 0 < (late := int(labels.sum())) < len(labels):
        # One curve serves all three, because sorting the flights is most of the work.
        false_rate, recall, _ = roc_curve(labels, probabilities, drop_intermediate=False)
        right, wrong = np.rint(recall[1:] * late), np.rint(false_rate[1:] * (len(labels) - late))
        precision = right / (right + wrong)
        ranking = {
            "auc": float(auc(false_rate, recall)),
            "pr_auc": float((np.diff(recall) * precision).sum()),
            "recall_at_80": float(recall[1:][precision >= _PRECISION].max(initial=0)),
        }
    return {
        "rows": len(labels),
        **ranking,
        "brier": float(np.mean(errors**2)),
        "ece": float(np.abs(np.bincount(bins, weights=errors)).sum() / len(labels)),
        "late_rate": float(labels.mean()),
        "mean_probability": float(probabilities.mean()),
    }

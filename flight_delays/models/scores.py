"""How good a set of probabilities is."""

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, roc_auc_score

_BINS = 10


def score(labels: NDArray[np.float32], probabilities: NDArray[np.float64]) -> dict[str, float]:
    errors = probabilities - labels
    bins = np.minimum((probabilities * _BINS).astype(int), _BINS - 1)
    return {
        "rows": len(labels),
        "auc": float(roc_auc_score(labels, probabilities)),
        "pr_auc": float(average_precision_score(labels, probabilities)),
        "brier": float(np.mean(errors**2)),
        "ece": float(np.abs(np.bincount(bins, weights=errors)).sum() / len(labels)),
    }

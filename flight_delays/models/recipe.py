"""How each model is trained. Changing any of it makes the published models stale."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    leaves: int
    rounds: int
    half_life_days: float
    """How fast calibration forgets. planning's outcomes are months old, and of another season."""


RECIPES = {
    "planning": Recipe(leaves=31, rounds=150, half_life_days=365),
    "day_ahead": Recipe(leaves=63, rounds=250, half_life_days=30),
    "two_hour": Recipe(leaves=127, rounds=400, half_life_days=7),
}

PARAMETERS = {
    "objective": "binary",
    # Calibration comes after, so stopping should judge the ranking alone.
    "metric": "auc",
    "learning_rate": 0.08,
    # Random thresholds fit the few hundred distinct days less closely, and are faster.
    "extra_trees": True,
    "feature_fraction": 0.4,
    "lambda_l2": 50.0,
    "max_bin": 63,
    "cat_smooth": 200,
    "cat_l2": 100,
    "seed": 0,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
PATIENCE_ROUNDS = 30

# Trees learn from up to this many late flights and as many punctual ones; twice that adds under
# 0.001 of AUC. Each other split before the test period is sampled down to the second figure.
MAX_CLASS_ROWS = 500_000
MAX_SPLIT_ROWS = 250_000
# The share of training rows that are shown without their optional inputs.
HIDDEN_SHARE = 0.15

# A new model may be this much worse than the current one, which is noise, and still replace it.
AUC_TOLERANCE = 0.002
BRIER_TOLERANCE = 0.02

SETTINGS = (
    RECIPES,
    PARAMETERS,
    PATIENCE_ROUNDS,
    MAX_CLASS_ROWS,
    MAX_SPLIT_ROWS,
    HIDDEN_SHARE,
    AUC_TOLERANCE,
    BRIER_TOLERANCE,
)

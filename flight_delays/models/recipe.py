"""LightGBM's settings. Changing them makes the published model stale."""

PARAMETERS = {
    "objective": "binary",
    # Calibration comes after, so stopping should judge the ranking alone.
    "metric": "auc",
    "learning_rate": 0.08,
    "num_leaves": 63,
    "min_data_in_leaf": 200,
    "feature_fraction": 0.8,
    "lambda_l2": 10.0,
    "max_bin": 63,
    "seed": 0,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
MAX_ROUNDS = 400
PATIENCE_ROUNDS = 20

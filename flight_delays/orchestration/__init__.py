"""The Dagster graph. No other folder imports Dagster."""

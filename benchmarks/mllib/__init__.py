"""Spark MLlib beside our LightGBM."""

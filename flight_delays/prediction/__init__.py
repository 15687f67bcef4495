"""Scoring flights that have not flown yet."""

"""Tells a webhook of failed checks and of a stale source."""

"""Arrivals, holds and go-arounds from one aircraft's positions. Standard library only."""

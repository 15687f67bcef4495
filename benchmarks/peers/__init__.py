"""The designs that ours is timed against."""

"""Features: what was known about each flight at its cutoff."""

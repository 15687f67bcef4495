"""Silver: typed flights with true instants, and the rows that were set aside."""

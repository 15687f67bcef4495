"""The report: one HTML file, with its data, its code and its charting library inside."""

"""The report and the HTTP API that `serve` starts."""

"""The HTTP API that `serve` starts."""

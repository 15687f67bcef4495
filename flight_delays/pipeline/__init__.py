"""Takes months through the steps: decides what is stale, stages, checks and publishes."""

"""The `live` commands, which are imported only when they are called."""

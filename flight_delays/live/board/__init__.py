"""The live board in `serve`, and the silence that it and the webhook tell of."""

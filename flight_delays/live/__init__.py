"""The live path: events from aircraft positions. The monthly pipeline imports none of it."""

"""The US National Weather Service: observations and alerts."""

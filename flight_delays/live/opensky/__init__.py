"""OpenSky: asking for positions within its allowance, and reading its replies."""

"""Compile models, run them, and hold the results."""

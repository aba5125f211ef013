"""Plots, animations and the web page, from arrays and strings."""

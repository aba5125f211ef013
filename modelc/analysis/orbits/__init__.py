"""Periodic orbits: a first estimate of the period, shooting, and stability."""

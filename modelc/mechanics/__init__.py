"""Declarations, their validation, and the importers."""

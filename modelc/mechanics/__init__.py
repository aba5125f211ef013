"""Declarations, their validation, and their equations as people read them."""

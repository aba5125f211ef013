"""The scalar graph, its rewriting and differentiation, and programs built on it."""

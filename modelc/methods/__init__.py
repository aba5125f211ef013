"""Integration methods, each written once as a program of the IR."""

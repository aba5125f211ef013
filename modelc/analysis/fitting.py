"""Pickles of format version 1 look for these here."""

from modelc.fitting.fit import Fit, fit

__all__ = ["Fit", "fit"]

"""Pickles of format version 1 look for this class here."""

from modelc.fitting.fit import Fit as Fit

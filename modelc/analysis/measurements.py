"""Pickles of format version 1 look for this class here."""

from modelc.fitting.measurements import Measurements as Measurements

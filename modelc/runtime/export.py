"""Pickles of format version 1 look for this function here."""

from modelc.exporting.export import export as export

"""Pickles of format version 1 look for this class here."""

from modelc.fitting.prediction import Predictor as Predictor

"""Scores to degrees in [0, 1] that can be read as probabilities."""

from textcat.calibration._calibrator import Calibrator

__all__ = ["Calibrator"]

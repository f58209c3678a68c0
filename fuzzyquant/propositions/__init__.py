"""The truth of quantified propositions, with one module for each method."""

from fuzzyquant.propositions._curves import TruthCurves, truth_curves
from fuzzyquant.propositions._truth import truth

__all__ = ["TruthCurves", "truth", "truth_curves"]

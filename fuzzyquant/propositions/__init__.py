"""The truth of quantified propositions, with one module for each method."""

from fuzzyquant.propositions._curves import TruthCurves, truth_curves
from fuzzyquant.propositions._semi_fuzzy import SemiFuzzyQuantifier
from fuzzyquant.propositions._truth import truth

__all__ = ["SemiFuzzyQuantifier", "TruthCurves", "truth", "truth_curves"]

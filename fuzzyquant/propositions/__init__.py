"""The truth of quantified propositions, with one module for each method."""

from fuzzyquant.propositions._truth import truth

__all__ = ["truth"]

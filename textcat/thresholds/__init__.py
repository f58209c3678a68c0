"""Thresholding strategies: from a matrix of scores to a set of categories for each document."""

from textcat.thresholds._by_rank import RCut, RTCut
from textcat.thresholds._by_score import GlobalCut, SCut, SCutFBR
from textcat.thresholds._by_share import PCut
from textcat.thresholds._quantified import QuantifiedCut
from textcat.thresholds._selection import Selection
from textcat.thresholds._sibling import SiblingCut
from textcat.thresholds._strategy import Strategy

__all__ = [
    "GlobalCut",
    "PCut",
    "QuantifiedCut",
    "RCut",
    "RTCut",
    "SCut",
    "SCutFBR",
    "Selection",
    "SiblingCut",
    "Strategy",
]

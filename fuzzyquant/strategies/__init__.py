"""Hypothesis strategies for degrees, membership functions, quantifiers and measures."""

from fuzzyquant.strategies import _measures
from fuzzyquant.strategies._measures import *  # noqa: F403

__all__ = []
__all__ += _measures.__all__

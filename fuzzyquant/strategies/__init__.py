"""Hypothesis strategies that construct valid degrees, quantifiers and measures."""

"""Fuzzy integrals and ordered weighted averages, batched over the leading axes of both arguments."""

from fuzzyquant.integrals._integrals import choquet, shilkret, sipos, sugeno

__all__ = ["choquet", "shilkret", "sipos", "sugeno"]

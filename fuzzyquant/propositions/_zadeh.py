"""Zadeh's sigma-count."""

from __future__ import annotations

import numpy as np

from fuzzyquant._arrays import FloatArray
from fuzzyquant.quantifiers import Quantifier


def amount(quantifier: Quantifier, both: FloatArray, b: FloatArray) -> FloatArray:
    """Return the count of P ∩ B or, for a relative quantifier, its share of the count of B."""
    # Numpy sums pairwise only along a contiguous axis, and a plain running sum drifts past a jump.
    count: FloatArray = np.ascontiguousarray(both).sum(axis=-1)
    return count if quantifier.absolute else count / np.ascontiguousarray(b).sum(axis=-1)


def zadeh(quantifier: Quantifier, both: FloatArray, b: FloatArray) -> FloatArray:
    return quantifier(amount(quantifier, both, b))

"""How much a true sentence tells: its lift, its chance of being an accident, and the measures T2 to T5."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable
from typing import Any

import numpy as np

from fuzzyquant._arrays import TOLERANCE, FloatArray
from fuzzyquant.membership import Membership
from fuzzyquant.summaries._columns import as_numbers, as_values, read_column


def lift(p: FloatArray, b: FloatArray) -> float:
    """Return P's mean degree within B over its mean degree in all the rows."""
    return float(p @ b / b.sum() / p.mean()) if p.any() else 1.0


def _widest_gap(degrees: FloatArray) -> float:
    # Among many rows a step hardly counts, and the range bounds it without a sort.
    return float(np.diff(np.sort(degrees)).max() if len(degrees) <= 2000 else np.ptp(degrees))


def tails(p: FloatArray, b: FloatArray) -> tuple[float, float]:
    """Return the chances that shuffling P among the rows gives a Σ p·b as low as it is, and as high.

    The sum's first three moments over all shuffles are exact, and a gamma curve with them gives the tails.
    Half a step of the sum is held back, as it may take few values, and a skew away from a tail is ignored.
    """
    if (n := len(p)) < 3 or np.ptp(p) * np.ptp(b) < TOLERANCE:
        return 1.0, 1.0
    step = _widest_gap(p) * _widest_gap(b)
    p, b = p - p.mean(), b - b.mean()
    excess, spread = float(p @ b), math.sqrt((p @ p) * (b @ b) / (n - 1))
    skew = n * ((p * p) @ p) * ((b * b) @ b) / ((n - 1) * (n - 2) * spread**3)

    def beyond(way: int) -> float:
        z = (way * excess - step / 2) / spread
        if way * skew < 1e-3:
            return math.erfc(z / math.sqrt(2)) / 2
        from scipy.special import gammaincc

        shape = 4 / skew**2
        return float(gammaincc(shape, max(shape + z * math.sqrt(shape), 0)))

    return beyond(-1), beyond(1)


def imprecision(meaning: Membership | Collection[Hashable], values: Any, name: Hashable) -> float:
    """Return T2: 1 less the share of the column's range, or of its different values, that a term touches."""
    cells, known = read_column(values, name)
    if not isinstance(meaning, Membership):
        distinct = set(as_values(cells[known]))
        return 1 - len(distinct.intersection(meaning)) / len(distinct)
    numbers = as_numbers(cells, known, name)
    finite = numbers[np.isfinite(numbers)]
    if not len(finite) or (low := float(finite.min())) == (high := float(finite.max())):
        return 1 - float((meaning(numbers) > 0).mean())
    return max(1 - sum(end - start for start, end in meaning.support(within=(low, high))) / (high - low), 0.0)


def covering(p: FloatArray, b: FloatArray) -> tuple[float, float]:
    """Return T3, the share of the rows that B touches which P touches too, and T4, its gap from P's own."""
    touched = p > 0
    covered = np.count_nonzero(touched & (b > 0)) / np.count_nonzero(b)
    return float(covered), float(abs(np.count_nonzero(touched) / len(p) - covered))

"""The probabilistic model F^A of Díaz-Hermida and others: the expected truth over random crisp sets."""

from __future__ import annotations

from functools import partial

import numpy as np

from fuzzyquant._arrays import FloatArray
from fuzzyquant.quantifiers import Quantifier

#: The largest universe where one count decides, at a cost of n², and where two do, at n³.
MAX_ONE_COUNT = 20_000
MAX_TWO_COUNTS = 500
_BLOCK = 1 << 16  # the probabilities held at once, few enough to stay in the cache


def probabilistic(quantifier: Quantifier, p: FloatArray, b: FloatArray, empty: float) -> FloatArray:
    """Return the truth of "Q B are P", where `empty` is that of a crisp B with no elements."""
    two_counts = not (quantifier.absolute or np.isin(b, (0, 1)).all())
    p, b = np.broadcast_arrays(p, b)
    n = p.shape[-1]
    if n > (limit := MAX_TWO_COUNTS if two_counts else MAX_ONE_COUNT):
        raise ValueError(
            f"The probabilistic method takes at most {limit:,} elements{' with a fuzzy B' * two_counts}, "
            f"and got {n:,}. At this size 'zadeh' with norm='product' is close to it, and 'gd' has no limit."
        )
    expect = partial(_over_two_counts, empty=empty) if two_counts else _over_one_count
    states = (n + 1) ** (1 + two_counts)
    rows_p, rows_b = p.reshape(-1, n), b.reshape(-1, n)
    values = np.empty(len(rows_p))
    step = max(_BLOCK // states, 1)
    for start in range(0, len(values), step):
        block = slice(start, start + step)
        # With the rows on the last axis, every step below works on contiguous memory.
        values[block] = expect(quantifier, rows_p[block].T.copy(), rows_b[block].T.copy())
    return values.clip(0.0, 1.0).reshape(p.shape[:-1])


def expected(chances: FloatArray, truths: FloatArray, *, axis: int) -> FloatArray:
    """Return the mean of truths of shape (m,), given that the outcome is not one whose truth is NaN."""
    known = ~np.isnan(truths)
    total, weight = np.tensordot([np.where(known, truths, 0.0), known], chances, axes=(1, axis))
    with np.errstate(invalid="ignore"):
        return np.asarray(np.minimum(total / weight, 1.0))


def _of_share(quantifier: Quantifier, part: FloatArray, whole: FloatArray) -> FloatArray:
    return quantifier(np.minimum(part / np.maximum(whole, 1), 1))


def _over_one_count(quantifier: Quantifier, p: FloatArray, b: FloatArray) -> FloatArray:
    """Return the expectation where only |P ∩ B| varies or matters, for columns of shape (n, rows)."""
    chance = np.zeros((len(p) + 1, p.shape[1]))
    chance[0] = 1
    for i, joins in enumerate(p * b):
        moved = chance[: i + 1] * joins
        chance[: i + 1] -= moved
        chance[1 : i + 2] += moved
    counts = np.arange(len(chance), dtype=np.float64)[:, None]
    values = quantifier(counts) if quantifier.absolute else _of_share(quantifier, counts, b.sum(axis=0))
    truths: FloatArray = (chance * values).sum(axis=0)
    return truths


def _over_two_counts(quantifier: Quantifier, p: FloatArray, b: FloatArray, empty: float) -> FloatArray:
    """Return the expectation over the joint law of |P ∩ B| and |B − P|."""
    chance = np.zeros((len(p) + 1, len(p) + 1, p.shape[1]))
    chance[0, 0] = 1
    for i in range(len(p)):
        seen = chance[: i + 1, : i + 1]
        hit, miss = seen * (b[i] * p[i]), seen * (b[i] * (1 - p[i]))
        seen *= 1 - b[i]
        chance[1 : i + 2, : i + 1] += hit
        chance[: i + 1, 1 : i + 2] += miss
    hits, misses = np.indices(chance.shape[:2], dtype=np.float64)
    values = _of_share(quantifier, hits, hits + misses)
    values[0, 0] = empty
    return expected(chance.reshape(values.size, -1), values.ravel(), axis=0)

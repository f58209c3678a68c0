"""The probabilistic model F^A of Díaz-Hermida and others: the expected truth over random crisp sets."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from fuzzyquant._arrays import FloatArray
from fuzzyquant.quantifiers import Quantifier

#: The largest universe where one count decides, at a cost of n², and where two do, at n³.
MAX_ONE_COUNT = 20_000
MAX_TWO_COUNTS = 500
_BLOCK = 1 << 16  # the probabilities held at once, few enough to stay in the cache


def probabilistic(quantifier: Quantifier, p: FloatArray, b: FloatArray) -> FloatArray:
    two_counts = not (quantifier.absolute or np.isin(b, (0, 1)).all())
    p, b = np.broadcast_arrays(p, b)
    n = p.shape[-1]
    if n > (limit := MAX_TWO_COUNTS if two_counts else MAX_ONE_COUNT):
        raise ValueError(
            f"The probabilistic method takes at most {limit:,} elements{' with a fuzzy B' * two_counts}, "
            f"and got {n:,}. At this size 'zadeh' with norm='product' is close to it, and 'gd' has no limit."
        )
    expect: Callable[[Quantifier, FloatArray, FloatArray], FloatArray]
    expect, states = (_over_two_counts, (n + 1) ** 2) if two_counts else (_over_one_count, n + 1)
    rows_p, rows_b = p.reshape(-1, n), b.reshape(-1, n)
    values = np.empty(len(rows_p))
    step = max(_BLOCK // states, 1)
    for start in range(0, len(values), step):
        block = slice(start, start + step)
        # With the rows on the last axis, every step below works on contiguous memory.
        values[block] = expect(quantifier, rows_p[block].T.copy(), rows_b[block].T.copy())
    return values.clip(0.0, 1.0).reshape(p.shape[:-1])


def _of_share(quantifier: Quantifier, part: FloatArray, whole: FloatArray) -> FloatArray:
    """Return Q(part / whole), which is true where the whole is empty."""
    return np.where(whole > 0, quantifier(np.minimum(part / np.maximum(whole, 1), 1)), 1.0)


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
    expected: FloatArray = (chance * values).sum(axis=0)
    return expected


def _over_two_counts(quantifier: Quantifier, p: FloatArray, b: FloatArray) -> FloatArray:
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
    return np.tensordot(_of_share(quantifier, hits, hits + misses), chance, axes=2)

"""The groups of subsets whose values a property compares: all of them, or a sample.

The first axis runs over the subsets of a group: (A, B, A ∪ B) for additivity, (A, B, A ∩ B, A ∪ B) for
modularity, two of one size for symmetry, and a subset and its complement for self-duality.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from fuzzyquant._arrays import BoolArray, IntArray
from fuzzyquant.measures._base import Measure
from fuzzyquant.measures._elements import masks_of
from fuzzyquant.measures._numbers import Numbers
from fuzzyquant.measures._sources import random_subsets
from fuzzyquant.measures._transforms import elements_in, subset_sizes, without_element

#: Sub- and superadditivity compare 3^n pairs of disjoint subsets.
MAX_PAIRED_ELEMENTS = 15


def can_list(name: str, n: int) -> bool:
    return name not in ("subadditive", "superadditive") or n <= MAX_PAIRED_ELEMENTS


def listed(name: str, table: Numbers) -> Iterator[IntArray]:
    """Yield blocks of bitmasks which together decide the property."""
    n, whole = elements_in(len(table)), len(table) - 1
    if name == "additive":
        for top in (1 << element for element in range(n)):
            # The empty set is tried once, with the first element, to see that it measures 0.
            rest = np.arange(top > 1, top)
            yield np.stack([rest, np.full_like(rest, top), rest | top])
    elif name.endswith("additive"):
        low = _disjoint_pairs(min(n, 10))
        for high in _disjoint_pairs(max(n - 10, 0)).T:
            a, b = low | high[:, None] << 10
            yield np.stack([a, b, a | b])[:, (a > 0) & (a < b)]
    elif name.endswith("modular"):
        # The inequality for any two subsets is a sum of those for two that differ in one element each.
        for i, j in combinations(range(n), 2):
            rest = without_element(without_element(np.arange(len(table) >> 2), i), j)
            yield rest | np.array([[1 << i], [1 << j], [0], [1 << i | 1 << j]])
    elif name == "symmetric":
        sizes = subset_sizes(n)
        for peers in (np.flatnonzero(sizes == size) for size in range(1, n)):
            yield peers[[[np.argmax(table[peers])], [np.argmin(table[peers])]]]
    else:
        half = np.arange(len(table) >> 1)
        yield np.stack([half, whole - half])


def _disjoint_pairs(n: int) -> IntArray:
    pairs = np.zeros((2, 1), dtype=np.intp)
    for bit in (1 << element for element in range(n)):
        pairs = np.concatenate([pairs, pairs | [[bit], [0]], pairs | [[0], [bit]]], axis=1)
    return pairs


def cubes(measure: Measure, size: int, count: int, rng: np.random.Generator) -> BoolArray:
    """Draw a subset and `size` elements outside it, and add them in every way: shape (2**size, count, n)."""
    base = random_subsets(count, measure.n, rng)
    corners = np.empty((1 << size, count, measure.n), dtype=bool)
    # Chance alone would miss a lone Möbius term among thousands of elements.
    suspects = [subset for subset in measure._suspects() if len(subset) >= size]
    for trial in range(count):
        if suspects and trial % 2:
            pool = list(suspects[rng.integers(len(suspects))])
            base[trial] = flipped = trial % 4 == 3
            base[trial, pool] = not flipped
            chosen = rng.choice(pool, size, replace=False)
        else:
            chosen = rng.choice(measure.n, size, replace=False)
        corners[:, trial] = base[trial]
        corners[:, trial, chosen] = masks_of(np.arange(1 << size), size)
    return corners


def drawn(name: str, measure: Measure, count: int, rng: np.random.Generator) -> BoolArray:
    """Draw groups of masks, shape (subsets compared, count, n): half are far apart, and half are near."""
    _, one, other, both = cubes(measure, 2, count, rng)
    far = (np.arange(count) < count // 2)[:, None]
    a, b = np.where(far, random_subsets(count, measure.n, rng), one), random_subsets(count, measure.n, rng)
    if name.endswith("additive"):
        b = np.where(far, b & ~a, both & ~one)
        return np.stack([a, b, a | b])
    if name.endswith("modular"):
        b = np.where(far, b, other)
        return np.stack([a, b, a & b, a | b])
    if name == "symmetric":
        return np.stack([a, np.where(far, rng.permuted(a, axis=1), other)])
    return np.stack([a, ~a])

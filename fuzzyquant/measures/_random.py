"""Random measures, for simulation."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np

from fuzzyquant._arrays import FloatArray
from fuzzyquant.measures._base import Measure
from fuzzyquant.measures._elements import read_universe
from fuzzyquant.measures._fitting._spaces import read_additivity
from fuzzyquant.measures._k_additive import KAdditiveMeasure
from fuzzyquant.measures._table import TableMeasure
from fuzzyquant.measures._transforms import halves, subset_sizes

_MAX_ELEMENTS = 16
_MAX_VALUES = 1 << 22
_SWEEPS = 100


def random_measure(
    n: int | None = None,
    *,
    k_additive: int | None = None,
    size: int | None = None,
    names: Iterable[str] | None = None,
    seed: int | np.random.Generator | None = None,
) -> Measure:
    """Return a random measure, or a batch of `size` independent ones.

    >>> random_measure(4, size=1000, seed=0).shapley().mean(axis=0).round(2)
    array([0.25, 0.25, 0.25, 0.25])

    Parameters
    ----------
    n : int, optional
        The number of elements, at most 16 unless `k_additive` is given. One of `n` and `names` is needed.
    k_additive : int, optional
        By default the draw is close to uniform over all measures. With a k, it is a uniform mixture of the
        minima and maxima of all subsets of up to k elements, within the limits of `fit_measure`. For 1 and 2,
        every k-additive measure is such a mixture.
    size : int, optional
    names : sequence of str, optional
    seed : int or numpy.random.Generator, optional
    """
    n, listed = read_universe(n, names)
    if size is not None and not (isinstance(size, int | np.integer) and size >= 1):
        raise ValueError(f"size is {size!r}, but it must be a whole number, at least 1, or None.")
    rng, batch = np.random.default_rng(seed), () if size is None else (size,)
    if k_additive is not None:
        return KAdditiveMeasure(_mixture(n, read_additivity(n, k_additive), batch, rng), n, names=listed)
    if n > _MAX_ELEMENTS or (size or 1) << n > _MAX_VALUES:
        raise ValueError(
            f"A random table has at most {_MAX_ELEMENTS} elements, and a batch at most {_MAX_VALUES:,} "
            "values. Ask for less, or pass k_additive=2."
        )
    return TableMeasure(_uniform_table(n, batch, rng), names=listed)


def _uniform_table(n: int, batch: tuple[int, ...], rng: np.random.Generator) -> FloatArray:
    """Deal sorted uniform values to the subsets by size, and then mix them by Gibbs sampling."""
    sizes = subset_sizes(n)
    table = np.sort(rng.random((*batch, 1 << n)), axis=-1)
    table[..., 0], table[..., -1] = 0, 1
    table = np.take_along_axis(table, np.argsort(np.argsort(sizes + rng.random(table.shape))), axis=-1)
    # Subsets come first here, so that numpy runs along the batch.
    table = np.ascontiguousarray(table.T).T
    for turn in range(2 * _SWEEPS):
        low, high = np.zeros_like(table), np.ones_like(table)
        for element in range(n):
            (lacking, having), floor, ceiling = (
                halves(table, element),
                halves(low, element)[1],
                halves(high, element)[0],
            )
            np.maximum(floor, lacking, out=floor)
            np.minimum(ceiling, having, out=ceiling)
        # A subset's neighbours differ from it in size by one, so all of even or of odd size can move at once.
        moving = (sizes % 2 == turn % 2) & (sizes > 0) & (sizes < n)
        table[..., moving] = rng.uniform(low[..., moving], high[..., moving])
    return table


def _mixture(n: int, k: int, batch: tuple[int, ...], rng: np.random.Generator) -> dict[tuple[int, ...], Any]:
    terms: defaultdict[tuple[int, ...], Any] = defaultdict(float)
    for size in range(1, k + 1):
        for subset in combinations(range(n), size):
            terms[subset] += rng.exponential(size=batch)
            if size > 1:
                maximum = rng.exponential(size=batch)
                for part in (part for count in range(1, size + 1) for part in combinations(subset, count)):
                    terms[part] -= (-1) ** len(part) * maximum
    total = sum(terms.values())
    return {subset: term / total for subset, term in terms.items()}

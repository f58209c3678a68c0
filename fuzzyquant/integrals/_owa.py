"""Ordered weighted averages, which are Choquet integrals for particular measures."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fuzzyquant._arrays import BoolArray, IntArray
from fuzzyquant.integrals._integrals import Values, choquet
from fuzzyquant.integrals._ranked import same_arithmetic
from fuzzyquant.measures._base import Measure
from fuzzyquant.measures._elements import aligned, per_element
from fuzzyquant.measures._numbers import (
    SHARE_SLACK,
    Numbers,
    gather,
    is_exact,
    like,
    read_finite,
    read_nonnegative,
    require_one,
    steps,
    to_floats,
    unwrap,
)
from fuzzyquant.measures._quantified import QuantifiedMeasure, quantify
from fuzzyquant.measures._weighted import SymmetricMeasure, read_weights, running_share, share
from fuzzyquant.quantifiers import Quantifier


def owa(values: Values, weights: Quantifier | ArrayLike) -> Any:
    """Return Yager's ordered weighted average, whose weights go to ranks and not to elements.

    >>> from fuzzyquant import most
    >>> print(owa([2, 8, 4], [0.5, 0.5, 0]), owa([1, 0.5, 0.5, 0.5, 0], most).round(3))
    6.0 0.5

    Parameters
    ----------
    values : array_like of shape (..., n), data frame or mapping
        Finite numbers.
    weights : Quantifier, or array_like of shape (..., n)
        Weights that sum to 1, the first for the largest value. A regular quantifier Q gives the weights
        ``Q(i / n) - Q((i - 1) / n)``.

    Returns
    -------
    float, or ndarray of shape (...)
    """
    array = read_finite(aligned(values, None, name="values"), name="values")
    measure = SymmetricMeasure(_levels(weights, array))
    measure._require_fit(array.shape, "values")
    array, matched = same_arithmetic(array, measure)
    shares = steps(matched._chain(np.arange(measure.n)))
    if is_exact(array) != is_exact(shares):
        array, shares = to_floats(array), to_floats(shares)
    # The weights do not depend on which element has which rank, so sorting the values is enough.
    descending = np.sort(array, axis=-1)[..., ::-1]
    total = np.asarray((descending * shares).sum(axis=-1))
    return unwrap(total if is_exact(total) else np.clip(total, descending[..., -1], descending[..., 0]))


def wowa(values: Values, weights: Quantifier | ArrayLike, importances: ArrayLike | Mapping[str, Any]) -> Any:
    """Return Torra's weighted OWA, in which both a value's rank and its element's importance count.

    >>> print(wowa([2, 8], [0.25, 0.75], importances=[3, 1]))
    2.75

    Equal importances give the OWA, and equal weights the weighted mean.

    Parameters
    ----------
    values : array_like of shape (..., n), data frame or mapping
    weights : Quantifier, or array_like of shape (..., n)
        As for `owa`. The running totals of the weights are joined by straight lines to make a quantifier.
    importances : array_like of shape (..., n), or mapping from names
        Not negative, and not all zero. They need not sum to 1.

    Returns
    -------
    float, or ndarray of shape (...)
    """
    importances, names = per_element(importances, None, name="importances")
    checked = read_weights(importances, name="importances")
    if isinstance(weights, Quantifier):
        return choquet(values, QuantifiedMeasure(weights, checked, names=names))
    return choquet(values, _Interpolated(_levels(weights, checked, "importances"), checked, names))


def _levels(weights: Quantifier | ArrayLike, model: Numbers, name: str = "values") -> Numbers:
    """Return the running totals of the weights, from 0 to 1."""
    n = model.shape[-1]
    if isinstance(weights, Quantifier):
        if not weights.absolute:
            weights.require_regular()
            return quantify(weights, like(np.arange(n + 1), model) / n)
        weights = weights.owa_weights(n)
    array = read_nonnegative(weights, name="weights")
    if array.shape[-1] != n:
        raise ValueError(f"There are {array.shape[-1]} weights for {n} {name}.")
    totals = np.cumsum(array, axis=-1)
    require_one(totals[..., -1], "The sum of weights", ": divide them by their sum", slack=SHARE_SLACK)
    return np.concatenate([0 * totals[..., :1], totals / totals[..., -1:]], axis=-1)


class _Interpolated(Measure):
    """The measure of a weighted OWA: evenly spaced levels, read off at a subset's share of importance."""

    _parameters = ("levels", "importances")

    def __init__(self, levels: Numbers, importances: Numbers, names: tuple[str, ...] | None) -> None:
        super().__init__(importances.shape[-1], names)
        try:
            batch = np.broadcast_shapes(levels.shape[:-1], importances.shape[:-1])
        except ValueError:
            raise ValueError(
                f"The batches of weights, {levels.shape[:-1]}, and of importances, "
                f"{importances.shape[:-1]}, do not broadcast together."
            ) from None
        pair = [levels, importances]
        if is_exact(levels) != is_exact(importances):
            exact = all(is_exact(each) or (each % 1 == 0).all() for each in pair)
            pair = [like(each, levels if is_exact(levels) == exact else importances) for each in pair]
        self.levels, self.importances = (np.broadcast_to(each, (*batch, each.shape[-1])) for each in pair)

    def _at(self, shares: Numbers) -> Numbers:
        position = shares * self.n
        below = np.minimum(position.astype(np.intp), self.n - 1)
        part = position - below
        return np.asarray(gather(self.levels, below) * (1 - part) + gather(self.levels, below + 1) * part)

    def _values(self, masks: BoolArray) -> Numbers:
        return self._at(share(self.importances, masks)[..., None])[..., 0]

    def _chain(self, order: IntArray) -> Numbers:
        return self._at(running_share(self.importances, order))

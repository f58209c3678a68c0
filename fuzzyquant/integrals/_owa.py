"""Ordered weighted averages, which are Choquet integrals for particular measures."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fuzzyquant._arrays import TOLERANCE, BoolArray, IntArray, omits
from fuzzyquant._tables import aligned, matched
from fuzzyquant.integrals._integrals import Values, choquet
from fuzzyquant.integrals._missing import over_weighted, split_known
from fuzzyquant.integrals._ranked import same_arithmetic
from fuzzyquant.measures._base import Measure
from fuzzyquant.measures._elements import per_element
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
from fuzzyquant.measures._weighted import (
    AdditiveMeasure,
    SymmetricMeasure,
    read_weights,
    running_share,
    share,
)
from fuzzyquant.quantifiers import Quantifier
from fuzzyquant.quantifiers._quantifier import QuantifierLike, as_quantifier


def owa(values: Values, weights: QuantifierLike | ArrayLike, *, nan_policy: str = "raise") -> Any:
    """Return Yager's ordered weighted average, whose weights go to ranks and not to elements.

    >>> from fuzzyquant import most
    >>> print(owa([2, 8, 4], [0.5, 0.5, 0]), owa([1, 0.5, 0.5, 0.5, 0], most).round(3))
    6.0 0.5

    Parameters
    ----------
    values : array_like of shape (..., n), data frame or mapping
        Finite numbers.
    weights : Quantifier, phrase, function, or array_like of shape (..., n)
        Weights that sum to 1, the first for the largest value. A regular quantifier Q gives the weights
        ``Q(i / n) - Q((i - 1) / n)``.
    nan_policy : {"raise", "omit"}
        With "omit", each row is averaged over its known values. A quantifier gives weights for that many,
        and a list of weights is stretched to that many as in `wowa`. A row with none gives NaN.

    Returns
    -------
    float, or ndarray of shape (...)
    """
    values, weights = aligned(values, None, name="values"), _read(weights)
    if omits(nan_policy):
        values, known = split_known(values)
        if known is not None and isinstance(weights, Quantifier) and weights.absolute:
            return _of_known_count(values, known, weights)
        if known is not None:
            return over_weighted(partial(wowa, values, weights), np.ones(1), known)
    array = read_finite(values, name="values")
    measure: Measure = SymmetricMeasure(_levels(weights, array))
    measure._require_fit(array.shape, "values")
    array, measure = same_arithmetic(array, measure)
    shares = steps(measure._chain(np.arange(measure.n)))
    if is_exact(array) != is_exact(shares):
        array, shares = to_floats(array), to_floats(shares)
    # The weights do not depend on which element has which rank, so sorting the values is enough.
    descending = np.sort(array, axis=-1)[..., ::-1]
    total = np.asarray((descending * shares).sum(axis=-1))
    return unwrap(total if is_exact(total) else np.clip(total, descending[..., -1], descending[..., 0]))


def wowa(
    values: Values,
    weights: QuantifierLike | ArrayLike,
    importances: ArrayLike | Mapping[str, Any],
    *,
    nan_policy: str = "raise",
) -> Any:
    """Return Torra's weighted OWA, in which both a value's rank and its element's importance count.

    >>> print(wowa([2, 8], [0.25, 0.75], importances=[3, 1]))
    2.75

    Equal importances give the OWA, and equal weights the weighted mean.

    Parameters
    ----------
    values : array_like of shape (..., n), data frame or mapping
    weights : Quantifier, phrase, function, or array_like of shape (..., n)
        As for `owa`. The running totals of the weights are joined by straight lines to make a quantifier.
    importances : array_like of shape (..., n), or mapping from names
        Not negative, and not all zero. They need not sum to 1.
    nan_policy : {"raise", "omit"}
        With "omit", a missing value has no importance. A row with no importance left gives NaN.

    Returns
    -------
    float, or ndarray of shape (...)
    """
    weights, names = _read(weights), per_element(importances, None, name="importances")[1]
    values = values if names is None else aligned(values, names, name="values")
    values, importances = matched({"values": values, "importances": importances}, chooser="importances")
    checked = read_weights(importances, name="importances")
    if omits(nan_policy):
        values, known = split_known(values)
        if known is not None:
            AdditiveMeasure(checked)._require_fit(known.shape, "values")
            return over_weighted(partial(wowa, values, weights), checked, known)
    if isinstance(weights, Quantifier):
        return choquet(values, QuantifiedMeasure(weights, checked, names=names))
    return choquet(values, _Interpolated(_levels(weights, checked, "importances"), checked, names))


def _read(weights: Any) -> Any:
    return as_quantifier(weights) if isinstance(weights, str) or callable(weights) else weights


def _of_known_count(values: Numbers, known: BoolArray, quantifier: Quantifier) -> Any:
    """Return the OWA for a quantifier of counts, or NaN where too few values are known to make it true."""
    weights, counts = quantifier.owa_weights(values.shape[-1]), known.sum(axis=-1)
    descending = -np.sort(np.where(known, -read_finite(values, name="values"), np.nan), axis=-1)
    return unwrap(np.where(quantifier(counts) >= 1 - TOLERANCE, np.nan_to_num(descending) @ weights, np.nan))


def _levels(weights: Any, model: Numbers, name: str = "values") -> Numbers:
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

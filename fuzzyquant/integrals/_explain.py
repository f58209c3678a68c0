"""Why a Sugeno or a Choquet integral has the value that it has."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzyquant._notation import abridged, printable
from fuzzyquant._symbols import refuse_symbols
from fuzzyquant._tables import labels_of
from fuzzyquant.integrals._integrals import Values, prepare
from fuzzyquant.integrals._ranked import ranked, weighted_sum
from fuzzyquant.measures._base import Measure
from fuzzyquant.measures._elements import Element, Subset
from fuzzyquant.measures._numbers import Numbers, read_degrees, read_finite, steps

_PRINTED = 20


@dataclass(frozen=True, repr=False)
class SugenoExplanation:
    """The level and the coalition that decide a Sugeno integral. `explain_sugeno` returns one.

    >>> from fuzzyquant import TableMeasure
    >>> why = explain_sugeno([0.9, 0.4], TableMeasure([0, 0.6, 0.5, 1]))
    >>> why.value, why.level, why.coalition, why.weight
    (0.6, 0.9, frozenset({0}), 0.6)

    Attributes
    ----------
    value : float or Fraction
        The integral: the smaller of `level` and `weight`.
    level : float or Fraction
        The deciding level; the highest, where several give the same value.
    coalition : frozenset
        The elements that reach the level, by name where they have names.
    weight : float or Fraction
        The measure of the coalition.
    ranking, levels, weights : tuple
        The elements from the highest value down, those values, and the measure of each prefix.
    """

    value: Any
    level: Any
    coalition: Subset
    weight: Any
    ranking: tuple[Element, ...]
    levels: tuple[Any, ...]
    weights: tuple[Any, ...]

    def __repr__(self) -> str:
        value, level, weight = map(_short, (self.value, self.level, self.weight))
        members = abridged(self.ranking[: len(self.coalition)])
        return f"Sugeno integral {value}: the coalition {{{members}}} reaches {level}, and measures {weight}."


def explain_sugeno(values: Values, measure: Measure) -> SugenoExplanation:
    """Return the level and the coalition that decide the Sugeno integral of one input.

    >>> from fuzzyquant import TableMeasure
    >>> explain_sugeno([0.9, 0.4], TableMeasure([0, 0.6, 0.5, 1], names=["price", "comfort"]))
    Sugeno integral 0.6: the coalition {price} reaches 0.9, and measures 0.6.

    Parameters
    ----------
    values : array_like of shape (n,), Series or mapping
        Degrees in [0, 1].
    measure : Measure
        A single measure.

    Returns
    -------
    SugenoExplanation
    """
    ranking, descending, chain = _one_chain(values, measure, read_degrees)
    if measure._symbols:
        refuse_symbols(measure, measure._symbols)
    level = descending[np.argmax(np.minimum(descending, chain))]
    size = int((descending >= level).sum())
    levels, weights = tuple(descending.tolist()), tuple(chain.tolist())
    level, weight = levels[size - 1], weights[size - 1]
    return SugenoExplanation(
        min(level, weight), level, frozenset(ranking[:size]), weight, ranking, levels, weights
    )


@dataclass(frozen=True, repr=False)
class ChoquetExplanation:
    """A Choquet integral as a weighted mean. `explain_choquet` returns one.

    >>> from fuzzyquant import TableMeasure
    >>> why = explain_choquet([4, 10], TableMeasure([0, 0.5, 0.75, 1]))
    >>> why.value, why.ranking, why.shares, why.contributions
    (8.5, (1, 0), (0.75, 0.25), (7.5, 1.0))

    Attributes
    ----------
    value : float or Fraction
        The integral: the sum of the contributions.
    ranking, levels : tuple
        The elements from the highest value down, and those values.
    shares : tuple
        What each element adds to the measure of those before it. They sum to 1. Among equal values, the
        element that comes first in the measure is taken first.
    contributions : tuple
        Each value times its share.
    """

    value: Any
    ranking: tuple[Element, ...]
    levels: tuple[Any, ...]
    shares: tuple[Any, ...]
    contributions: tuple[Any, ...]

    def __repr__(self) -> str:
        rows = zip(self.ranking, self.levels, self.shares, self.contributions, strict=True)
        lines = [
            f"  {printable(name)}: {_short(x)} × {_short(w)} = {_short(part)}" for name, x, w, part in rows
        ]
        more = [f"  … and {len(lines) - _PRINTED:,} more"] * (len(lines) > _PRINTED)
        return "\n".join([f"Choquet integral {_short(self.value)}, the sum of:", *lines[:_PRINTED], *more])


def explain_choquet(values: Values, measure: Measure) -> ChoquetExplanation:
    """Return the weight that the Choquet integral of one input gives each element, and what each adds.

    >>> from fuzzyquant import TableMeasure
    >>> explain_choquet([0.9, 0.4], TableMeasure([0, 0.6, 0.5, 1], names=["price", "comfort"]))
    Choquet integral 0.7, the sum of:
      price: 0.9 × 0.6 = 0.54
      comfort: 0.4 × 0.4 = 0.16

    Parameters
    ----------
    values : array_like of shape (n,), Series or mapping
        Finite numbers.
    measure : Measure
        A single measure.

    Returns
    -------
    ChoquetExplanation
    """
    ranking, descending, chain = _one_chain(values, measure, read_finite)
    shares = steps(chain)
    columns = (tuple(each.tolist()) for each in (descending, shares, descending * shares))
    return ChoquetExplanation(weighted_sum(descending, chain).item(), ranking, *columns)


def _one_chain(
    values: Values, measure: Measure, read: Callable[..., Numbers]
) -> tuple[tuple[Element, ...], Numbers, Numbers]:
    """Return the elements from the highest value down, those values, and the measure of each prefix."""
    array, measure = prepare(values, measure, read)
    if array.ndim == 2 and len(array) == 1 and labels_of(values):  # polars has a row only as a table
        array = array[0]
    if array.ndim != 1 or measure.batch_shape:
        raise ValueError(
            f"An explanation is of one input under one measure, but the values have the shape {array.shape} "
            f"and the measures {measure.batch_shape}. Pick one row."
        )
    order, descending, chain = ranked(array, measure, stable=True)
    return tuple(measure.names[i] if measure.names else i for i in order.tolist()), descending, chain


def _short(number: Any) -> str:
    return f"{number:.6g}" if isinstance(number, float) else str(number)

"""Why a Sugeno integral has the value that it has."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzyquant.integrals._integrals import Values, prepare
from fuzzyquant.integrals._ranked import ranked
from fuzzyquant.measures._base import Measure
from fuzzyquant.measures._elements import Element, Subset, abridged
from fuzzyquant.measures._numbers import read_degrees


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
        value, level, weight = (
            f"{number:.6g}" if isinstance(number, float) else str(number)
            for number in (self.value, self.level, self.weight)
        )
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
    array, measure = prepare(values, measure, read_degrees)
    if array.ndim != 1 or measure.batch_shape:
        raise ValueError(
            f"An explanation is of one input under one measure, but the values have the shape {array.shape} "
            f"and the measures {measure.batch_shape}. Pick one row."
        )
    order, descending, chain = ranked(array, measure, stable=True)
    level = descending[np.argmax(np.minimum(descending, chain))]
    size = int((descending >= level).sum())
    ranking = tuple(measure.names[i] if measure.names else i for i in order.tolist())
    levels, weights = tuple(descending.tolist()), tuple(chain.tolist())
    level, weight = levels[size - 1], weights[size - 1]
    return SugenoExplanation(
        min(level, weight), level, frozenset(ranking[:size]), weight, ranking, levels, weights
    )

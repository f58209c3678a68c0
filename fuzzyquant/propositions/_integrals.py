"""Truth as a fuzzy integral of P, over the measure that the quantifier and B define."""

from __future__ import annotations

import numpy as np

from fuzzyquant._arrays import TOLERANCE, FloatArray, running_sum
from fuzzyquant.integrals import choquet, sugeno
from fuzzyquant.measures import QuantifiedMeasure
from fuzzyquant.quantifiers import Quantifier

_ALTERNATIVE = "The methods glockner-owa and glockner-cx extend the integrals to any quantifier."


def by_sugeno(quantifier: Quantifier, p: FloatArray, b: FloatArray) -> FloatArray:
    if not quantifier.absolute:
        return np.asarray(sugeno(p, _measure(quantifier, b)))
    highest: FloatArray = np.minimum(*_counted_chain(quantifier, p, b)).max(axis=-1)
    return highest


def by_choquet(quantifier: Quantifier, p: FloatArray, b: FloatArray) -> FloatArray:
    if not quantifier.absolute:
        return np.asarray(np.clip(choquet(p, _measure(quantifier, b)), 0.0, 1.0))
    descending, chain = _counted_chain(quantifier, p, b)
    area: FloatArray = (descending * np.diff(chain, axis=-1, prepend=0.0)).sum(axis=-1)
    return np.clip(area, 0.0, 1.0)


def _measure(quantifier: Quantifier, b: FloatArray) -> QuantifiedMeasure:
    try:
        quantifier.require_regular()
    except ValueError as error:
        raise ValueError(f"{error} {_ALTERNATIVE}") from None
    return QuantifiedMeasure(quantifier, b)


def _counted_chain(quantifier: Quantifier, p: FloatArray, b: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return P in descending order, and Q of the count of B over each prefix.

    This is no `Measure`, because the whole set may fall short of 1: two elements are not "at least 3".
    """
    _require_rising(quantifier)
    p, b = np.broadcast_arrays(p, b)
    order = np.argsort(-p, axis=-1)
    counts = running_sum(np.take_along_axis(b, order, axis=-1))
    return np.take_along_axis(p, order, axis=-1), quantifier(counts)


def _require_rising(quantifier: Quantifier) -> None:
    if quantifier(0) > TOLERANCE:
        fault = f"Q(0) = {quantifier(0):g}"
    elif -1 not in quantifier.membership._directions(*quantifier._domain):
        return
    elif (verdict := quantifier.is_nondecreasing()).holds is False:
        fault = verdict.reason
    else:
        return
    raise ValueError(
        f"An integral needs a quantifier that rises from 0 and never falls, unlike '{quantifier}': "
        f"{fault}. {_ALTERNATIVE}"
    )

"""Weighted means of quantifiers, or of shapes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, overload

from fuzzyquant._numbers import Number, as_code, as_text
from fuzzyquant._symbols import parameter
from fuzzyquant.membership._tree import Membership, mixed
from fuzzyquant.quantifiers._quantifier import Quantifier, QuantifierLike, as_quantifier


@overload
def mixture(parts: Iterable[Membership], weights: Iterable[Number] | None = None) -> Membership: ...
@overload
def mixture(parts: Iterable[QuantifierLike], weights: Iterable[Number] | None = None) -> Quantifier: ...
def mixture(parts: Iterable[Any], weights: Iterable[Number] | None = None) -> Membership | Quantifier:
    """Return the weighted mean of quantifiers of one kind, or of membership functions.

    >>> import fuzzyquant as fq
    >>> hurwicz = mixture({fq.exists: 0.3, fq.for_all: 0.7})
    >>> hurwicz.owa_weights(4)
    array([0.3, 0. , 0. , 0.7])

    Parameters
    ----------
    parts : list, or mapping from parts to their weights
    weights : list of numbers or sympy expressions, optional
        Not negative, and not all 0. They need not sum to 1, and by default they are equal.
    """
    if isinstance(parts, str) or not isinstance(parts, Iterable):
        raise TypeError(
            f"mixture takes a list of parts, as in mixture([most, few], [2, 1]), not {parts!r:.60}."
        )
    if isinstance(parts, Mapping):
        if weights is not None:
            raise ValueError("The mapping already gives the weights. Give them only once.")
        weights = parts.values()
    listed = list(parts)
    if not listed:
        raise ValueError("A mixture needs at least one part.")
    given = [1] * len(listed) if weights is None else weights
    read = [parameter(weight, f"weights[{index}]") for index, weight in enumerate(given)]
    if all(isinstance(part, Membership) for part in listed):
        return mixed(listed, read)
    first = as_quantifier(next((part for part in listed if isinstance(part, Quantifier | str)), listed[0]))
    words = [first._of_same_kind(part) for part in listed]
    tree = mixed([word.membership for word in words], read)
    name = ", ".join(f"{word.name}: {as_text(weight)}" for word, weight in zip(words, read, strict=True))
    code = f"mixture([{', '.join(map(repr, words))}], [{as_code(*read)}])"
    return Quantifier._written(tree, first.absolute, f"mixture({name})", code)

"""k-additive measures, in which at most k elements interact at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fuzzyquant._arrays import TOLERANCE
from fuzzyquant._notation import printable
from fuzzyquant.measures._base import labels
from fuzzyquant.measures._elements import (
    Names,
    Subset,
    aligned,
    bits,
    labels_of,
    per_element,
    read_subsets,
    show_subset,
)
from fuzzyquant.measures._mobius import MobiusMeasure
from fuzzyquant.measures._numbers import (
    SHARE_SLACK,
    Numbers,
    is_exact,
    like,
    read_degrees,
    read_finite,
    refuse,
    require_one,
    show,
)
from fuzzyquant.measures._transforms import require_table_size, sweep
from fuzzyquant.measures._violations import falls


class KAdditiveMeasure(MobiusMeasure):
    """A measure given by its Möbius terms: what each small subset adds beyond its parts.

    >>> m = KAdditiveMeasure({"maths": 0.45, "physics": 0.45, "art": 0.4, ("maths", "physics"): -0.3})
    >>> print(m.k, m.shapley().round(2))
    2 [0.3 0.3 0.4]

    Parameters
    ----------
    terms : mapping from subsets, or array_like of shape (..., 2**n) by bitmask
        They sum to 1. A subset that is left out has the term 0.
    n : int, optional
        The number of elements, where the mapping does not mention the last.
    names : sequence of str, optional

    Raises
    ------
    ValueError
        If negative terms make the measure fall. The message gives the two subsets.
    """

    _why_valid = "its Möbius terms sum to 1, and the least that each element can add is not negative"

    def __init__(
        self,
        terms: Mapping[Any, Any] | ArrayLike,
        n: int | None = None,
        *,
        names: Iterable[str] | None = None,
    ) -> None:
        super().__init__(terms, n, names, name="terms")
        for row in np.ndindex(self.batch_shape):
            self._require_monotone(self._terms[row], f" at {list(row)} in the batch" if row else "")

    @classmethod
    def from_interactions(
        cls,
        importances: ArrayLike | Mapping[str, Any],
        interactions: ArrayLike | Mapping[Any, Any],
        *,
        names: Iterable[str] | None = None,
    ) -> KAdditiveMeasure:
        """Return the 2-additive measure that has these Shapley values and interactions.

        >>> m = KAdditiveMeasure.from_interactions({"speed": 0.6, "safety": 0.4}, {("speed", "safety"): 0.5})
        >>> m.to_table()
        array([0.  , 0.35, 0.15, 1.  ])

        Parameters
        ----------
        importances : array_like of shape (n,), or mapping from names
            They sum to 1. Each must be at least half the sum of its element's absolute interactions.
        interactions : mapping from pairs, or symmetric array_like of shape (n, n)
            Positive where both elements are needed, and negative where either will do.
        names : sequence of str, optional
        """
        importances, listed = per_element(importances, names, name="importances")
        shapley = read_degrees(importances, name="importances")
        if shapley.ndim != 1:
            raise ValueError(f"importances must have the shape (n,), not {shapley.shape}.")
        require_one(shapley.sum(), "The sum of importances", slack=SHARE_SLACK)
        pairs = _read_pairs(interactions, len(shapley), listed)
        terms: dict[tuple[int, ...], Any] = {(i,): value for i, value in enumerate(shapley.tolist())}
        needed: list[Any] = [0] * len(shapley)
        for pair, value in pairs.items():
            for i in pair:
                terms[(i,)] -= value / 2
                needed[i] += abs(value) / 2
        for label, has, needs in zip(labels(len(shapley), listed), shapley, needed, strict=True):
            if needs - has > (0 if is_exact(shapley) else TOLERANCE):
                raise ValueError(
                    f"Not a fuzzy measure: the importance of {printable(label)} is {show(has)}, but its "
                    f"interactions need at least {show(needs)}, half their absolute sum. "
                    "Weaken them, or raise it."
                )
        return cls(terms | pairs, len(shapley), names=listed)

    @property
    def k(self) -> int:
        """The size of the largest subset that has a term."""
        return self._additivity_bound()

    @property
    def terms(self) -> dict[Subset, Any]:
        """The Möbius terms that are not 0."""
        return self._as_mapping()

    def _require_monotone(self, terms: Numbers, where: str) -> None:
        effects: defaultdict[int, dict[frozenset[int], Any]] = defaultdict(dict)
        listed = list(zip(self._subsets, terms.tolist(), strict=True))
        at_risk = {element for subset, term in listed if term < 0 for element in subset}
        for subset, term in listed:
            for element in at_risk.intersection(subset):
                effects[element][frozenset(subset) - {element}] = term
        slack = 0 if is_exact(terms) else TOLERANCE
        for element, given in sorted(effects.items()):
            if (coalition := _harmed_coalition(given, terms, slack)) is not None:
                joined = coalition | {element}
                high, low = (sum(t for s, t in listed if each.issuperset(s)) for each in (coalition, joined))
                found = falls(sorted(coalition), sorted(joined), high, low, self.names)
                raise ValueError(f"Not a fuzzy measure{where}: {found}.")


def _harmed_coalition(
    effects: dict[frozenset[int], Any], model: Numbers, slack: float
) -> frozenset[int] | None:
    """Find a coalition that loses by an element, given what it adds in the presence of each set of others."""
    if sum(term for others, term in effects.items() if term < 0 or not others) >= -slack:
        return None
    # An element that is in no negative term can only help, so the worst coalition leaves it out.
    rivals = frozenset().union(*(others for others, term in effects.items() if term < 0))
    relevant = {others: term for others, term in effects.items() if others <= rivals}
    if all(term <= 0 for others, term in relevant.items() if others):
        return rivals
    require_table_size(len(rivals), "Checking terms of three or more elements with mixed signs")
    ordered = sorted(rivals)
    gains = np.full(1 << len(ordered), like(0, model))
    for others, term in relevant.items():
        gains[sum(1 << ordered.index(other) for other in others)] = term
    gains = sweep(gains, np.add)
    worst = int(np.argmin(gains))
    return frozenset(ordered[i] for i in bits(worst)) if gains[worst] < -slack else None


def _read_pairs(interactions: Any, n: int, names: Names) -> dict[tuple[int, ...], Any]:
    if isinstance(interactions, Mapping):
        pairs = read_subsets(interactions, n, names)[0]
        for pair in pairs:
            if len(pair) != 2:
                raise ValueError(f"An interaction is between two elements, not {show_subset(pair, names)}.")
        values = read_finite([*pairs.values(), 0], name="interactions").tolist()
        return dict(zip(pairs, values, strict=False))
    if names and labels_of(interactions) and hasattr(interactions, "T"):
        interactions = aligned(interactions.T, names, name="interactions").T
    matrix = read_finite(aligned(interactions, names, name="interactions"), name="interactions")
    if matrix.shape != (n, n):
        raise ValueError(f"interactions has the shape {matrix.shape}, but there are {n} importances.")
    refuse(matrix, abs(matrix - matrix.T) > TOLERANCE, "interactions", "the matrix must be symmetric")
    refuse(matrix, np.eye(n, dtype=bool) & (matrix != 0), "interactions", "the diagonal must be 0")
    return {(i, j): matrix[i, j] for i, j in np.argwhere(np.triu(matrix != 0)).tolist()}

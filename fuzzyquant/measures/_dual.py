"""The dual of any measure, answered through the measure itself."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np

from fuzzyquant._arrays import BoolArray, IntArray
from fuzzyquant.measures._base import Measure
from fuzzyquant.measures._numbers import Numbers

# Subadditivity and superadditivity do not turn into each other under duality.
_MIRRORED = {
    "additive": "additive",
    "symmetric": "symmetric",
    "self-dual": "self-dual",
    "submodular": "supermodular",
    "supermodular": "submodular",
}


class DualMeasure(Measure):
    """The measure ``A -> 1 - μ(complement of A)``."""

    def __init__(self, primal: Measure) -> None:
        super().__init__(primal.n, primal.names)
        self._primal = primal

    @property
    def _why_valid(self) -> str | None:  # type: ignore[override]
        return self._primal._why_valid and f"it is the dual of a {type(self._primal).__name__}"

    @property
    def batch_shape(self) -> tuple[int, ...]:
        return self._primal.batch_shape

    def dual(self) -> Measure:
        return self._primal

    def __repr__(self) -> str:
        return f"{self._primal!r}.dual()" if type(self) is DualMeasure else super().__repr__()

    def _values(self, masks: BoolArray) -> Numbers:
        return np.asarray(1 - self._primal._values(~masks))

    def _raw(self, masks: BoolArray) -> Numbers:
        return np.asarray(1 - self._primal._raw(~masks))

    def _chain(self, order: IntArray) -> Numbers:
        # The complement of a prefix is a prefix of the reversed ranking, and the last is empty.
        suffixes = self._primal._chain_in_use(order[..., ::-1])[..., ::-1]
        return np.concatenate([1 - suffixes[..., 1:], suffixes[..., :1]], axis=-1)

    def _table(self) -> Numbers:
        return 1 - self._primal._table()[..., ::-1]

    def _shapley(self) -> Numbers:
        return self._primal.shapley()

    def _banzhaf(self) -> Numbers:
        return self._primal.banzhaf()

    def _interaction(self) -> Numbers:
        return 0 - self._primal.interaction()

    def _orness(self) -> Numbers:
        return np.asarray(1 - self._primal.orness())

    def _veto(self) -> Numbers:
        return self._primal.favour()

    def _squared_weights(self) -> Numbers:
        return self._primal._squared_weights()

    def _entropy(self) -> Numbers:
        return np.asarray(self._primal.entropy())

    def _known_properties(self) -> dict[str, str]:
        known = self._primal._known_properties()
        return {_MIRRORED[name]: f"its dual is {name}" for name in known if name in _MIRRORED}

    def _additivity_bound(self) -> int:
        return self._primal._additivity_bound()

    def _suspects(self) -> Sequence[tuple[int, ...]]:
        return self._primal._suspects()

    def _identity(self) -> object:
        return self._primal

    def _arguments(self) -> str:
        return self._primal._arguments()

    def _around(self, primal: Measure) -> Self:
        twin = copy.copy(self)
        vars(twin)["_primal"] = primal
        return twin

    def _map(self, change: Callable[[Numbers], Numbers]) -> Self:
        return self._around(self._primal._map(change))

    def _has_fractions(self) -> bool:
        return self._primal._has_fractions()

    def _in_fractions(self) -> Self:
        return self._around(self._primal._in_fractions())

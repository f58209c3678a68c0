"""Measures that are given subset by subset: as a table, or as the user's own function."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fuzzyquant._arrays import TOLERANCE, BoolArray, IntArray
from fuzzyquant.measures._base import Measure
from fuzzyquant.measures._elements import as_subset, bits
from fuzzyquant.measures._numbers import (
    Numbers,
    clip_unit,
    frozen,
    gather,
    has_symbols,
    like,
    read_numbers,
    require_tolerance,
    show,
    slack_for,
    to_floats,
)
from fuzzyquant.measures._transforms import sweep
from fuzzyquant.measures._violations import broken_rows, mu, not_given, read_table, table_violations


class TableMeasure(Measure):
    """A measure with a value written down for every subset.

    >>> TableMeasure([0, 0.3, 0.5, 1]).shapley()
    array([0.4, 0.6])
    >>> TableMeasure({"price": 0.3, "comfort": 0.5, ("price", "comfort"): 1})
    TableMeasure([0.0, 0.3, 0.5, 1.0], names=['price', 'comfort'])

    Parameters
    ----------
    values : array_like of shape (..., 2**n), or mapping
        The values in the given `order`, or a mapping from subsets (tuples or frozensets of names or of
        indices) to values, in which the empty set may be left out. Values may be sympy expressions.
    names : sequence of str, optional
        What the elements are called. A mapping's own names are taken in the order of its singletons.
    order : {"bitmask", "size"}
        By bitmask, bit i is element i: ∅, {0}, {1}, {0, 1}, {2}, … By size is the order of R's
        kappalab: ∅, {0}, {1}, {2}, {0, 1}, …
    tolerance : float, optional
        How large a fault is put down to rounding, as in a table that a solver or a paper gave. Such faults
        are mended: the ends become 0 and 1, and a subset is raised to the highest of its own subsets.

    Raises
    ------
    ValueError
        If the values break an axiom. `check_axioms` lists every fault, and `nearest_measure` mends them.
    """

    _parameters = ("_entries",)
    _why_valid = "every table was checked when the measure was built"

    def __init__(
        self,
        values: ArrayLike | Mapping[Any, Any],
        *,
        names: Iterable[str] | None = None,
        order: str = "bitmask",
        tolerance: float | None = None,
    ) -> None:
        require_tolerance(tolerance)
        raw = read_table(values, names, order)
        super().__init__(raw.n, raw.names)
        if has_symbols(raw.values):
            from fuzzyquant.measures._families import as_table

            if raw.missing is not None:
                absent = not_given(bits(int(raw.missing.argmax())), raw.names)
                raise ValueError(f"Not a fuzzy measure: {absent}.{raw.hint}")
            as_table(self, raw.values, raw.names)
            return
        table = read_numbers(raw.values, name="values")
        mend = tolerance is not None
        tolerance = slack_for(table, tolerance)
        broken = broken_rows(table, tolerance) | (raw.missing is not None)
        for row in map(tuple, np.argwhere(broken).tolist()):
            found, count = table_violations(table[row], self.names, tolerance, raw.missing)
            if found:
                where = f" at {list(row)} in the batch" if row else ""
                more = f" check_axioms lists all {count:,} violations." if count > 1 else ""
                more += " If that is rounding, pass tolerance=." * bool(found[0].amount < 1e-3)
                raise ValueError(f"Not a fuzzy measure{where}: {found[0]}.{raw.hint}{more}")
        table = clip_unit(table)
        table[..., 0], table[..., -1] = like([0, 1], table)
        self._entries = frozen(sweep(table, np.maximum) if mend else table)

    def dual(self) -> TableMeasure:
        return self._map(lambda table: 1 - table[..., ::-1])

    def to_table(self, *, order: str = "bitmask") -> Numbers:
        return super().to_table(order=order).copy()

    def _values(self, masks: BoolArray) -> Numbers:
        return gather(self._entries, np.asarray(masks @ (1 << np.arange(self.n)))[..., None])[..., 0]

    def _chain(self, order: IntArray) -> Numbers:
        return gather(self._entries, np.cumsum(1 << order, axis=-1))

    def _table(self) -> Numbers:
        return self._entries


class FunctionMeasure(Measure):
    """A measure that the user's own function computes, one subset at a time.

    >>> m = FunctionMeasure(lambda subset: (len(subset) / 4) ** 2, n=4)
    >>> print(m.of({0, 3}))
    0.25

    The function is trusted to be monotone: `check_axioms` tests that. The measure cannot be saved as JSON,
    but ``TableMeasure(m.to_table())`` can.

    Parameters
    ----------
    function : callable
        Takes a frozenset, of names where there are any and of indices otherwise, and returns a number in
        [0, 1].
    n : int, optional
        The number of elements.
    names : sequence of str, optional
        What the elements are called. One of `n` and `names` is needed.
    """

    def __init__(
        self,
        function: Callable[[frozenset[Any]], Any],
        n: int | None = None,
        *,
        names: Iterable[str] | None = None,
    ) -> None:
        if not callable(function):
            raise TypeError(f"Expected a function of a subset, not a {type(function).__name__}.")
        super().__init__(n, names)
        self.function = function

    def _raw(self, masks: BoolArray) -> Numbers:
        """Return whatever the function does, which may be symbols or no measure at all."""
        results = np.empty(masks.shape[:-1], dtype=object)
        for index in np.ndindex(results.shape):
            results[index] = self.function(as_subset(np.flatnonzero(masks[index]).tolist(), self.names))
        return results

    def _values(self, masks: BoolArray) -> Numbers:
        values = read_numbers(self._raw(masks), name="The function's values")
        floats = to_floats(values)
        low, high = np.where(masks.all(axis=-1), 1, 0), np.where(masks.any(axis=-1), 1, 0)
        for index in map(tuple, np.argwhere(~((floats >= low - TOLERANCE) & (floats <= high + TOLERANCE)))):
            subset = mu(np.flatnonzero(masks[index]).tolist(), self.names)
            rule = f"be {low[index]}" if low[index] == high[index] else "lie in [0, 1]"
            raise ValueError(f"Not a fuzzy measure: {subset} = {show(values[index])}, but it must {rule}.")
        return clip_unit(values)

    def _chain(self, order: IntArray) -> Numbers:
        # Read together, so that a plain 0 or 1 among fractions does not turn the chain into floats.
        rows = order.reshape(-1, self.n)
        prefixes = np.arange(self.n)[:, None]
        chains = [self._values(np.argsort(row) <= prefixes) for row in rows]
        return read_numbers(chains or np.empty(rows.shape), name="chain").reshape(order.shape)

    def _identity(self) -> object:
        return self.function

    def _arguments(self) -> str:
        return f"{getattr(self.function, '__name__', self.function)}, n={self.n}"

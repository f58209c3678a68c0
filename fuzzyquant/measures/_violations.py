"""Read a raw table of values, and find where it breaks the axioms."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzyquant._arrays import BoolArray
from fuzzyquant.measures._base import require_order
from fuzzyquant.measures._elements import Names, bits, read_names, read_subsets, show_subset
from fuzzyquant.measures._numbers import Numbers, is_exact, read_numbers, show, to_floats
from fuzzyquant.measures._report import MAX_VIOLATIONS, Violation, largest, violation, worst_first
from fuzzyquant.measures._transforms import (
    bitmasks_by_size,
    elements_in,
    halves,
    require_table_size,
    without_element,
)

CLAIM = "a fuzzy measure"


@dataclass(frozen=True, eq=False)
class RawTable:
    """Values by bitmask, not yet known to be numbers. Those of missing subsets are placeholders."""

    values: Numbers
    n: int
    names: Names
    missing: BoolArray | None = None
    #: The likely cause of missing subsets, as a sentence that follows another.
    hint: str = ""


def read_table(source: Any, names: Iterable[str] | None, order: str, n: int | None = None) -> RawTable:
    require_order(order)
    if hasattr(source, "to_dict") and np.ndim(source) == 1 and source.index.dtype.kind == "O":
        source = source.to_dict()  # A Series labelled with subsets.
    if isinstance(source, Mapping):
        keyed, n, listed = read_subsets(source, n, names)
        require_table_size(n)
        values, missing = np.zeros(1 << n, dtype=object), np.ones(1 << n, dtype=bool)
        # Few people write down the empty set, and it can only be 0.
        for subset, value in {(): 0, **keyed}.items():
            bitmask = sum(1 << i for i in subset)
            values[bitmask], missing[bitmask] = value, False
        if missing.any():
            return RawTable(values, n, listed, missing, _why_missing(list(keyed), listed))
        return RawTable(values, n, listed)
    try:
        values = np.asarray(source)
    except ValueError as error:
        raise ValueError(f"The table must be numbers in a rectangular array: {error}") from None
    if values.ndim == 0:
        raise ValueError(
            f"Expected a table of 2^n values or a mapping from subsets to values, not {source!r}."
        )
    if np.ma.is_masked(source):
        values = read_numbers(source, name="values")
    found = elements_in(values.shape[-1])
    if n is not None and n != found:
        raise ValueError(
            f"The table has {values.shape[-1]} values, which is for {found} elements, but n is {n}."
        )
    if order == "size":
        values = values[..., np.argsort(bitmasks_by_size(found))]
    return RawTable(values, found, read_names(names, found))


def _why_missing(subsets: list[tuple[int, ...]], names: Names) -> str:
    if all(len(subset) < 2 for subset in subsets):
        return " Each key was read as one element: write a larger subset as a tuple, such as ('a', 'b')."
    if names is None and not any(0 in subset for subset in subsets):
        return " Element 0 is never mentioned: indices start at 0."
    return ""


def mu(subset: Sequence[int], names: Names) -> str:
    return f"μ({show_subset(subset, names)})"


def falls(small: Sequence[int], large: Sequence[int], high: Any, low: Any, names: Names) -> Violation:
    message = f"{mu(small, names)} = {show(high)} exceeds {mu(large, names)} = {show(low)}"
    return violation("monotonicity", [small, large], [high, low], high - low, message, names)


def off_boundary(subset: Sequence[int], value: Any, names: Names) -> Violation:
    target, which = (1, "whole") if len(subset) else (0, "empty")
    message = f"{mu(subset, names)} = {show(value)}, but the {which} set must measure {target}"
    return violation("boundary", [subset], [value], abs(value - target), message, names)


def not_finite(subset: Sequence[int], value: Any, names: Names) -> Violation:
    message = f"{mu(subset, names)} is {show(value)}, not a finite number"
    return violation("finite", [subset], [value], math.inf, message, names)


def not_given(subset: Sequence[int], names: Names) -> Violation:
    return violation("missing", [subset], [None], math.inf, f"{mu(subset, names)} is missing", names)


def undefined_values(
    table: Numbers, names: Names, missing: BoolArray | None
) -> tuple[list[Violation], BoolArray]:
    """List the subsets that have no usable value, and mark them all."""
    absent = np.zeros(len(table), dtype=bool) if missing is None else missing
    unusable = absent | ~np.isfinite(to_floats(table))
    found = [
        not_given(bits(bitmask), names)
        if absent[bitmask]
        else not_finite(bits(bitmask), table[bitmask], names)
        for bitmask in np.flatnonzero(unusable)[:MAX_VIOLATIONS].tolist()
    ]
    return found, unusable


def table_violations(
    table: Numbers,
    names: Names,
    tolerance: float,
    missing: BoolArray | None = None,
    *,
    unknown: BoolArray | None = None,
) -> tuple[tuple[Violation, ...], int]:
    """Return the worst violations in one table, and how many there are. Unknown values are passed over."""
    n = elements_in(len(table))
    found, unusable = undefined_values(table, names, missing)
    count = int(unusable.sum())
    unusable = unusable if unknown is None else unusable | unknown
    highest, origin = _bridge_gaps(table, unusable) if unusable.any() else (table, None)
    for bitmask, target in (0, 0), (len(table) - 1, 1):
        if not unusable[bitmask] and abs(table[bitmask] - target) > tolerance:
            found.append(off_boundary(bits(bitmask), table[bitmask], names))
            count += 1
    # Any two nested subsets are joined by steps of one element, so those steps are all there is to check.
    ceiling = table if origin is None else np.where(unusable, math.inf, table)
    pairs = []
    for element in range(n):
        excess = (halves(highest, element)[0] - halves(ceiling, element)[1]).ravel()
        positions = np.flatnonzero(excess > tolerance)
        small = without_element(positions if origin is not None else _worst(positions, excess), element)
        count += len(positions)
        pairs.append(np.stack([small if origin is None else origin[small], small | 1 << element], axis=1))
    nested = np.concatenate(pairs)
    if origin is not None:
        # Several routes through the gaps can lead to the same pair.
        distinct = np.unique(nested, axis=0)
        count, nested = count - len(nested) + len(distinct), distinct
    for a, b in nested[largest(table[nested[:, 0]] - table[nested[:, 1]])].tolist():
        found.append(falls(bits(a), bits(b), table[a], table[b], names))
    return worst_first(found), count


def _worst(positions: Numbers, excess: Numbers) -> Numbers:
    return np.asarray(positions[largest(excess[positions])])


def _bridge_gaps(table: Numbers, unusable: BoolArray) -> tuple[Numbers, Numbers]:
    """Stand in for each gap with the highest value below it, so that a gap hides no violation."""
    highest, origin = np.where(unusable, -math.inf, table), np.arange(len(table))
    n = elements_in(len(table))
    changed = True
    while changed:
        changed = False
        for element in range(n):
            lacking, having = halves(highest, element)
            better = halves(unusable, element)[1] & (lacking > having)
            source, target = halves(origin, element)
            having[better], target[better] = lacking[better], source[better]
            changed |= bool(better.any())
    return highest, origin


def broken_rows(table: Numbers, tolerance: float) -> BoolArray:
    """Mark, without saying why, the tables of a batch that break an axiom."""
    with np.errstate(invalid="ignore"):
        sound = (abs(table[..., :1]) <= tolerance) & (abs(table[..., -1:] - 1) <= tolerance)
        raised = table if is_exact(table) else table + tolerance
        for element in range(elements_in(table.shape[-1])):
            rises = halves(table, element)[0] <= halves(raised, element)[1]
            sound &= np.expand_dims(rises.all(axis=(-2, -1)), -1)
    return np.asarray(~sound[..., 0])

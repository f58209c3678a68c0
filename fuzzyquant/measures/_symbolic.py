"""The conditions under which a table with symbols in it is a fuzzy measure."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np

from fuzzyquant.measures._elements import bits
from fuzzyquant.measures._numbers import Numbers, read_numbers, to_floats
from fuzzyquant.measures._report import Report, worst_first
from fuzzyquant.measures._violations import CLAIM, RawTable, falls, off_boundary, table_violations

MAX_SYMBOLIC_ELEMENTS = 10
_MAX_SOLVED_DEGREE = 2
_INFEASIBLE = 2


def has_symbols(values: Numbers) -> bool:
    return values.dtype == object and any(getattr(value, "free_symbols", None) for value in values.flat)


def check_symbolic(raw: RawTable, tolerance: float) -> Report:
    import sympy

    if raw.n > MAX_SYMBOLIC_ELEMENTS:
        raise ValueError(f"A table with symbols may have {MAX_SYMBOLIC_ELEMENTS} elements; this has {raw.n}.")
    symbolic = np.array([bool(getattr(value, "free_symbols", None)) for value in raw.values])
    missing = np.zeros(len(symbolic), dtype=bool) if raw.missing is None else raw.missing
    # The numbers are judged among themselves first, across the gaps that the symbols leave.
    numbers = to_floats(read_numbers(np.where(symbolic, 0, raw.values), name="values"))
    found, count = table_violations(numbers, raw.names, tolerance, missing, unknown=symbolic)
    usable = ~missing & np.isfinite(numbers)
    # A float is read by its decimal text, so that 0.3 is 3/10.
    table: list[Any] = [
        sympy.nsimplify(sympy.sympify(value, strict=True), rational=True) if ok else None
        for value, ok in zip(raw.values, usable, strict=True)
    ]
    conditions, impossible = [], []
    for bitmask, target in (0, 0), (len(table) - 1, 1):
        if symbolic[bitmask]:
            conditions.append(condition := sympy.Eq(table[bitmask], target))
            if condition is sympy.false:
                impossible.append(off_boundary(bits(bitmask), table[bitmask], raw.names))
            # Under that condition the end is its target, which makes the other conditions plainer.
            table[bitmask] = sympy.Integer(target)
    for large in np.flatnonzero(usable).tolist():
        for small in (large ^ 1 << element for element in bits(large)):
            if usable[small] and (symbolic[small] or symbolic[large]):
                gain = sympy.expand(table[large] - table[small])
                conditions.append(condition := _not_negative(gain, table[small], table[large]))
                if condition is sympy.false:
                    impossible.append(falls(bits(small), bits(large), table[small], table[large], raw.names))
    basis = f"Checked exhaustively: all {len(table):,} subsets, with symbols as real numbers.{raw.hint}"
    if found or impossible:
        listed = worst_first([*found, *impossible])
        return Report(CLAIM, "exhaustive", basis, listed, count + len(impossible), (sympy.false,))
    return Report(CLAIM, "exhaustive", basis, conditions=_simplified(conditions))


def _not_negative(gain: Any, low: Any, high: Any) -> Any:
    import sympy

    gain = gain.xreplace({each: sympy.Dummy(real=True) for each in gain.free_symbols if not each.is_real})
    if gain.is_nonnegative or gain.is_negative:
        return sympy.true if gain.is_nonnegative else sympy.false
    return sympy.Le(low, high)


def _simplified(conditions: list[Any]) -> tuple[Any, ...]:
    """Merge the conditions on each lone symbol into its range, and notice when they cannot all hold."""
    import sympy

    alone, joint = defaultdict(list), []
    for condition in dict.fromkeys(c for c in conditions if c is not sympy.true):
        gap = sympy.expand(condition.lhs - condition.rhs)
        if gap.is_zero:
            continue
        if len(gap.free_symbols) == 1 and _has_degree(gap, _MAX_SOLVED_DEGREE):
            alone[next(iter(gap.free_symbols))].append(condition.func(gap, 0))
        else:
            joint.append(condition)
    ranges: list[Any] = []
    for symbol in sorted(alone, key=str):
        # A plain stand-in keeps sympy from dropping or misreading bounds that assumptions imply.
        x = sympy.Dummy(real=True)
        allowed = sympy.Intersection(*(each.subs(symbol, x).as_set() for each in alone[symbol]))
        relation = allowed.as_relational(x)
        parts = sympy.And.make_args(relation)
        ranges += sorted(
            (
                part.canonical.subs(x, symbol) if part.is_Relational else part.subs(x, symbol)
                for part in parts
            ),
            key=_lower_first,
        )
    kept = [c for c in ranges + joint if c is not sympy.true]
    return (sympy.false,) if sympy.false in kept or _contradictory(kept) else tuple(kept)


def _lower_first(condition: Any) -> bool:
    return getattr(condition, "rel_op", "") != ">="


def _has_degree(expression: Any, most: int) -> bool:
    polynomial = expression.as_poly(*sorted(expression.free_symbols, key=str))
    return polynomial is not None and polynomial.total_degree() <= most


def _contradictory(conditions: list[Any]) -> bool:
    """Say whether the linear conditions alone already have no solution."""
    import sympy
    from scipy.optimize import linprog

    gaps = []
    for condition in conditions:
        if condition.is_Relational:
            equal = isinstance(condition, sympy.Eq)
            gap = sympy.expand(condition.lhs - condition.rhs if equal else condition.lts - condition.gts)
            if gap.free_symbols and _has_degree(gap, 1):
                gaps += [gap, -gap] if equal else [gap]
    if not gaps:
        return False
    symbols = sorted(set().union(*(gap.free_symbols for gap in gaps)), key=str)
    column = {symbol: i for i, symbol in enumerate(symbols)}
    matrix = np.zeros((len(gaps), len(symbols) + 1))
    for row, gap in zip(matrix, gaps, strict=True):
        row[-1] = gap.xreplace(dict.fromkeys(gap.free_symbols, sympy.S.Zero))
        for symbol in gap.free_symbols:
            row[column[symbol]] = gap.coeff(symbol)
    solution = linprog(np.zeros(len(symbols)), matrix[:, :-1], -matrix[:, -1], bounds=(None, None))
    return bool(solution.status == _INFEASIBLE)

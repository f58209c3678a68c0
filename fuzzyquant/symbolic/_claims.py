"""Verdicts on quantifiers. Sampling only suggests witnesses; the exact form has the last word."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from fuzzyquant._arrays import FloatArray
from fuzzyquant._numbers import as_text, plain
from fuzzyquant.membership._custom import Custom
from fuzzyquant.membership._tree import grid
from fuzzyquant.symbolic._box import Box, value_of
from fuzzyquant.symbolic._constants import compare_constants
from fuzzyquant.symbolic._laws import is_below_by_law
from fuzzyquant.symbolic._pieces import Piece, Pieces, exact_ends, pieces_of
from fuzzyquant.symbolic._search import Below, Rising, decide
from fuzzyquant.symbolic._terms import ONE, ZERO, Term, at, is_continuous, minus
from fuzzyquant.symbolic._verdict import Verdict

if TYPE_CHECKING:
    from fuzzyquant.quantifiers import Quantifier

#: A sampled gap below this may be rounding.
NOISE = 1e-9
_LONGEST_NAME = 160
_OPAQUE = "your own function has no formula to prove it from, and sampling found no witness"


class _Curve:
    """A quantifier with its exact form, which is built only if it is needed."""

    def __init__(self, quantifier: Quantifier) -> None:
        self.quantifier, self.tree = quantifier, quantifier.membership

    @cached_property
    def pieces(self) -> Pieces:
        return pieces_of(self.tree, *exact_ends(self.quantifier._domain))

    def at(self, x: Fraction) -> Term:
        return self.piece_at(x).term

    def piece_at(self, x: Fraction) -> Piece:
        # The narrowest domain is the cheapest, when nothing else needs the pieces.
        near = vars(self).get("pieces") or pieces_of(self.tree, x, x + Fraction(1, 10**9))
        return near.at(x)

    def shown(self, x: Fraction) -> float:
        return self.quantifier(x) if self.tree._opaque else float(value_of(self.at(x)).low)


def _exceeds(first: _Curve, x: Fraction, second: _Curve, y: Fraction) -> bool:
    """Say whether the first at x is certainly above the second at y."""
    if first.tree._opaque or second.tree._opaque:
        return first.quantifier(x) - second.quantifier(y) > NOISE
    return value_of(minus(first.at(x), second.at(y))).low > 0


def _samples(*curves: _Curve) -> Iterator[FloatArray]:
    """Yield ever finer grids, so that a witness is a breakpoint or a short decimal if it can be."""
    trees, domain = [curve.tree for curve in curves], curves[0].quantifier._domain
    yield grid(trees, *domain, 1)
    fine = grid(trees, *domain, 512)
    for decimals in (1, 2, 4, 10):
        yield np.unique(fine.round(decimals))


def _steps(start: Fraction, room: Fraction | float) -> Iterator[Fraction]:
    """Yield points that close in on the start, from less than the signed room away."""
    for step in (Fraction(lead, 10**digits) for digits in range(1, 40) for lead in (5, 2, 1)):
        if step < max(room, -room):
            yield start + step if room > 0 else start - step


def quoted(quantifier: Quantifier) -> str:
    name = str(quantifier)
    return f"'{name}'" if len(name) <= _LONGEST_NAME else f"'{name[:_LONGEST_NAME]}…'"


def _refuted(claim: str, witness: list[Fraction], reason: str) -> Verdict:
    points = tuple(number if isinstance(number := plain(x), Fraction) else float(number) for x in witness)
    return Verdict(False, points, claim, reason)


def _two_values(a: float, b: float) -> tuple[str, str, str]:
    """Write two values with enough digits to tell them apart, or with a remark that floats cannot."""
    if a == b:
        return f"{a:.6g}", f"{b:.6g}", " (they differ by less than a float can show)"
    digits = next(digits for digits in range(6, 18) if f"{a:.{digits}g}" != f"{b:.{digits}g}")
    return f"{a:.{digits}g}", f"{b:.{digits}g}", ""


def _unsettled(claim: str, low: Fraction | float, high: Fraction | float) -> Verdict:
    where = f"at {float(low):g}" if low == high else f"between {float(low):g} and {float(high):g}"
    return Verdict(None, None, claim, f"neither a proof nor a witness was found {where}")


def _formula(curve: _Curve) -> Any:
    """Return the curve as one sympy expression, or None if part of it is the user's own function."""
    if any(isinstance(node, Custom) for node in curve.tree._nodes()):
        return None
    from fuzzyquant.symbolic import _calculus

    return curve.quantifier.to_sympy(_calculus.X)


def _by_calculus(claim: str, question: str, *groups: Sequence[_Curve]) -> Verdict:
    """Put a question to `_calculus` about each group of curves, once sampling has found no witness."""
    formulas = [[_formula(curve) for curve in group] for group in groups]
    if any(formula is None for group in formulas for formula in group):
        return Verdict(None, None, claim, _OPAQUE)
    from fuzzyquant.symbolic import _calculus

    if all(getattr(_calculus, question)(*group, *groups[0][0].quantifier._domain) for group in formulas):
        return Verdict(True, None, claim, "bounds on the formula and its derivatives show it on every piece")
    return Verdict(None, None, claim, "the formula's bounds did not settle it, and sampling found no witness")


def _is_exactly(curve: _Curve, x: Fraction) -> bool | None:
    """Say whether Q(x) is x, where floats cannot tell the two apart."""
    if (formula := _formula(curve)) is None:
        return None
    from fuzzyquant.symbolic import _calculus

    sign = _calculus.sign_at(formula - _calculus.X, x)
    return None if sign is None else sign == 0


def monotone(quantifier: Quantifier, way: int) -> Verdict:
    """Decide whether it never falls (way 1) or never rises (way −1)."""
    claim = f"{quoted(quantifier)} is {'non-decreasing' if way > 0 else 'non-increasing'}"
    curve = _Curve(quantifier)
    if -way not in curve.tree._directions(*quantifier._domain):
        return Verdict(True, None, claim, f"none of its parts can make it {'fall' if way > 0 else 'rise'}")
    rising = curve if way > 0 else _Curve(~quantifier)
    open_part = None
    for x, y, unsettled in _possible_falls(rising):
        if unsettled:
            open_part = open_part or (x, y)
        elif _exceeds(rising, Fraction(x), rising, Fraction(y)):
            witness = [Fraction(x), Fraction(y)]
            first, second, remark = _two_values(*map(curve.shown, witness))
            reason = f"Q({as_text(witness[0])}) = {first} but Q({as_text(witness[1])}) = {second}{remark}"
            return _refuted(claim, witness, reason)
    if curve.tree._opaque:
        return _by_calculus(claim, "rises", [rising])
    if open_part:
        return _unsettled(claim, *open_part)
    return Verdict(True, None, claim, "it holds on every piece and across every jump")


def _possible_falls(curve: _Curve) -> Iterator[tuple[Fraction | float, Fraction | float, bool]]:
    """Yield pairs of points to try as witnesses, and (marked True) every stretch that is not proved."""
    for points in _samples(curve):
        values = curve.quantifier(points)
        falls = np.maximum.accumulate(values) - values
        if falls[after := int(falls.argmax())] > NOISE:
            before = after - int(values[after::-1].argmax())
            yield Fraction(str(points[before])), Fraction(str(points[after])), False
    if curve.tree._opaque:
        return
    pieces = curve.pieces
    for low, high, (term, _) in pieces.cells():
        if low in pieces.jumps and not _ordered(curve.at(start := Fraction(low)), term, start):
            yield from ((start, x, False) for x in _steps(start, high - low))
            yield low, low, True
        if high in pieces.jumps and not _ordered(term, curve.at(end := Fraction(high)), end):
            yield from ((x, end, False) for x in _steps(end, low - high))
            yield high, high, True
        if -1 in curve.tree._directions(low, high):
            outcome = decide(Rising(term), Box(low, high))
            if isinstance(outcome, Fraction):
                yield from ((outcome, x, False) for x in _steps(outcome, high - outcome))
            if outcome is not True:
                yield low, high, True


def _ordered(lower: Term, upper: Term, x: Fraction) -> bool:
    """Say True only if the limit of one term at x is certainly at most that of the other."""
    continuous = is_continuous(lower) and is_continuous(upper)
    return continuous and compare_constants(at(lower, x), at(upper, x)) is True


def regular(quantifier: Quantifier) -> Verdict:
    claim = f"{quoted(quantifier)} is regular"
    if quantifier.absolute:
        return Verdict(False, None, claim, "it takes counts, not proportions")
    curve, open_end = _Curve(quantifier), None
    for end in (ZERO, ONE):
        x = end.offset
        if curve.tree._opaque:
            holds: bool | None = abs(quantifier(x) - x) <= NOISE and _is_exactly(curve, x)
        elif (piece := curve.piece_at(x)).proper:
            holds = piece.term == end
        else:
            holds = compare_constants(curve.at(x), end) if x == 0 else compare_constants(end, curve.at(x))
        if holds is False:
            found, _, remark = _two_values(curve.shown(x), float(x))
            return _refuted(claim, [x], f"Q({x}) = {found}, not {x}{remark}")
        if holds is None:
            open_end = _unsettled(claim, x, x)
    verdict = replace(monotone(quantifier, 1), claim=claim)
    if not verdict.holds:
        return verdict
    return open_end or replace(verdict, reason="Q(0) = 0, Q(1) = 1, and it never falls")


def implies(first: Quantifier, second: Quantifier) -> Verdict:
    lower, upper = _Curve(first), _Curve(second)
    return _nowhere_above([(lower, upper)], f"{quoted(first)} implies {quoted(second)}")


def equals(first: Quantifier, second: Quantifier) -> Verdict:
    one, other = _Curve(first), _Curve(second)
    return _nowhere_above([(one, other), (other, one)], f"{quoted(first)} equals {quoted(second)}")


def _nowhere_above(pairs: list[tuple[_Curve, _Curve]], claim: str) -> Verdict:
    curves = pairs[0]
    opaque = any(curve.tree._opaque for curve in curves)
    own = any(isinstance(node, Custom) for curve in curves for node in curve.tree._nodes())
    pairs = [(lower, upper) for lower, upper in pairs if own or not is_below_by_law(lower.tree, upper.tree)]
    if not pairs:
        return Verdict(True, None, claim, "it follows from the laws of the hedges and connectives")
    open_part = None
    for search in [_sampled_excesses] if opaque else [_sampled_excesses, _exact_excesses]:
        for lower, upper in pairs:
            for x, end in search(lower, upper):
                if end is not None:
                    open_part = open_part or (x, end)
                elif _exceeds(lower, x := Fraction(x), upper, x):
                    one, other, remark = _two_values(*(curve.shown(x) for curve in curves))
                    return _refuted(claim, [x], f"at {as_text(x)} they are {one} and {other}{remark}")
    if opaque:
        return _by_calculus(claim, "is_below", *pairs)
    if open_part:
        return _unsettled(claim, *open_part)
    return Verdict(True, None, claim, "it holds on every piece and at every jump")


def _sampled_excesses(
    lower: _Curve, upper: _Curve
) -> Iterator[tuple[Fraction | float, Fraction | float | None]]:
    for points in _samples(lower, upper):
        excess = lower.quantifier(points) - upper.quantifier(points)
        if excess.max() > NOISE:
            yield Fraction(str(points[excess.argmax()])), None


def _exact_excesses(
    lower: _Curve, upper: _Curve
) -> Iterator[tuple[Fraction | float, Fraction | float | None]]:
    """Yield points to try as witnesses, and (with its end) every stretch that is not proved."""
    below, above = lower.pieces, upper.pieces
    edges = sorted({*below.edges, *above.edges})
    for x in (edge for edge in edges if isinstance(edge, Fraction)):
        inside = (pieces.after(x).term for pieces in (below, above) if x not in pieces.corners)
        # Where both are continuous, the claim at an edge follows from the claim beside it.
        jumps = x in below.jumps or x in above.jumps or not all(map(is_continuous, inside))
        if jumps and not compare_constants(lower.at(x), upper.at(x)):
            yield x, None
            yield x, x
    for low, high in pairwise(edges):
        outcome = decide(Below(below.after(low).term, above.after(low).term), Box(low, high))
        if isinstance(outcome, Fraction):
            yield outcome, None
        if outcome is not True:
            yield low, high

"""The formula of a tree that has symbols or a sympy formula in it, put together node by node."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple

import sympy

from fuzzyquant.membership import Membership
from fuzzyquant.membership._family import Family
from fuzzyquant.membership._linear import Linear, Step, Trapezoid
from fuzzyquant.membership._tree import Intensified, Join, Mixture, Not, Power, Rescaled
from fuzzyquant.norms import Connective
from fuzzyquant.symbolic._export import to_piecewise
from fuzzyquant.symbolic._formula import Formula


class Segment(NamedTuple):
    """A line from one degree to another. An end that is None is infinite, and the line is then level."""

    low: Any
    high: Any
    first: Any
    last: Any
    holds_low: bool
    holds_high: bool

    def formula(self, x: Any) -> Any:
        first, last = sympy.sympify(self.first), sympy.sympify(self.last)
        if first == last:
            return first
        if last == 0:
            return first * (self.high - x) / sympy.sympify(self.high - self.low)
        return first + (last - first) * (x - self.low) / sympy.sympify(self.high - self.low)


def segments(node: Linear | Family) -> Iterator[Segment]:
    """Yield, from left to right, segments that cover every x once."""
    shape = node.shape if isinstance(node, Family) else node
    if isinstance(shape, Trapezoid):  # these ends also hold where a side turns out to be vertical
        a, b, c, d = shape.a, shape.b, shape.c, shape.d
        yield Segment(None, a, 0, 0, False, False)
        yield from [Segment(a, b, 0, 1, True, False)] * (a != b)
        yield Segment(b, c, 1, 1, True, True)
        yield from [Segment(c, d, 1, 0, False, True)] * (c != d)
        yield Segment(d, None, 0, 0, False, False)
        return
    knots: Sequence[tuple[Any, Any, Any, Any]]
    if isinstance(node, Linear) or isinstance(shape, Step):
        knots = shape._knots
    else:
        groups = ((x, [y for _, y in group]) for x, group in groupby(shape._points, key=lambda p: p[0]))
        knots = [(x, ys[0], sympy.Max(*ys), ys[-1]) for x, ys in groups]
    low, first, holds_low = None, knots[0][1], False
    for x, before, value, after in knots:
        yield Segment(low, x, first, before, holds_low, value == before)
        if value not in (before, after):
            yield Segment(x, x, value, value, True, True)
        low, first, holds_low = x, after, value == after and value != before
    yield Segment(low, None, first, first, holds_low, False)


def to_sympy(tree: Membership, domain: tuple[float, float], symbol: sympy.Symbol | None) -> sympy.Expr:
    x = sympy.Symbol("x") if symbol is None else symbol
    if not isinstance(x, sympy.Symbol):
        raise TypeError(f"symbol must be a sympy Symbol, not {symbol!r}.")
    if not isinstance(x, sympy.Dummy) and x.name in map(str, tree._symbols):
        raise ValueError(f"{x} is already a parameter of {tree!r:.80}. Name the variable with symbol=.")

    def visit(node: Membership) -> Any:
        if isinstance(node, Formula):
            return node.in_terms_of(x)
        if isinstance(node, Family):
            cases = [(each.formula(x), _up_to(each, x)) for each in segments(node)]
            return sympy.Piecewise(*cases, evaluate=False)
        if not node._symbols and not any(isinstance(inner, Formula) for inner in node._nodes()):
            return to_piecewise(node, domain, x)
        operands = [visit(operand) for operand in node._operands]
        if isinstance(node, Rescaled):
            low, high = (operands[0].xreplace({x: sympy.Rational(at)}) for at in (node.zero_at, node.one_at))
            share = (operands[0] - low) / (high - low)
            return sympy.Min(1, sympy.Max(0, share, evaluate=False), evaluate=False)
        if isinstance(node, Not | Power | Intensified):
            return _in_each_case(operands[0], lambda case: combined(node, [case]))
        return combined(node, operands)

    return visit(tree)


def _up_to(segment: Segment, x: Any) -> Any:
    if segment.high is None:
        return sympy.true
    return (sympy.Le if segment.holds_high else sympy.Lt)(x, segment.high, evaluate=False)


def _in_each_case(formula: Any, change: Callable[[Any], Any]) -> Any:
    if not isinstance(formula, sympy.Piecewise):
        return change(formula)
    return sympy.Piecewise(*((change(case), condition) for case, condition in formula.args), evaluate=False)


def _reached(gap: Any, *, at_zero: int) -> Any:
    # A Piecewise will not do, as sympy cannot put one Piecewise in the condition of another.
    return sympy.Heaviside(gap, at_zero, evaluate=False)


def combined(node: Membership, operands: Sequence[Any]) -> Any:
    """Return the formula of a hedge, a connective or a mixture, given those of its operands."""
    u = operands[0]
    match node:
        case Not():
            return 1 - u
        case Power(_, exponent):
            return u if u in (0, 1) else u ** sympy.sympify(exponent)
        case Intensified():
            half = sympy.S.Half
            low, high = (sympy.Min(side, half, evaluate=u.is_number) for side in (u, 1 - u))
            return half + 2 * low**2 - 2 * high**2
        case Mixture(_, weights):
            shares = [sympy.sympify(weight) / sum(weights) for weight in weights]
            return sympy.Add(*(share * operand for share, operand in zip(shares, operands, strict=True)))
        case Join(_, _, connective) if connective.name == "minimum":
            return (sympy.Max if connective.disjunctive else sympy.Min)(*operands, evaluate=False)
        case Join(_, _, connective) if connective.disjunctive:
            return 1 - conjoined(connective, 1 - u, 1 - operands[1])
        case Join(_, _, connective):
            return conjoined(connective, u, operands[1])
    raise AssertionError(f"no formula for {node!r}")


def conjoined(connective: Connective, a: Any, b: Any) -> Any:
    p = sympy.Rational(Fraction(1) if connective.parameter is None else connective.parameter)
    least = sympy.Min(a, b, evaluate=False)
    match connective.name:
        case "minimum":
            return least
        case "product":
            return a * b
        case "geometric":
            return sympy.sqrt(a * b)
        case "harmonic":
            return 2 * a * b / (a + b + _reached(-a - b, at_zero=1))  # 0/0 is 0
        case "hamacher":
            return a * b / (p + (1 - p) * (a + b - a * b) + _reached(-a - b, at_zero=1))
        case "drastic":
            return least * _reached(sympy.Max(a, b, evaluate=False) - 1, at_zero=1)
        case "nilpotent":
            return least * _reached(a + b - 1, at_zero=0)
    # Łukasiewicz's norm is Yager's with p = 1.
    return sympy.Max(0, 1 - ((1 - a) ** p + (1 - b) ** p) ** (1 / p), evaluate=False)

"""Verdicts, weights and orness for quantifiers with symbols: one answer for a whole family.

A claim fails where some x breaks it. Eliminating x leaves the values of the symbols at which it fails, and
the conditions are their complement. If a cell cannot be judged, the verdict is unknown unless the
conditions already rule that cell out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from numpy.typing import NDArray

from fuzzyquant.membership import Membership
from fuzzyquant.membership._custom import Custom
from fuzzyquant.membership._family import Family
from fuzzyquant.membership._tree import Intensified, Not, Power
from fuzzyquant.symbolic._cells import Cells, Level
from fuzzyquant.symbolic._claims import quoted
from fuzzyquant.symbolic._compose import segments
from fuzzyquant.symbolic._laws import is_below_by_law
from fuzzyquant.symbolic._regions import EVERYWHERE, MAX_TESTS, Atom, Region, Space, TooHard
from fuzzyquant.symbolic._verdict import Verdict

if TYPE_CHECKING:
    from fuzzyquant.quantifiers import Quantifier

#: Regions in which a claim fails, each with whether that is certain.
Failures = Iterable[tuple[Region, bool]]


class _Question:
    def __init__(self, *quantifiers: Quantifier) -> None:
        nodes = [node for quantifier in quantifiers for node in quantifier.membership._nodes()]
        self.has_own_function = any(isinstance(node, Custom) for node in nodes)
        self.space = space = Space(
            [value for node in nodes for value in _parameters(node)],
            [fact for node in nodes for fact in node._assumptions()],
        )
        if not space.is_open(EVERYWHERE):
            raise ValueError(
                f"No values put the points of every shape in {' and '.join(map(quoted, quantifiers))} "
                "in rising order. For a falling ramp, write ~ramp(a, b)."
            )
        self.at_x, self.at_y = (Cells(space, quantifiers[0]._domain, each) for each in (space.x, space.y))

    def _above(self, regions: Iterable[Region], f: Level, g: Level) -> Iterator[tuple[Region, bool]]:
        if f != self.at_x.zero and g != self.at_x.one:
            found = (each for region in regions for each in self.at_x.compared(region, f, g))
            yield from ((part, sign is not None) for part, sign in found if sign in (1, None))

    def excesses(self, lower: Membership, upper: Membership) -> Failures:
        if not is_below_by_law(lower, upper):
            for region, pair in self.at_x.overlaid(*map(self.at_x.of, _peeled(lower, upper))):
                yield from self._above([region], *pair)

    def falls(self, tree: Membership) -> Failures:
        if -1 in tree._directions(*self.at_x.domain):
            space, (tree, _) = self.space, _peeled(tree, tree)
            for region, pair in self.at_x.overlaid(self.at_x.of(tree), self.at_y.of(tree)):
                yield from self._above(space.where([region], space.y - space.x, 1), *pair)

    def irregularities(self, tree: Membership) -> Failures:
        space, cells = self.space, self.at_x
        for region, level in cells.of(_peeled(tree, tree)[0]):
            yield from self._above(space.where([region], space.x, 0), level, cells.zero)
            yield from self._above(space.where([region], space.x - 1, 0), cells.one, level)
        yield from self.falls(tree)

    def settled(self, failures: Failures) -> tuple[list[Region], bool]:
        """Return the values of the symbols at which the claim surely fails, and whether those are all."""
        space, listed = self.space, list(failures)

        def without_variables(certain: bool) -> list[Region]:
            regions = [region for region, sure in listed if sure == certain]
            return space.eliminated(space.eliminated(regions, space.y), space.x)

        failing = space.tidied(without_variables(True))
        return failing, EVERYWHERE in failing or all(
            space.covers(failing, r) for r in without_variables(False)
        )


def _parameters(node: Membership) -> Iterator[Any]:
    yield from node._parameters
    if isinstance(node, Family):  # the degree at a jump may be a maximum of two of them
        yield from (segment.first for segment in segments(node))


def _peeled(a: Membership, b: Membership) -> tuple[Membership, Membership]:
    """Take off a hedge that both have. It keeps the order of degrees, and leaves 0 and 1 as they are."""
    match a, b:
        case Power(u, p), Power(v, q) if p == q:
            return _peeled(u, v)
        case Intensified(u), Intensified(v):
            return _peeled(u, v)
        case Not(u), Not(v):
            u, v = _peeled(u, v)
            return Not(u), Not(v)
    return a, b


def _verdict(claim: str, quantifiers: Sequence[Quantifier], find: Callable[[_Question], Failures]) -> Verdict:
    question = _Question(*quantifiers)
    if question.has_own_function:
        return Verdict(None, None, claim, "your own function has no formula to prove it from")
    try:
        failing, complete = question.settled(find(question))
    except TooHard:
        return Verdict(None, None, claim, f"it takes more than {MAX_TESTS:,} cases. Give some symbols values")
    if not complete:
        return Verdict(
            None, None, claim, "it turns on curves that can be compared only once they have numbers"
        )
    conditions = tuple(each for each in question.space.outside(failing) if each is not sympy.true)
    if EVERYWHERE in failing or sympy.false in conditions:
        return Verdict(False, None, claim, "it fails whatever values the symbols take", (sympy.false,))
    if not conditions:
        return Verdict(True, None, claim, "it holds whatever values the symbols take")
    return Verdict(None, None, claim, f"exactly when {' and '.join(map(_spoken, conditions))}", conditions)


def _spoken(condition: Any) -> str:
    if isinstance(condition, sympy.Or):
        return f"({' or '.join(map(_spoken, sympy.ordered(condition.args)))})"
    return f"{condition.lhs} {'=' if condition.is_Equality else condition.rel_op} {condition.rhs}"


def monotone(quantifier: Quantifier, way: int) -> Verdict:
    claim = f"{quoted(quantifier)} is {'non-decreasing' if way > 0 else 'non-increasing'}"
    tree = quantifier.membership if way > 0 else Not(quantifier.membership)
    return _verdict(claim, [quantifier], lambda question: question.falls(tree))


def regular(quantifier: Quantifier) -> Verdict:
    claim = f"{quoted(quantifier)} is regular"
    if quantifier.absolute:
        return Verdict(False, None, claim, "it takes counts, not proportions")
    return _verdict(claim, [quantifier], lambda question: question.irregularities(quantifier.membership))


def implies(first: Quantifier, second: Quantifier) -> Verdict:
    claim, a, b = f"{quoted(first)} implies {quoted(second)}", first.membership, second.membership
    return _verdict(claim, [first, second], lambda question: question.excesses(a, b))


def equals(first: Quantifier, second: Quantifier) -> Verdict:
    claim, a, b = f"{quoted(first)} equals {quoted(second)}", first.membership, second.membership
    return _verdict(claim, [first, second], lambda q: [*q.excesses(a, b), *q.excesses(b, a)])


def _require_possible(verdict: Verdict) -> None:
    if verdict.holds is False:
        raise ValueError(f"Weights and orness need a quantifier that rises from 0 to 1. {verdict}")


def _levels(quantifier: Quantifier, n: int) -> list[Any]:
    """Return Q at 0, 1, …, n elements of n, whose ends are taken to be 0 and 1."""
    _require_possible(monotone(quantifier, 1) if quantifier.absolute else regular(quantifier))
    formula = quantifier.to_sympy(x := sympy.Dummy("x"))
    inner = (formula.xreplace({x: sympy.Rational(i, 1 if quantifier.absolute else n)}) for i in range(1, n))
    return [sympy.S.Zero, *inner, sympy.S.One]


def owa_weights(quantifier: Quantifier, n: int) -> NDArray[Any]:
    return np.array([after - before for before, after in pairwise(_levels(quantifier, n))], dtype=object)


def orness(quantifier: Quantifier, n: int | None) -> Any:
    if n is not None:
        return sympy.Add(*_levels(quantifier, n)[1:-1]) / (n - 1)
    _require_possible(regular(quantifier))
    question = _Question(quantifier)
    space = question.space
    try:
        # Taking it to be regular settles the order of most points, and so spares cases.
        failing = question.settled(question.irregularities(quantifier.membership))[0]
        space.assume(each.negated() for region in failing if len(region) == 1 for each in region)
        cells = question.at_x.of(quantifier.membership)
        area = sympy.Add(*(part for region, level in cells for part in _areas(space, region, level)))
    except TooHard:
        return sympy.Integral(quantifier.to_sympy(space.variable), (space.variable, 0, 1))
    if area.has(sympy.Piecewise, sympy.Integral):
        return area
    return min(sympy.expand(area, power_exp=False), sympy.factor(area), area, key=sympy.count_ops)


def _areas(space: Space, region: Region, level: Level) -> Iterator[Any]:
    """Yield the area under a cell, for each case of the symbols."""
    if level.formula == 0:
        return
    for free, bounds in space.bounds(region, space.x):
        ways = {Atom(each.terms, True): way for way, each in bounds}  # an end point has no area
        if not space.is_open(free.union(ways)):
            continue
        for each in sorted(ways, key=lambda found: found.weight, reverse=True):
            rivals = [other for other, way in ways.items() if way == ways[each] and other != each]
            if rivals and not space.is_open(free.union(rivals, [Atom(each.negated().terms, True)])):
                del ways[each]
        lines = [(way, *space.linear_in(each, space.x)) for each, way in ways.items()]
        ends = {
            w: [sympy.cancel(-r.as_expr() / a.as_expr()) for way, a, r in lines if way == w] for w in (1, -1)
        }
        low, high = sympy.Max(*ends[1], evaluate=False), sympy.Min(*ends[-1], evaluate=False)
        guards = [space.relation(each) for each in sorted(space.bare(free))]
        gaps = [s * a - r * b for up, a, r in lines if up > 0 for down, b, s in lines if down < 0]
        if any(space.where([free], gap, -1) for gap in gaps):
            guards.append(sympy.Lt(low, high, evaluate=False))
        area = _integral(level, space.variable, low, high)
        yield sympy.Piecewise((area, sympy.And(*guards)), (0, True), evaluate=False) if guards else area


def _integral(level: Level, x: Any, low: Any, high: Any) -> Any:
    if level.formula.is_polynomial(x):
        primitive = sympy.Poly(level.formula, x).integrate().as_expr()
        area = primitive.xreplace({x: high}) - primitive.xreplace({x: low})
        return area if area.has(sympy.Min, sympy.Max) else sympy.cancel(area)
    if level.base is None:
        return sympy.Integral(level.formula, (x, low, high))
    base, power = level.base.above.as_expr() / level.base.below.as_expr(), level.exponent.as_expr()
    first, last = (sympy.cancel(base.xreplace({x: end})) for end in (low, high))
    rise = sympy.Add(*(way * end ** (power + 1) for way, end in ((-1, first), (1, last)) if end != 0))
    slope, flat = level.base.above.as_expr().diff(x), (high - low) * first**power
    area = flat if slope == 0 else rise / (power + 1) * level.base.below.as_expr() / slope
    if slope.free_symbols:
        area = sympy.Piecewise((flat, sympy.Eq(slope, 0)), (area, True))
    return high - low - area if level.negated else area

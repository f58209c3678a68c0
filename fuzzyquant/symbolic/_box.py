"""What can be said for certain of a formula over one interval of x."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from fuzzyquant.symbolic import _terms
from fuzzyquant.symbolic._intervals import ONE, ZERO, Bound, Interval, point
from fuzzyquant.symbolic._terms import Exp, Extreme, Full, Line, Product, Sum, Term


class Expansion(NamedTuple):
    """``value + scale·h^order`` at every distance h > 0 from one end of a box.

    Two curves that meet at that end have overlapping ranges however small the box. Their leading
    terms still tell which is higher, even where a root makes a slope infinite.
    """

    value: Interval
    order: Fraction
    scale: Interval


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """Return the fraction of [low, high] with the smallest denominator."""
    if math.ceil(low) <= high:
        return Fraction(min(max(0, math.ceil(low)), math.floor(high)))
    whole = math.floor(low)
    return whole + 1 / simplest(1 / (high - whole), 1 / (low - whole))


class Box:
    """An interval of x, which remembers what it has worked out."""

    def __init__(self, low: Bound, high: Bound) -> None:
        self.low, self.high = low, high
        self._ranges: dict[Term, Interval] = {}
        self._resolved: dict[Term, Term] = {}
        self._ends: list[_End] = []
        if isinstance(low, Fraction) and isinstance(high, Fraction) and low < high:
            self._ends = [_End(self, low, high - low), _End(self, high, low - high)]

    def middle(self) -> Fraction:
        """Return a simple fraction well inside, since that is where curves tend to touch."""
        low, high = self.low, self.high
        if isinstance(low, Fraction) and isinstance(high, Fraction):
            return simplest(low + (high - low) / 3, high - (high - low) / 3)
        if isinstance(low, Fraction):
            return max(2 * low, low + 1, Fraction(0))
        return min(2 * high, high - 1, Fraction(0)) if isinstance(high, Fraction) else Fraction(0)

    def halves(self) -> tuple[Box, Box]:
        middle = self.middle()
        return Box(self.low, middle), Box(middle, self.high)

    def range(self, term: Term) -> Interval:
        """Return an interval that holds all the term's values."""
        if (found := self._ranges.get(term)) is None:
            found = self._ranges[term] = self._range(term)
        return found

    def _range(self, term: Term) -> Interval:
        match term:
            case Line(offset, slope):
                return point(offset) + Interval(self.low, self.high).scaled(slope)
            case Sum(line, parts):
                return sum((self.range(part).scaled(weight) for part, weight in parts), self.range(line))
            case Product(factors):
                return reduce(Interval.__mul__, (self.range(base) ** power for base, power in factors))
            case Exp(argument):
                return self.range(argument).exp()
            case Extreme(options, sign):
                return _extreme([self.range(option) for option in options], sign)
            case Full(argument):
                inner = self.range(argument)
                return Interval(Fraction(inner.low >= 1), Fraction(inner.high >= 1))

    def is_defined(self, term: Term) -> bool:
        """Say True only if the term nowhere divides by zero."""
        products = (node for node in _terms.walk(term) if isinstance(node, Product))
        return all(self.range(base).low > 0 for p in products for base, power in p.factors if power < 0)

    def is_nonnegative(self, term: Term) -> bool:
        """Say True only if the term is certainly at least 0 throughout."""
        bounds = self.range(term)
        if bounds.low >= 0 or bounds.high < 0 or isinstance(term, Line):
            return bounds.low >= 0
        return any(end.is_nonnegative(term) for end in self._ends)

    def resolved(self, term: Term) -> Term:
        """Return the term without the options of minima and maxima that are never needed here."""
        if (found := self._resolved.get(term)) is None:
            found = self._resolved[term] = self._resolve(term)
        return found

    def _resolve(self, term: Term) -> Term:
        term = _terms.rebuilt(term, self.resolved)
        if isinstance(term, Full) and (bounds := self.range(term)).low == bounds.high:
            return Line(Fraction(bounds.low))
        if not isinstance(term, Extreme):
            return term
        kept = list(term.options)
        for option in term.options:
            if any(self._beats(rival, option, term.sign) for rival in kept if rival is not option):
                kept.remove(option)
        return term if len(kept) == len(term.options) else _terms.extreme(kept, term.sign)

    def _beats(self, a: Term, b: Term, sign: int) -> bool:
        above, below = (a, b) if sign > 0 else (b, a)
        if self.range(above).low >= self.range(below).high:
            return True
        # Expansions are dear, and cannot succeed unless the order is right at both ends.
        return all(end.allows(below, above) for end in self._ends) and self.is_nonnegative(
            _terms.minus(above, below)
        )


def value_of(term: Term, x: Fraction = Fraction(0)) -> Interval:
    """Return a narrow interval around the term's value at a point."""
    return Box(x, x).range(_terms.at(term, x))


def _extreme(intervals: list[Interval], sign: int) -> Interval:
    pick = max if sign > 0 else min
    return Interval(pick(each.low for each in intervals), pick(each.high for each in intervals))


class _End:
    """Expansions about one end of a box."""

    def __init__(self, box: Box, x: Fraction, reach: Fraction) -> None:
        self.box, self.x, self.reach, self.here = box, x, reach, Box(x, x)
        self._expansions: dict[Term, Expansion] = {}

    def allows(self, below: Term, above: Term) -> bool:
        """Say False if the order of the two is wrong at this end."""
        return self.here.range(below).low <= self.here.range(above).high

    def is_nonnegative(self, term: Term) -> bool:
        expansion = self._expand(term)
        if expansion.order <= 0:
            return self._folded(expansion).low >= 0
        if expansion.value.low < 0 < expansion.value.high and self._vanishes(term):
            return expansion.scale.low >= 0
        return self._span(expansion).low >= 0

    def _vanishes(self, term: Term) -> bool:
        """Say True only if the term is exactly 0 at this end, as when irrational values cancel."""
        return self.here.is_defined(term) and _terms.at(term, self.x) == _terms.ZERO

    def _distance(self, order: Fraction) -> Interval:
        return Interval(ZERO.low, abs(self.reach)) ** order

    def _span(self, expansion: Expansion) -> Interval:
        return expansion.value + expansion.scale * self._distance(expansion.order)

    def _folded(self, expansion: Expansion) -> Interval:
        """Return the scale that stands for the whole expansion, with a value of 0."""
        return expansion.scale + expansion.value * self._distance(-expansion.order)

    def _collected(self, value: Interval, changes: Iterable[tuple[Fraction, Interval]]) -> Expansion:
        kept = [(order, scale) for order, scale in changes if scale != ZERO]
        least = min((order for order, _ in kept), default=Fraction(1))
        scales = (scale if order == least else scale * self._distance(order - least) for order, scale in kept)
        return Expansion(value, least, sum(scales, ZERO))

    def _expand(self, term: Term) -> Expansion:
        if (found := self._expansions.get(term)) is None:
            found = self._leading(term) or Expansion(ZERO, Fraction(0), self.box.range(term))
            self._expansions[term] = found
        return found

    def _leading(self, term: Term) -> Expansion | None:
        match term:
            case Line(offset, slope):
                outwards = slope if self.reach > 0 else -slope
                return Expansion(point(offset + slope * self.x), Fraction(1), point(outwards))
            case Sum(line, parts):
                each = [(self._expand(part), weight) for part, weight in [(line, Fraction(1)), *parts]]
                value = sum((e.value.scaled(weight) for e, weight in each), ZERO)
                return self._collected(value, ((e.order, e.scale.scaled(weight)) for e, weight in each))
            case Product(factors):
                return reduce(self._times, (self._raised(base, power) for base, power in factors))
            case Exp(argument) if (inner := self._expand(argument)).order > 0:
                return Expansion(inner.value.exp(), inner.order, inner.scale * self._span(inner).exp())
            case Extreme(options, sign):
                rivals = [self._expand(option) for option in options]
                value = rivals[0].value
                least = min((e.order for e in rivals if e.scale != ZERO), default=Fraction(1))
                first, *others = options
                if all(e.value == value for e in rivals) and (
                    value.low == value.high
                    or (least > 0 and all(self._vanishes(_terms.minus(first, other)) for other in others))
                ):
                    scales = [e.scale * self._distance(e.order - least) for e in rivals]
                    return Expansion(value, least, _extreme(scales, sign))
        return None

    def _times(self, a: Expansion, b: Expansion) -> Expansion:
        changes = [(a.order, a.scale * b.value), (b.order, b.scale * a.value)]
        return self._collected(a.value * b.value, [*changes, (a.order + b.order, a.scale * b.scale)])

    def _raised(self, base: Term, power: Fraction) -> Expansion:
        inner = self._expand(base)
        if inner.value == ZERO or inner.order <= 0:
            return Expansion(ZERO, inner.order * power, self._folded(inner) ** power)
        if inner.value.low > 0 and (span := self._span(inner)).low >= 0:  # the mean value theorem
            slope = ONE if power == 1 else (span ** (power - 1)).scaled(power)
            return Expansion(inner.value**power, inner.order, inner.scale * slope)
        return Expansion(ZERO, Fraction(0), self.box.range(base) ** power)

"""A tree with symbols as a list of cells: regions of x and the symbols, each with one formula."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import sympy

from fuzzyquant.membership import Membership
from fuzzyquant.membership._family import Family
from fuzzyquant.membership._linear import Linear
from fuzzyquant.membership._smooth import Sigmoid
from fuzzyquant.membership._tree import Intensified, Join, Mixture, Not, Power
from fuzzyquant.norms import MEANS, Connective
from fuzzyquant.symbolic._compose import combined, conjoined, segments, to_sympy
from fuzzyquant.symbolic._regions import EVERYWHERE, Region, Space


class Ratio(NamedTuple):
    """A polynomial that is linear in x, over one without x that is above 0."""

    above: Any
    below: Any

    def complement(self) -> Ratio:
        return Ratio(self.below - self.above, self.below)

    def minus(self, other: Ratio) -> Any:
        """Return a polynomial with the sign of the difference."""
        return self.above * other.below - other.above * self.below


class Level(NamedTuple):
    """A degree: `base` itself, `base` to an `exponent`, 1 less that power, or a formula with no base."""

    formula: Any
    base: Ratio | None = None
    exponent: Any = None
    negated: bool = False
    #: Whether it is known to lie strictly between 0 and 1, as a power always is here.
    inside: bool = False

    @property
    def line(self) -> Ratio | None:
        return self.base if self.exponent is None else None

    def complement(self) -> Level:
        if line := self.line:
            return self._replace(formula=1 - self.formula, base=line.complement())
        return self._replace(formula=1 - self.formula, negated=not self.negated)


Cell = tuple[Region, Level]


class Cells:
    """Divides the domain of trees, by the values of x or of y, into cells that do not overlap."""

    def __init__(self, space: Space, domain: tuple[float, float], variable: Any) -> None:
        self.space, self.domain, self.variable = space, domain, variable
        ends = space.where([EVERYWHERE], variable, 1, 0)
        self.whole = space.where(ends, 1 - variable, 1, 0) if domain[1] == 1 else ends
        self.zero, self.one = self.constant(0), self.constant(1)

    def constant(self, value: Any) -> Level:
        return Level(sympy.sympify(value), Ratio(self.space.of(value), self.space.ring.one))

    def of(self, node: Membership) -> list[Cell]:
        if isinstance(node, Linear | Family):
            return list(self._linear(node))
        if not isinstance(node, Not | Power | Intensified | Join | Mixture):
            formula = to_sympy(node, self.domain, self.space.variable)
            return [(region, Level(formula, inside=isinstance(node, Sigmoid))) for region in self.whole]
        together = self.overlaid(*map(self.of, node._operands))
        return [cell for region, levels in together for cell in self._combined(node, region, levels)]

    def overlaid(self, *lists: list[Cell]) -> list[tuple[Region, tuple[Level, ...]]]:
        found: list[tuple[Region, tuple[Level, ...]]] = [(EVERYWHERE, ())]
        for cells in lists:
            pairs = product(found, cells)
            found = [
                (a | b, (*levels, level)) for (a, levels), (b, level) in pairs if self.space.is_open(a | b)
            ]
        return found

    def _linear(self, node: Linear | Family) -> Iterator[Cell]:
        space, x = self.space, self.variable
        for segment in segments(node):
            regions, level = self.whole, self.constant(segment.first)
            for end, way, holds in (
                (segment.low, 1, segment.holds_low),
                (segment.high, -1, segment.holds_high),
            ):
                if end is not None:
                    regions = space.where(regions, x - space.of(end), way, *[0] * holds)
            if segment.first != segment.last:
                low, high, first, last = map(space.of, segment[:4])
                line = Ratio(first * (high - x) + last * (x - low), high - low)
                level = Level(segment.formula(space.variable), line)
            yield from ((region, level) for region in regions)

    def _by_ends(self, region: Region, level: Level) -> list[Cell]:
        """Part a line where it is 0, where it is 1, and where it lies between."""
        if not (line := level.line) or level.inside:
            return [(region, level)]
        where, short = self.space.where, line.complement().above
        parts = [
            (where([region], line.above, 0), self.zero),
            (where([region], short, 0), self.one),
            (where(where([region], line.above, 1), short, 1), level._replace(inside=True)),
        ]
        return [(part, each) for regions, each in parts for part in regions]

    def compared(self, region: Region, f: Level, g: Level) -> Iterator[tuple[Region, int | None]]:
        """Part a region by the sign of f − g, which is None where it cannot be told."""
        where = self.space.where
        if f.line and g.line:
            yield from ((part, s) for s in (1, 0, -1) for part in where([region], f.line.minus(g.line), s))
            return
        for part, (a, b) in self.overlaid(self._by_ends(region, f), self._by_ends(region, g)):
            if a.inside and b.inside:
                yield from self._powers_compared(part, a, b)
            elif a.inside and b in (self.zero, self.one):
                yield part, 1 if b == self.zero else -1
            elif b.inside and a in (self.zero, self.one):
                yield part, -1 if a == self.zero else 1
            else:
                yield part, None

    def _powers_compared(self, region: Region, f: Level, g: Level) -> Iterator[tuple[Region, int | None]]:
        """Between 0 and 1, u^p grows with u and shrinks with p. If both grow, the order is left open."""
        way = -1 if f.negated or g.negated else 1
        if way < 0:
            f, g = f.complement(), g.complement()
        if f.base is None or g.base is None or f.negated or g.negated:
            yield region, None
            return
        where, one = self.space.where, self.space.ring.one
        gap = (one if g.exponent is None else g.exponent) - (one if f.exponent is None else f.exponent)
        for by_base, by_power in product((1, 0, -1), repeat=2):
            sign = None if by_base * by_power < 0 else way * (by_base or by_power)
            yield from (
                (p, sign) for p in where(where([region], gap, by_power), f.base.minus(g.base), by_base)
            )

    def _combined(self, node: Membership, region: Region, levels: Sequence[Level]) -> Iterator[Cell]:
        if isinstance(node, Not):
            yield region, levels[0].complement()
        elif isinstance(node, Mixture):
            yield from self._mixed(node, region, levels)
        elif isinstance(node, Join) and node.connective.disjunctive:
            cells = self._conjoined(node.connective, region, *(level.complement() for level in levels))
            yield from ((part, level.complement()) for part, level in cells)
        elif isinstance(node, Join):
            yield from self._conjoined(node.connective, region, *levels)
        else:
            for part, level in self._by_ends(region, levels[0]):
                yield from (
                    [(part, level)] if level in (self.zero, self.one) else self._hedged(node, part, level)
                )

    def _hedged(self, node: Membership, region: Region, level: Level) -> Iterator[Cell]:
        formula = combined(node, [level.formula])
        if isinstance(node, Power) and level.base and not level.negated:
            exponent = self.space.of(node.exponent) * (1 if level.exponent is None else level.exponent)
            yield region, Level(formula, level.base, exponent, inside=True)
        elif isinstance(node, Intensified) and (line := level.line):
            u, past_half = level.formula, 2 * line.above - line.below
            for signs, half in ((-1, 0), 2 * u**2), ((1,), 1 - 2 * (1 - u) ** 2):
                yield from (
                    (p, Level(half, inside=True)) for p in self.space.where([region], past_half, *signs)
                )
        else:
            yield region, Level(formula, inside=level.inside)

    def _mixed(self, node: Mixture, region: Region, levels: Sequence[Level]) -> Iterator[Cell]:
        formula = combined(node, [level.formula for level in levels])
        weights = [self.space.of(weight) for weight in node.weights]
        if len(lines := [level.line for level in levels if level.line]) < len(levels):
            yield region, Level(formula)
            return
        above, below = self.space.ring.zero, self.space.ring.one
        for weight, line in zip(weights, lines, strict=True):
            above, below = above * line.below + weight * line.above * below, below * line.below
        yield region, Level(formula, Ratio(above, below * sum(weights)))

    def _conjoined(self, norm: Connective, region: Region, f: Level, g: Level) -> Iterator[Cell]:
        where, name = self.space.where, norm.name
        if self.zero in (f, g) or (self.one in (f, g) and name not in MEANS):
            yield region, self.zero if self.zero in (f, g) else g if f == self.one else f
        elif name == "minimum":
            yield from self._lesser(norm, region, f, g)
        elif name in ("lukasiewicz", "nilpotent") and f.line and g.line:
            excess = Ratio(f.line.minus(g.line.complement()), f.line.below * g.line.below)
            yield from ((part, self.zero) for part in where([region], excess.above, -1, 0))
            for part in where([region], excess.above, 1):
                summed = [(part, Level(f.formula + g.formula - 1, excess))]
                yield from self._lesser(norm, part, f, g) if name == "nilpotent" else summed
        elif any(level.line and not level.inside and level != self.one for level in (f, g)):
            for part, pair in self.overlaid(self._by_ends(region, f), self._by_ends(region, g)):
                yield from self._conjoined(norm, part, *pair)
        elif f == g == self.one or (name == "drastic" and f.inside and g.inside):
            yield region, self.zero if name == "drastic" else self.one
        else:
            strict = name in ("product", "hamacher", *MEANS) and all(
                e.inside or e == self.one for e in (f, g)
            )
            yield region, Level(conjoined(norm, f.formula, g.formula), inside=strict)

    def _lesser(self, norm: Connective, region: Region, f: Level, g: Level) -> Iterator[Cell]:
        if f.line and g.line:
            yield from ((part, f) for part in self.space.where([region], f.line.minus(g.line), -1, 0))
            yield from ((part, g) for part in self.space.where([region], f.line.minus(g.line), 1))
            return
        unknown = Level(conjoined(norm, f.formula, g.formula), inside=f.inside and g.inside)
        for part, sign in self.compared(region, f, g):
            yield part, unknown if sign is None else g if sign > 0 else f

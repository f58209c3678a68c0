"""Sets of values for some symbols, each a conjunction of polynomial inequalities.

Eliminating a variable in which the polynomials are linear is exact. Telling that a region is empty is only
sound: it takes each product of symbols for an unknown of its own. A region wrongly kept costs a longer
answer, and never a wrong one.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import sympy

#: How many regions one question may test for emptiness, and how many inequalities one test may derive.
MAX_TESTS = 30_000
_MAX_ROWS = 200

Monomial: TypeAlias = tuple[int, ...]


class TooHard(Exception):
    """The question needs more work than the limit allows."""


class Atom(NamedTuple):
    """A polynomial, with whole coefficients that share no factor, is above 0, or else at least 0."""

    terms: tuple[tuple[Monomial, int], ...]
    strict: bool

    def negated(self) -> Atom:
        return Atom(tuple((monomial, -c) for monomial, c in self.terms), not self.strict)

    @property
    def weight(self) -> tuple[Any, ...]:
        """Orders atoms from the plainest, and the same way in every run."""
        degrees = [sum(monomial) for monomial, _ in self.terms]
        return max(degrees), sum(map(bool, degrees)), self


Region: TypeAlias = frozenset[Atom]
EVERYWHERE: Region = frozenset()


def _reduced(terms: dict[Monomial, int], strict: bool) -> Atom:
    common = math.gcd(*terms.values())
    return Atom(tuple(sorted((monomial, c // common) for monomial, c in terms.items() if c)), strict)


def atom(polynomial: Any, strict: bool) -> Atom:
    return _reduced({m: int(c.numerator) for m, c in polynomial.clear_denoms()[1].items()}, strict)


def _is_empty(atoms: Iterable[Atom]) -> bool:
    """Say True only if the atoms contradict each other, by Fourier and Motzkin's elimination."""
    rows = set(atoms)
    while len(rows) <= _MAX_ROWS:
        counts = Counter((monomial, c > 0) for row in rows for monomial, c in row.terms if any(monomial))
        for row in [row for row in rows if not any(any(monomial) for monomial, _ in row.terms)]:
            if (row.terms[0][1] < 0) if row.terms else row.strict:
                return True
            rows.remove(row)
        if not counts:
            return False
        unknown = min((counts[m, True] * counts[m, False], m) for m, _ in list(counts))[1]
        having = {row: c for row in rows for monomial, c in row.terms if monomial == unknown}
        rows -= having.keys()
        for (above, a), (below, b) in product(having.items(), repeat=2):
            if a > 0 > b:
                terms = {monomial: c * -b for monomial, c in above.terms}
                for monomial, c in below.terms:
                    terms[monomial] = terms.get(monomial, 0) + c * a
                rows.add(_reduced(terms, above.strict or below.strict))
    return False


class Space:
    """The values that some parameters and two variables, x and y, may take under the assumptions."""

    def __init__(self, parameters: Iterable[Any], assumptions: Sequence[tuple[Any, bool]]) -> None:
        self.variable = sympy.Dummy("x", real=True)
        given = [*parameters, *(value for value, _ in assumptions)]
        known = list(dict.fromkeys(map(sympy.sympify, [self.variable, sympy.Dummy("y"), *given])))
        # Whatever is not a polynomial in the symbols, such as 1/k or √2, becomes a generator too.
        self.ring, polynomials = sympy.sring(known, domain=sympy.QQ)
        self._polynomials = dict(zip(known, polynomials, strict=True))
        self.x, self.y = polynomials[:2]
        self._open: dict[Region, bool] = {}
        self._factors: dict[Any, Any] = {}
        self.given = EVERYWHERE
        facts = [(self.of(value), strict) for value, strict in assumptions]
        for generator, symbol in zip(self.ring.gens, self.ring.symbols, strict=True):
            facts += [
                (s * generator, bool((s * symbol).is_positive))
                for s in (1, -1)
                if (s * symbol).is_nonnegative
            ]
        self.assume(atom(value, strict) for value, strict in facts if not value.is_ground)

    def assume(self, atoms: Iterable[Atom]) -> None:
        self.given = self.given.union(atoms)
        self._open.clear()

    def of(self, value: Any) -> Any:
        """Return a number, or one of the parameters, as a polynomial."""
        value = sympy.sympify(value)
        return self.ring(value) if value.is_Rational else self._polynomials[value]

    def polynomial(self, inequality: Atom) -> Any:
        return self.ring(dict(inequality.terms))

    def is_open(self, region: Region) -> bool:
        """Say False only if the region is certainly empty."""
        if region not in self._open:
            if len(self._open) > MAX_TESTS:
                raise TooHard
            self._open[region] = not _is_empty(region | self.given)
        return self._open[region]

    def where(self, regions: Iterable[Region], polynomial: Any, *signs: int) -> list[Region]:
        """Return the parts of the regions in which a polynomial has one of the signs. They do not overlap."""
        cases = self._cases(polynomial, signs)
        return [both for region in regions for case in cases if self.is_open(both := region | case)]

    def _cases(self, polynomial: Any, signs: tuple[int, ...]) -> list[Region]:
        """Say it of the factors, which are often linear where their product is not."""
        if polynomial.is_ground:
            return [EVERYWHERE] * (((polynomial.LC > 0) - (polynomial.LC < 0)) in signs)
        if polynomial not in self._factors:
            linear = max(map(sum, polynomial)) == 1
            self._factors[polynomial] = (1, [(polynomial, 1)]) if linear else polynomial.factor_list()
        scale, factors = self._factors[polynomial]
        if len(factors) == 1 and factors[0][1] == 1 and len(signs) == 2 and 0 in signs:
            return [frozenset([atom(polynomial * sum(signs), False)])]
        cases = []
        for choice in product((1, 0, -1), repeat=len(factors)):
            pairs = list(zip(choice, factors, strict=True))
            if (1 if scale > 0 else -1) * math.prod(sign**power for sign, (_, power) in pairs) in signs:
                atoms = (
                    atom(s * f, bool(sign)) for sign, (f, _) in pairs for s in ((sign,) if sign else (1, -1))
                )
                cases.append(frozenset(atoms))
        return cases

    def bounds(self, region: Region, variable: Any) -> Iterator[tuple[Region, list[tuple[int, Atom]]]]:
        """Yield cases: what holds apart from the variable, and its lower (1) and upper (−1) bounds."""
        place = self.ring.gens.index(variable)
        bound = sorted(each for each in region if any(monomial[place] for monomial, _ in each.terms))
        cases: list[tuple[Region, list[tuple[int, Atom]]]] = [(region.difference(bound), [])]
        for each in bound:
            slope, rest = self.linear_in(each, variable)
            grown = []
            for free, found in cases:
                for way in (1, -1):
                    grown += [(part, [*found, (way, each)]) for part in self.where([free], slope, way)]
                level = self.where(self.where([free], slope, 0), rest, *((1,) if each.strict else (1, 0)))
                grown += [(part, found) for part in level]
            cases = grown
        return iter(cases)

    def linear_in(self, inequality: Atom, variable: Any) -> tuple[Any, Any]:
        polynomial = self.polynomial(inequality)
        slope = polynomial.diff(variable)
        return slope, polynomial - slope * variable

    def eliminated(self, regions: Iterable[Region], variable: Any) -> list[Region]:
        """Return where some value of the variable lies in one of the regions."""
        found: list[Region] = []
        for free, bounds in (case for region in regions for case in self.bounds(region, variable)):
            parts = [free]
            for (up, lower), (down, upper) in product(bounds, repeat=2):
                if up > 0 > down:
                    (a, r), (b, s) = self.linear_in(lower, variable), self.linear_in(upper, variable)
                    parts = self.where(
                        parts, s * a - r * b, *((1,) if lower.strict or upper.strict else (1, 0))
                    )
            found += parts
        return list(dict.fromkeys(found))

    def covers(self, regions: Sequence[Region], region: Region) -> bool:
        """Say True only if a region lies within the union of some others."""
        waiting = [(region, list(regions))]
        while waiting:
            part, others = waiting.pop()
            if not self.is_open(part) or any(other <= part for other in others):
                continue
            if not (meeting := [other for other in others if self.is_open(part | other)]):
                return False
            nearest = min(meeting, key=lambda other: len(other - part))
            meeting.remove(nearest)
            for each in sorted(nearest - part):
                waiting.append((part | {each.negated()}, meeting))
                part |= {each}
        return True

    def tidied(self, regions: Sequence[Region]) -> list[Region]:
        """Return the same union as a few regions of few atoms."""
        ordered = sorted((self.bare(region) for region in regions), key=_plainest)
        wide: list[Region] = []
        for region in ordered:
            if not self.covers(wide, region):
                for each in sorted(region, key=lambda found: found.weight, reverse=True):
                    if self.covers(wide + ordered, region - {each} | {each.negated()}):
                        region -= {each}
                wide.append(region)
        for region in sorted(wide, key=_plainest, reverse=True):
            if self.covers(others := [other for other in wide if other != region], region):
                wide = others
        return sorted(wide, key=_plainest)

    def bare(self, region: Region) -> Region:
        """Return the region without the atoms that the others imply."""
        for each in sorted(region, key=lambda found: found.weight, reverse=True):
            if not self.is_open(region - {each} | {each.negated()}):
                region -= {each}
        return region

    def relation(self, inequality: Atom, *, equal: bool = False) -> Any:
        """Write an atom as people would: a lone symbol against a number, or else without minus signs."""
        polynomial = self.polynomial(inequality)
        constant = polynomial.coeff(1)
        if len(varying := polynomial - constant) == 1:
            scale = varying.LC
            left, right = varying.monic().as_expr(), self.ring(-constant / scale).as_expr()
        else:
            positive = self.ring({monomial: c for monomial, c in polynomial.items() if c > 0})
            scale = 1 if varying.LC > 0 else -1
            left, right = [positive.as_expr(), (positive - polynomial).as_expr()][::scale]
        if equal:
            return (sympy.Ne if inequality.strict else sympy.Eq)(left, right)
        return sympy.Rel(left, right, (">" if scale > 0 else "<") + "=" * (not inequality.strict))

    def outside(self, regions: Sequence[Region]) -> tuple[Any, ...]:
        """Return conditions that all hold exactly outside the regions."""
        lone = [each.negated() for region in regions if len(region) == 1 for each in region]
        clauses = [sorted(each.negated() for each in region) for region in regions if len(region) > 1]
        return (*self._written(lone, False), *(sympy.Or(*self._written(clause, True)) for clause in clauses))

    def _written(self, atoms: list[Atom], strict: bool) -> list[Any]:
        """Write atoms, making p = 0 of p ≥ 0 and p ≤ 0 or, if `strict`, p ≠ 0 of p > 0 or p < 0."""
        found = []
        for each in atoms:
            mirror = Atom(each.negated().terms, strict)
            paired = each.strict == strict and mirror in atoms
            if not paired or each > mirror:
                found.append(self.relation(each, equal=paired))
        return sorted(found, key=str)


def _plainest(region: Region) -> tuple[Any, ...]:
    weights = sorted((each.weight for each in region), reverse=True)
    return max((weight[0] for weight in weights), default=0), len(region), weights

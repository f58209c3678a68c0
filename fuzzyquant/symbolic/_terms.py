"""Exact formulas in x, kept in a normal form so that most equal ones compare equal.

The base of a power is never negative where its formula applies. That allows (uᵃ)ᵇ = uᵃᵇ, which a
general algebra system must refuse.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from fuzzyquant.symbolic._intervals import rational_power


@dataclass(frozen=True, slots=True)
class Line:
    offset: Fraction
    slope: Fraction = Fraction(0)


@dataclass(frozen=True, slots=True)
class Sum:
    """A line plus multiples of other terms."""

    line: Line
    parts: frozenset[tuple[Term, Fraction]]


@dataclass(frozen=True, slots=True)
class Product:
    """Bases with their exponents."""

    factors: frozenset[tuple[Term, Fraction]]


@dataclass(frozen=True, slots=True)
class Exp:
    argument: Term


@dataclass(frozen=True, slots=True)
class Extreme:
    """The greatest of the options if the sign is 1, and the least if it is −1."""

    options: frozenset[Term]
    sign: int


@dataclass(frozen=True, slots=True)
class Full:
    """1 where the argument reaches 1, and otherwise 0: the switch of the drastic and nilpotent norms."""

    argument: Term


Term: TypeAlias = Line | Sum | Product | Exp | Extreme | Full
Weighted: TypeAlias = Iterable[tuple[Term, Fraction | int]]

ZERO, HALF, ONE = Line(Fraction(0)), Line(Fraction(1, 2)), Line(Fraction(1))


def rational(term: Term) -> Fraction | None:
    return term.offset if isinstance(term, Line) and not term.slope else None


def add(weighted: Weighted) -> Term:
    """Return the sum of terms times their coefficients."""
    offset = slope = Fraction(0)
    parts: defaultdict[Term, Fraction] = defaultdict(Fraction)
    for term, weight in weighted:
        if isinstance(term, Sum):
            for part, inner in term.parts:
                parts[part] += weight * inner
            term = term.line
        if isinstance(term, Line):
            offset += weight * term.offset
            slope += weight * term.slope
        else:
            parts[term] += weight
    line, kept = Line(offset, slope), [(part, weight) for part, weight in parts.items() if weight]
    if len(kept) == 1 and not slope:
        part, weight = kept[0]
        if weight == 1 and not offset:
            return part
        if isinstance(part, Extreme):  # De Morgan's law
            options = (add([(line, 1), (option, weight)]) for option in part.options)
            return extreme(options, part.sign if weight > 0 else -part.sign)
    return Sum(line, frozenset(kept)) if kept else line


def minus(a: Term, b: Term) -> Term:
    return add([(a, 1), (b, -1)])


def factored(term: Term) -> tuple[Fraction, dict[Term, Fraction]]:
    """Return a term that is not negative as a positive coefficient, and bases with exponents."""
    if isinstance(term, Sum) and term.line == ZERO and len(term.parts) == 1:
        ((part, weight),) = term.parts
        if weight > 0:
            return weight, factored(part)[1]
    return Fraction(1), dict(term.factors) if isinstance(term, Product) else {term: Fraction(1)}


def multiply(powers: Weighted) -> Term:
    """Return the product of terms raised to their exponents.

    A base of 0 gives 0 whatever its exponent, as 0/0 does in the Hamacher norm and the harmonic mean.
    """
    factors: defaultdict[Term, Fraction] = defaultdict(Fraction)
    for term, exponent in powers:
        weight, inner = factored(term)
        if weight != 1 and rational_power(weight, Fraction(exponent)) is None:
            # Splitting off an irrational coefficient would make a value of exactly 1 inexact.
            weight, inner = Fraction(1), {term: Fraction(1)}
        factors[Line(weight)] += exponent
        for base, power in inner.items():
            factors[base] += exponent * power
    logarithms = [(base.argument, factors.pop(base)) for base in list(factors) if isinstance(base, Exp)]
    if logarithms:
        factors[exp(add(logarithms))] += 1
    coefficient, kept = Fraction(1), []
    for base, power in factors.items():
        if (value := rational(base)) is not None:
            if value <= 0:
                return ZERO
            if (exact := rational_power(value, power)) is not None:
                coefficient *= exact
                continue
        if power:
            kept.append((base, power))
    if not kept:
        return Line(coefficient)
    lone = len(kept) == 1 and kept[0][1] == 1
    return add([(kept[0][0] if lone else Product(frozenset(kept)), coefficient)])


def exp(argument: Term) -> Term:
    return ONE if argument == ZERO else Exp(argument)


def extreme(options: Iterable[Term], sign: int) -> Term:
    flat: set[Term] = set()
    for option in options:
        flat |= option.options if isinstance(option, Extreme) and option.sign == sign else {option}
    if numbers := [value for option in flat if (value := rational(option)) is not None]:
        flat = {option for option in flat if rational(option) is None}
        flat.add(Line(max(numbers) if sign > 0 else min(numbers)))
    return flat.pop() if len(flat) == 1 else Extreme(frozenset(flat), sign)


def full(argument: Term) -> Term:
    return Full(argument) if (value := rational(argument)) is None else Line(Fraction(value >= 1))


def children(term: Term) -> list[Term]:
    match term:
        case Sum(line, parts):
            return [line, *(part for part, _ in parts)]
        case Product(factors):
            return [base for base, _ in factors]
        case Extreme(options):
            return list(options)
        case Exp(argument) | Full(argument):
            return [argument]
    return []


def rebuilt(term: Term, change: Callable[[Term], Term]) -> Term:
    """Return the term with each of its children changed."""
    old = children(term)
    new = [change(child) for child in old]
    if all(a is b for a, b in zip(old, new, strict=True)):
        return term
    match term:
        case Sum(_, parts):
            return add(zip(new, [1, *(weight for _, weight in parts)], strict=True))
        case Product(factors):
            return multiply(zip(new, (power for _, power in factors), strict=True))
        case Extreme(_, sign):
            return extreme(new, sign)
    return exp(new[0]) if isinstance(term, Exp) else full(new[0])


def walk(term: Term) -> Iterator[Term]:
    """Yield each distinct subterm, inner ones first."""
    seen = set()

    def visit(node: Term) -> Iterator[Term]:
        if node not in seen:
            seen.add(node)
            for child in children(node):
                yield from visit(child)
            yield node

    return visit(term)


def _rewritten(term: Term, rule: Callable[[Term], Term | None]) -> Term:
    done: dict[Term, Term] = {}

    def visit(node: Term) -> Term:
        if node not in done:
            done[node] = rule(node) or rebuilt(node, visit)
        return done[node]

    return visit(term)


def at(term: Term, x: Fraction) -> Term:
    """Return the constant that the term is at x."""
    return _rewritten(term, lambda t: Line(t.offset + t.slope * x) if isinstance(t, Line) else None)


def switched_at(term: Term, x: Fraction) -> Term:
    """Return the term with each switch on a line set as it is at x."""
    return _rewritten(
        term, lambda t: at(t, x) if isinstance(t, Full) and isinstance(t.argument, Line) else None
    )


def is_continuous(term: Term) -> bool:
    return not any(isinstance(node, Full) for node in walk(term))


def branches(term: Term, limit: int = 8) -> list[Term] | None:
    """Return smooth terms, one of which equals this one at each point; or None if there are too many."""
    switches = [node for node in walk(term) if isinstance(node, Extreme)]
    if not is_continuous(term) or math.prod(len(switch.options) for switch in switches) > limit:
        return None
    if not switches:
        return [term]
    found: list[Term] = []
    for option in switches[0].options:
        if (inner := branches(_rewritten(term, {switches[0]: option}.get), limit)) is None:  # type: ignore[arg-type]
            return None
        found += inner
    return list(dict.fromkeys(found))


def derivative(term: Term) -> Term:
    """Return the derivative of a smooth term."""
    return add(_slopes(term))


@lru_cache(maxsize=1024)
def _slopes(term: Term) -> tuple[tuple[Term, Fraction], ...]:
    """Return the derivative multiplied out, so that its signs are in coefficients and not in bases."""
    match term:
        case Line(_, slope):
            return ((ONE, slope),) if slope else ()
        case Sum(line, parts):
            chains: list[tuple[Term, Fraction, Term]] = [(ONE, Fraction(1), line)]
            chains += [(ONE, weight, part) for part, weight in parts]
        case Product(factors):
            chains = [(multiply([(term, 1), (base, -1)]), power, base) for base, power in factors]
        case Exp(argument):
            chains = [(term, Fraction(1), argument)]
        case _:
            raise AssertionError(f"{term} is not smooth")
    return tuple(
        (multiply([(outer, 1), (part, 1)]), factor * weight)
        for outer, factor, inner in chains
        for part, weight in _slopes(inner)
    )

"""Implications that follow from the laws of the hedges and connectives, whatever the shapes."""

from __future__ import annotations

from fuzzyquant._symbols import Parameter, certain_sign
from fuzzyquant.membership import Membership
from fuzzyquant.membership._tree import Intensified, Join, Mixture, Not, Power
from fuzzyquant.norms import MEANS


def _at_least(p: Parameter, q: Parameter) -> bool:
    return certain_sign(p - q) in (0, 1)


def is_below_by_law(lower: Membership, upper: Membership) -> bool:
    """Say True only if one tree is nowhere above the other."""
    known: dict[tuple[int, int], bool] = {}

    def below(a: Membership, b: Membership) -> bool:
        if (key := (id(a), id(b))) not in known:
            known[key] = a == b or alike(a, b) or shrinks(a, b) or grows(a, b)
        return known[key]

    def alike(a: Membership, b: Membership) -> bool:
        match a, b:
            case Not(u), Not(v):
                return below(v, u)
            case Intensified(u), Intensified(v):
                return below(u, v)
            case Power(u, p), Power(v, q):
                return _at_least(p, q) and below(u, v)
            case Join(u, v, first), Join(w, z, second) if first == second:
                return (below(u, w) and below(v, z)) or (below(u, z) and below(v, w))
        return False

    def shrinks(a: Membership, b: Membership) -> bool:
        match a:
            case Power(u, p):
                return _at_least(p, 1) and below(u, b)
            case Join(u, v, connective) if not connective.disjunctive and connective.name not in MEANS:
                return below(u, b) or below(v, b)
            case Join(u, v, connective) if connective.name in ("minimum", *MEANS):
                return below(u, b) and below(v, b)
            case Mixture(parts):
                return all(below(part, b) for part in parts)
        return False

    def grows(a: Membership, b: Membership) -> bool:
        match b:
            case Power(u, p):
                return _at_least(1, p) and below(a, u)
            case Join(u, v, connective) if connective.disjunctive and connective.name not in MEANS:
                return below(a, u) or below(a, v)
            case Join(u, v, connective) if connective.name in ("minimum", *MEANS):
                return below(a, u) and below(a, v)
            case Mixture(parts):
                return all(below(a, part) for part in parts)
        return False

    return below(lower, upper)

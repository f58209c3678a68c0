"""A membership function as an ordered list of exact pieces."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from itertools import combinations, pairwise
from typing import NamedTuple

from fuzzyquant._arrays import TOLERANCE
from fuzzyquant._symbols import refuse_symbols
from fuzzyquant.membership import Membership
from fuzzyquant.membership._linear import Linear
from fuzzyquant.membership._smooth import Bell, Gaussian, Sigmoid
from fuzzyquant.membership._tree import Intensified, Join, Mixture, Not, Power, Rescaled
from fuzzyquant.norms import MEANS, Connective
from fuzzyquant.symbolic._box import Box
from fuzzyquant.symbolic._intervals import Bound
from fuzzyquant.symbolic._terms import (
    HALF,
    ONE,
    ZERO,
    Extreme,
    Full,
    Line,
    Term,
    add,
    at,
    exp,
    extreme,
    full,
    is_continuous,
    minus,
    multiply,
    rational,
    switched_at,
    walk,
)


class Piece(NamedTuple):
    """A formula, and whether it is known to be constant or else to avoid both 0 and 1."""

    term: Term
    proper: bool = True


@dataclass(frozen=True)
class Pieces:
    """A formula between each pair of edges, and a constant at each finite edge."""

    edges: list[Bound]
    between: list[Piece]
    corners: dict[Fraction, Piece]
    #: Every edge at which the function may jump.
    jumps: frozenset[Fraction]

    def cells(self) -> Iterator[tuple[Bound, Bound, Piece]]:
        return ((*ends, piece) for ends, piece in zip(pairwise(self.edges), self.between, strict=True))

    def after(self, x: Bound) -> Piece:
        return self.between[bisect_right(self.edges, x) - 1]

    def at(self, x: Fraction) -> Piece:
        if x in self.corners:
            return self.corners[x]
        term, proper = self.after(x)
        return Piece(at(term, x), proper)


def exact_ends(domain: tuple[float, float]) -> tuple[Bound, Bound]:
    low, high = (end if math.isinf(end) else Fraction(str(end)) for end in domain)
    return low, high


def pieces_of(tree: Membership, low: Bound, high: Bound) -> Pieces:
    """Return the exact form of a tree over [low, high]."""
    if tree._symbols:
        refuse_symbols(tree, tree._symbols)
    done: dict[int, Pieces] = {}

    def visit(node: Membership) -> Pieces:
        node = node._regrouped if isinstance(node, Join) else node
        if id(node) not in done:
            operands = [visit(operand) for operand in node._operands]
            done[id(node)] = _combined(node, operands) if operands else _cropped(_shape(node), low, high)
        return done[id(node)]

    return visit(tree)


@lru_cache(maxsize=32)
def _over_proportions(tree: Membership) -> Pieces:
    return pieces_of(tree, Fraction(0), Fraction(1))


@lru_cache(maxsize=4096)
def exact_degree(tree: Membership, proportion: Fraction) -> Fraction | None:
    """Return the degree at a proportion, if that is a fraction of moderate length."""
    pieces = _over_proportions(tree)
    # A jump with more digits than the tolerance is a rounded float, such as 1/3, and stands for what is near.
    near = (x for x in pieces.jumps if x.denominator > 1 / TOLERANCE and abs(x - proportion) <= TOLERANCE)
    x = next(near, proportion)
    return rational(Box(x, x).resolved(pieces.at(x).term))


def _shape(node: Membership) -> Pieces:
    terms: list[Term]
    match node:
        case Linear(_knots=knots):
            terms = [Line(knots[0].before)]
            for a, b in pairwise(knots):
                slope = (b.before - a.after) / (b.x - a.x)
                terms.append(Line(a.after - slope * a.x, slope))
            terms.append(Line(knots[-1].after))
            corners = {knot.x: Piece(Line(knot.value)) for knot in knots}
            jumps = frozenset(knot.x for knot in knots if knot.jumps)
        case Gaussian(center, width) | Bell(center, width):
            distances = [Line(-side * center / width, side / width) for side in (-1, 1)]
            if isinstance(node, Bell):
                terms = [_one_over_one_plus(multiply([(d, 2 * node.slope)])) for d in distances]
            else:
                terms = [exp(add([(multiply([(d, 2)]), Fraction(-1, 2))])) for d in distances]
            corners, jumps = {center: Piece(ONE)}, frozenset()
        case Sigmoid(center, slope):
            terms, corners, jumps = [_one_over_one_plus(exp(Line(slope * center, -slope)))], {}, frozenset()
        case _:
            raise ValueError(
                f"{node!r} is your own function, which has no exact form. Build it from the shapes."
            )
    return Pieces([-math.inf, *corners, math.inf], [Piece(term) for term in terms], corners, jumps)


def _one_over_one_plus(term: Term) -> Term:
    return multiply([(add([(ONE, 1), (term, 1)]), -1)])


def _cropped(whole: Pieces, low: Bound, high: Bound) -> Pieces:
    edges = [low, *(edge for edge in whole.edges if low < edge < high), high]
    corners = {edge: whole.at(edge) for edge in edges if isinstance(edge, Fraction)}
    return Pieces(edges, [whole.after(edge) for edge in edges[:-1]], corners, whole.jumps & corners.keys())


def _combined(node: Membership, operands: list[Pieces]) -> Pieces:
    rule = _rule(node)
    jumpy = isinstance(node, Join) and node.connective.name in ("drastic", "nilpotent")
    coarse = sorted({edge for operand in operands for edge in operand.edges})
    edges, between = [coarse[0]], []
    for low, high in pairwise(coarse):
        term, proper = rule(*(operand.after(low) for operand in operands))
        for start, end in pairwise([low, *_crossings(term, low, high), high]):
            box = Box(start, end)
            simpler = box.resolved(switched_at(term, box.middle()) if jumpy else term)
            edges.append(end)
            between.append(Piece(simpler, proper or isinstance(simpler, Line)))
    finite = [edge for edge in edges if isinstance(edge, Fraction)]
    corners = {}
    for x in finite:
        term, proper = rule(*(operand.at(x) for operand in operands))
        corners[x] = Piece(Box(x, x).resolved(term), proper)
    pieces = Pieces(edges, between, corners, frozenset(x for operand in operands for x in operand.jumps))
    if jumpy:
        pieces = replace(pieces, jumps=pieces.jumps.union(_breaks(pieces)))
    return _merged(pieces)


def _breaks(pieces: Pieces) -> Iterator[Fraction]:
    """Yield the edges where a formula is not seen to meet the value."""
    for low, high, (term, _) in pieces.cells():
        for x in (end for end in (low, high) if isinstance(end, Fraction)):
            if not is_continuous(term) or at(term, x) != pieces.corners[x].term:
                yield x


def _crossings(term: Term, low: Bound, high: Bound) -> list[Fraction]:
    """Return the points inside (low, high) where two lines of an extreme cross, or a line trips a switch."""
    found = set()
    for node in walk(term):
        if isinstance(node, Extreme):
            lines = [option for option in node.options if isinstance(option, Line)]
            pairs = ((a, b) for a, b in combinations(lines, 2) if a.slope != b.slope)
            found |= {(b.offset - a.offset) / (a.slope - b.slope) for a, b in pairs}
        elif isinstance(node, Full) and isinstance(line := node.argument, Line):
            found.add((1 - line.offset) / line.slope)
    return sorted(x for x in found if low < x < high)


def _merged(pieces: Pieces) -> Pieces:
    """Drop each edge with one formula on both sides and at the edge itself."""
    edges, between, corners = pieces.edges[:1], list[Piece](), dict(pieces.corners)
    for low, high, piece in pieces.cells():
        if between and between[-1] == piece and isinstance(low, Fraction):
            value = corners[low].term
            touches = value in (ZERO, ONE) and value != piece.term
            if not touches and (low not in pieces.jumps or value == at(piece.term, low)):
                del corners[low], edges[-1], between[-1]
        edges.append(high)
        between.append(piece)
    return Pieces(edges, between, corners, pieces.jumps & corners.keys())


def _rule(node: Membership) -> Callable[..., Piece]:
    match node:
        case Not():
            return _negated
        case Power(_, exponent):
            return partial(_raised, exponent=exponent)
        case Intensified():
            return lambda piece: Piece(_intensified(piece.term), piece.proper)
        case Rescaled(operand, zero_at, one_at):
            low, high = (pieces_of(operand, x, x + Fraction(1, 10**9)).at(x).term for x in (zero_at, one_at))
            return partial(_rescaled, low=low, high=high)
        case Mixture(_, weights):
            shares = [weight / sum(weights) for weight in weights]
            return lambda *pieces: Piece(
                add(zip((piece.term for piece in pieces), shares, strict=True)),
                all(piece.proper for piece in pieces),
            )
        case Join(_, _, connective) if connective.disjunctive:
            return lambda a, b: _negated(_conjoined(connective, _negated(a), _negated(b)))
        case Join(_, _, connective):
            return partial(_conjoined, connective)
    raise AssertionError(f"no rule for {node!r}")


def _negated(piece: Piece) -> Piece:
    return Piece(minus(ONE, piece.term), piece.proper)


def _raised(piece: Piece, exponent: Fraction) -> Piece:
    """Take the power inside minima and maxima, where equal options can then meet."""
    term, proper = piece
    if not isinstance(term, Extreme):
        return Piece(multiply([(term, exponent)]), proper)
    if proper or term.sign < 0:
        options = [_raised(Piece(option, proper), exponent).term for option in term.options]
    else:  # an option of this maximum may be negative, and so unfit to be a base
        options = [multiply([(extreme([option, ZERO], 1), exponent)]) for option in term.options]
    return Piece(extreme(options, term.sign), proper)


def _rescaled(piece: Piece, low: Term, high: Term) -> Piece:
    excess = extreme([minus(piece.term, low), ZERO], 1)
    return Piece(extreme([multiply([(excess, 1), (minus(high, low), -1)]), ONE], -1), False)


def _intensified(term: Term) -> Term:
    low, high = (multiply([(extreme([side, HALF], -1), 2)]) for side in (term, minus(ONE, term)))
    return add([(HALF, 1), (low, 2), (high, -2)])


def _conjoined(connective: Connective, left: Piece, right: Piece) -> Piece:
    a, b, proper = left.term, right.term, left.proper and right.proper
    name, parameter = connective.name, connective.parameter or Fraction(0)
    if ZERO in (a, b):
        return Piece(ZERO)
    if ONE in (a, b) and name not in MEANS:
        return right if a == ONE else left
    match name:
        case "minimum" | "harmonic" | "geometric" if a == b:
            return left
        case "product" if a == b:
            return _raised(left, Fraction(2))
        case "minimum":
            return Piece(extreme([a, b], -1), proper)
        case "product":
            return Piece(multiply([(a, 1), (b, 1)]), proper)
        case "geometric":
            return Piece(multiply([(a, HALF.offset), (b, HALF.offset)]), proper)
        case "harmonic":
            return Piece(multiply([(a, 1), (b, 1), (add([(a, HALF.offset), (b, HALF.offset)]), -1)]), proper)
        case "hamacher":
            neither = multiply([(minus(ONE, a), 1), (minus(ONE, b), 1)])
            return Piece(multiply([(a, 1), (b, 1), (add([(ONE, 1), (neither, parameter - 1)]), -1)]), proper)
        case "nilpotent":
            above = minus(ONE, full(add([(ONE, 2), (a, -1), (b, -1)])))  # 1 where a + b > 1
            return Piece(multiply([(extreme([a, b], -1), 1), (above, 1)]), False)
        case "drastic":
            gates = [ZERO if piece.proper else full(piece.term) for piece in (left, right)]
            return Piece(multiply([(extreme([a, b], -1), 1), (extreme(gates, 1), 1)]), proper)
    p = parameter if name == "yager" else Fraction(1)  # Łukasiewicz's norm is Yager's with p = 1
    shortfall = multiply([(add((multiply([(minus(ONE, side), p)]), 1) for side in (a, b)), 1 / p)])
    return Piece(extreme([minus(ONE, shortfall), ZERO], 1), False)

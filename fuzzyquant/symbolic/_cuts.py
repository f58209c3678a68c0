"""α-cuts: from the exact form or, for the user's own function, from a grid."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np

from fuzzyquant._arrays import BoolArray, FloatArray
from fuzzyquant._numbers import Number, as_text, exact
from fuzzyquant.membership._tree import Membership, grid
from fuzzyquant.symbolic._box import Box, simplest, value_of
from fuzzyquant.symbolic._intervals import Bound
from fuzzyquant.symbolic._pieces import Piece, exact_ends, pieces_of
from fuzzyquant.symbolic._terms import ONE, ZERO, Line, Term, branches, minus, rational

_GRID_STEPS = 4096
_RESOLUTION = Fraction(1, 2**60)  # finer than a float
_MAX_BOXES = 2000


def alpha_cut(
    tree: Membership, level: Number, domain: tuple[float, float], within: tuple[float, float] | None
) -> list[tuple[float, float]]:
    if not 0 <= (alpha := exact(level, "level")) <= 1:
        raise ValueError(f"level must lie in [0, 1], not {as_text(alpha)}.")
    low, high = domain
    if within is not None:
        if len(within) != 2 or not max(low, within[0]) < min(high, within[1]) or np.isnan(within).any():
            raise ValueError(f"within must be (low, high) and overlap [{low}, {high}], but it is {within!r}.")
        low, high = max(low, float(within[0])), min(high, float(within[1]))
    if not tree._opaque:
        return _joined(_exact_parts(tree, alpha, *exact_ends((low, high))))
    if math.isinf(high - low):
        raise ValueError(
            f"{tree!r} holds your own function or formula, so say where to look: within=(low, high)."
        )
    return _sampled_cut(tree, float(alpha), low, high)


def _joined(parts: Iterable[tuple[Bound, Bound]]) -> list[tuple[float, float]]:
    joined: list[tuple[float, float]] = []
    for low, high in sorted((float(low), float(high)) for low, high in parts):
        if joined and low <= math.nextafter(joined[-1][1], math.inf):
            start, end = joined.pop()
            low, high = start, max(high, end)
        joined.append((low, high))
    return joined


def _exact_parts(tree: Membership, level: Fraction, low: Bound, high: Bound) -> Iterator[tuple[Bound, Bound]]:
    pieces = pieces_of(tree, low, high)
    yield from ((x, x) for x, piece in pieces.corners.items() if _is_in(piece, level, x))
    for start, end, piece in pieces.cells():
        box = Box(start, end)
        if rational(piece.term) is not None or (piece.proper and level in (0, 1)):
            yield from [(start, end)] * _is_in(piece, level, box.middle())
        else:
            yield from _divided(piece.term, level, box)


def _is_in(piece: Piece, level: Fraction, x: Fraction) -> bool:
    if piece.proper and level in (0, 1):  # however near it comes to 0 or to 1
        return piece.term == ONE if level else piece.term != ZERO
    value = value_of(piece.term, x)
    return value.high >= level if level else value.low > 0


def _divided(whole: Term, level: Fraction, cell: Box) -> Iterator[tuple[Bound, Bound]]:
    """Yield the parts of an open cell that are in the cut."""
    queue, boxes = deque([(whole, cell)]), 0
    while queue:
        term, box = queue.popleft()
        term, boxes = box.resolved(term), boxes + 1
        parts = _settled(term, level, box)
        if parts is None and boxes > _MAX_BOXES:
            parts = _judged_at(box.middle(), term, level, box)
        if parts is None and (x := _lone_point(box, cell)) is not None:
            parts = [(x, x)] if level else _judged_at(box.middle(), term, level, box)
        if parts is None:
            queue.extend((term, half) for half in box.halves())
        else:
            yield from (part for part in parts if part[0] < cell.high and part[1] > cell.low)


def _judged_at(x: Fraction, term: Term, level: Fraction, box: Box) -> list[tuple[Bound, Bound]]:
    return [(box.low, box.high)] * _is_in(Piece(term, proper=False), level, x)


def _settled(term: Term, level: Fraction, box: Box) -> list[tuple[Bound, Bound]] | None:
    """Return the parts of a box that are in the cut, or None if it must be divided to tell."""
    low, high, bounds = box.low, box.high, box.range(term)
    ends = [end for end in (low, high) if isinstance(end, Fraction)]
    if bounds.high < level or bounds.high <= 0:
        return []
    if isinstance(term, Line) and term.slope and low < (x := (level - term.offset) / term.slope) < high:
        return [(x, high) if term.slope > 0 else (low, x)]
    if box.is_nonnegative(minus(term, Line(level))) if level else bounds.low > 0:
        return [(low, high)]
    if level in (0, 1) and branches(term) == [term]:  # it stays at 0 or 1 throughout, or nowhere
        touches = [(end, end) for end in ends if level and value_of(term, end).low == 1]
        return _judged_at(box.middle(), term, level, box) + list(touches)
    if len(ends) == 1 and bounds.high <= bounds.low + _RESOLUTION * (level or 1):  # a tail beside the level
        return _judged_at(ends[0], term, level, box)
    # A second look, from the ends, keeps the boxes few beside a smooth peak.
    return [] if level and box.is_nonnegative(minus(Line(level * (1 - _RESOLUTION**2)), term)) else None


def _lone_point(box: Box, cell: Box) -> Fraction | None:
    """Return the point that stands for a box too narrow for floats."""
    low, high = box.low, box.high
    if not (isinstance(low, Fraction) and isinstance(high, Fraction)):
        return None
    scale = max(abs(low), abs(high)) if low * high > 0 else min(cell.high - cell.low, 1)
    return simplest(low, high) if high - low <= _RESOLUTION * scale else None


def _sampled_cut(tree: Membership, level: float, low: float, high: float) -> list[tuple[float, float]]:
    def is_in(x: FloatArray) -> BoolArray:
        return tree(x) >= level if level else tree(x) > 0

    points = grid([tree], low, high, _GRID_STEPS)
    inside = is_in(points)
    changes = np.flatnonzero(inside[1:] != inside[:-1])
    near, far = points[changes + ~inside[changes]], points[changes + inside[changes]]
    for _ in range(60 if len(changes) else 0):
        middle = (near + far) / 2
        kept = is_in(middle)
        near, far = np.where(kept, middle, near), np.where(kept, far, middle)
    ends = [low] * bool(inside[0]) + (near if level else far).tolist() + [high] * bool(inside[-1])
    return _joined(zip(ends[::2], ends[1::2], strict=True))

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
from fuzzyquant.symbolic._terms import ONE, ZERO, Line, Term, minus, rational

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
        raise ValueError(f"{tree!r} holds your own function, so say where to look: within=(low, high).")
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
        term, low, high, boxes = box.resolved(term), box.low, box.high, boxes + 1
        bounds = box.range(term)
        if bounds.high < level or bounds.high <= 0:
            continue
        if isinstance(term, Line) and term.slope and low < (x := (level - term.offset) / term.slope) < high:
            yield (x, high) if term.slope > 0 else (low, x)
        elif bounds.low > 0 if not level else box.is_nonnegative(minus(term, Line(level))):
            yield low, high
        elif boxes > _MAX_BOXES or _is_tiny(low, high, cell):
            x = (
                simplest(low, high)
                if isinstance(low, Fraction) and isinstance(high, Fraction)
                else box.middle()
            )
            if boxes > _MAX_BOXES:
                yield from [(low, high)] * _is_in(Piece(term, False), level, box.middle())
            elif level and cell.low < x < cell.high:
                yield x, x
            elif not level and _is_in(Piece(term, False), level, box.middle()):
                yield low, high
        elif not (level and box.is_nonnegative(minus(Line(level * (1 - _RESOLUTION**2)), term))):
            # That second look, from the ends, is what keeps the boxes few beside a smooth peak.
            queue.extend((term, half) for half in box.halves())


def _is_tiny(low: Bound, high: Bound, cell: Box) -> bool:
    if isinstance(low, float) or isinstance(high, float):
        return False
    scale = max(abs(low), abs(high)) or 1
    return high - low <= _RESOLUTION * (scale if low * high > 0 else min(cell.high - cell.low, 1))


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

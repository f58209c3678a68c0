"""The best few categories of each row, best first, with equal scores in column order."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from textcat._util.types import FloatArray, IntArray

# A block of this many scores stays in the processor's cache through all its passes.
BLOCK_CELLS = 2**17
# Below this many scores, the fixed cost of packing outweighs the faster sort.
_PACKING_FROM = 2**11
# A 32-bit key can spare this many bits for the column and still tell most scores apart.
_SHORT_KEY_BITS = 8


def in_blocks(
    work: Callable[[FloatArray], tuple[NDArray[Any], ...]], scores: FloatArray, *, width: int = 0
) -> tuple[NDArray[Any], ...]:
    """Apply row-wise work a block at a time; ``width`` is the cells that it needs for a row."""
    step = max(1, BLOCK_CELLS // max(width, scores.shape[1]))
    first = work(scores[:step])
    if len(scores) <= step:
        return first
    results = tuple(np.empty_like(part, shape=(len(scores), *part.shape[1:])) for part in first)
    for start in range(0, len(scores), step):
        parts = work(scores[start : start + step]) if start else first
        for result, part in zip(results, parts, strict=True):
            result[start : start + step] = part
    return results


def each_column(matrix: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Yield the columns as contiguous arrays, copying a few at a time to use each cache line fully."""
    for start in range(0, matrix.shape[1], 16):
        yield from np.ascontiguousarray(matrix[:, start : start + 16].copy().T)


def top_ranks(scores: FloatArray, depth: int) -> tuple[IntArray, FloatArray]:
    """Return the columns and the scores of each row's ``depth`` best categories."""
    if scores.size < _PACKING_FROM:
        return top_ranks_plain(scores, depth)
    order, top = in_blocks(lambda block: top_ranks_packed(block, depth), scores)
    return order, top


def top_ranks_plain(scores: FloatArray, depth: int) -> tuple[IntArray, FloatArray]:
    """Rank by one stable sort of each row."""
    order = (-scores).argsort(axis=1, kind="stable")[:, :depth]
    return order, scores[np.arange(len(scores))[:, None], order]


def top_ranks_packed(scores: FloatArray, depth: int) -> tuple[IntArray, FloatArray]:
    """Rank by sorting integers that hold a rounded score above its column.

    numpy sorts values several times as fast as indices. Rounding can merge scores that
    differ, so each row is checked against its exact scores, and sorted again if it is wrong.
    """
    n, width = scores.shape
    depth = min(depth, width)
    bits = (width - 1).bit_length()
    low = (1 << bits) - 1
    keys = _ordered_integers(scores, short=bits <= _SHORT_KEY_BITS)
    keys |= low
    keys -= np.arange(width, dtype=keys.dtype)
    if width > 2**_SHORT_KEY_BITS and depth + 1 < width:
        keys.partition(width - depth - 1, axis=1)
        keys = keys[:, -depth - 1 :]
    keys.sort(axis=1)
    # With ranks as the first axis, each later pass runs along whole columns.
    best = np.ascontiguousarray(keys[:, : -depth - 2 : -1].T)
    order = (low - (best[:depth] & low)).astype(np.intp)
    top = scores.ravel().take(order + np.arange(0, n * width, width))

    wrong = (top[1:] > top[:-1]).any(axis=0)
    if depth < width:
        tied = best[depth] | low == best[depth - 1] | low
        # Checking every row costs less than copying most of them.
        merged = slice(None) if 2 * np.count_nonzero(tied) > n else np.flatnonzero(tied)
        last = top[-1, merged]
        higher, found = scores[merged] > last[:, None], top[:, merged] > last
        # True ties, such as a tail of zeros, are the usual cause, and one count clears them all.
        if np.count_nonzero(higher) > np.count_nonzero(found):
            wrong[merged] |= higher.sum(axis=1) > found.sum(axis=0)
    if wrong.any():
        order.T[wrong], top.T[wrong] = top_ranks_plain(scores[wrong], depth)
    return order.T, top.T


def _ordered_integers(scores: FloatArray, *, short: bool) -> IntArray:
    """Return new integers that never fall as the scores rise."""
    with np.errstate(over="ignore", under="ignore"):
        floats = scores.astype(np.float32 if short else np.float64, order="C")
    keys: IntArray = floats.view(np.int32 if short else np.int64)
    if keys.min() < 0:
        # A float is a sign and a magnitude; this also makes -0.0 equal to 0.0.
        keys = np.where(keys < 0, -(keys & np.iinfo(keys.dtype).max), keys)
    return keys

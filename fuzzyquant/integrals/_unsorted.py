"""The fast route for many rows of few elements: find each coalition by comparisons, with no sort."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzyquant._arrays import FloatArray
from fuzzyquant.measures._base import Measure
from fuzzyquant.measures._numbers import Numbers, is_exact

_MAX_ELEMENTS = 16
_ROWS = 4096


def pays(values: Numbers, measure: Measure) -> bool:
    """Say whether there are enough rows to repay building the measure's table."""
    if measure.batch_shape or is_exact(values) or measure.n > _MAX_ELEMENTS or measure._overrides("chain"):
        return False
    return values.size // measure.n >= max(512, 1 << measure.n)


def _coalitions(values: FloatArray) -> Iterator[tuple[slice, FloatArray, NDArray[Any]]]:
    """Yield blocks, transposed, with the bitmask of the elements that rank no lower than each one."""
    n = values.shape[-1]
    dtype = np.uint8 if n <= 8 else np.uint16
    for start in range(0, len(values), _ROWS):
        rows = slice(start, start + _ROWS)
        block = np.ascontiguousarray(values[rows].T)
        bitmasks = np.zeros(block.shape, dtype=dtype)
        ahead = np.empty(block.shape, dtype=bool)
        for j in range(n - 1, -1, -1):
            # Of two equal values the earlier ranks first, so that the coalitions form a chain.
            np.greater(block[j], block[:j], out=ahead[:j])
            np.greater_equal(block[j], block[j:], out=ahead[j:])
            bitmasks += bitmasks
            bitmasks += ahead.view(np.uint8)
        yield rows, block, bitmasks


def max_of(combine: np.ufunc, values: FloatArray, table: FloatArray) -> FloatArray:
    """Return the largest combination of a value with the measure of its coalition."""
    flat = values.reshape(-1, values.shape[-1])
    result = np.empty(len(flat))
    for rows, block, bitmasks in _coalitions(flat):
        measures = table.take(bitmasks, mode="wrap")
        combine(block, measures, out=measures).max(axis=0, out=result[rows])
    return result.reshape(values.shape[:-1])


def weighted_sum(values: FloatArray, table: FloatArray) -> FloatArray:
    """Return the sum of the values, each weighted by what its element adds to its coalition."""
    n = values.shape[-1]
    flat = values.reshape(-1, n)
    gains = [table - table[np.arange(len(table)) & ~(1 << element)] for element in range(n)]
    result = np.empty(len(flat))
    for rows, block, bitmasks in _coalitions(flat):
        weights = np.empty_like(block)
        for element in range(n):
            gains[element].take(bitmasks[element], out=weights[element], mode="wrap")
        total = np.einsum("ij,ij->j", block, weights)
        np.minimum(np.maximum(total, block.min(axis=0)), block.max(axis=0), out=result[rows])
    return result.reshape(values.shape[:-1])

"""Array types and the input checks that the whole library shares."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray: TypeAlias = NDArray[np.float64]
BoolArray: TypeAlias = NDArray[np.bool_]
IntArray: TypeAlias = NDArray[np.intp]

#: A computed value this close to a bound or a jump counts as on it.
TOLERANCE = 1e-12


def as_floats(values: ArrayLike, *, name: str) -> FloatArray:
    """Return the values as float64, or say which argument is not numeric."""
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be numbers in a rectangular array: {error}") from None


def first_offender(array: FloatArray, bad: BoolArray, name: str) -> str:
    """Describe the first flagged entry, as in ``p[2] is 1.2``."""
    index = np.unravel_index(int(np.argmax(bad)), bad.shape)
    where = f"[{', '.join(str(int(i)) for i in index)}]" if index else ""
    return f"{name}{where} is {float(array[index])!r}"


def as_finite(values: ArrayLike, *, name: str) -> FloatArray:
    """Return finite float64 values, or name the first that is not."""
    array = as_floats(values, name=name)
    if not (finite := np.isfinite(array)).all():
        raise ValueError(f"{first_offender(array, ~finite, name)}, but it must be a finite number.")
    return array


def as_degrees(values: ArrayLike, *, name: str) -> FloatArray:
    """Return float64 degrees in [0, 1], forgiving rounding, or name the first that is not one."""
    array = as_floats(values, name=name)
    if array.size == 0 or (array.min() >= 0 and array.max() <= 1):
        return array
    bad = ~((array >= -TOLERANCE) & (array <= 1 + TOLERANCE))
    if bad.any():
        raise ValueError(f"{first_offender(array, bad, name)}, but a degree must lie in [0, 1].")
    return np.clip(array, 0.0, 1.0)


def within(array: FloatArray, low: float, high: float, *, name: str, rule: str) -> FloatArray:
    """Return the array if it lies in [low, high], forgiving rounding and letting NaN through."""
    # On a handful of values argmin costs a fifth of min, and on many it costs the same.
    if array.size == 0 or (array.item(array.argmin()) >= low and array.item(array.argmax()) <= high):
        return array
    bad = (array < low - TOLERANCE) | (array > high + TOLERANCE)
    if bad.any():
        raise ValueError(f"{first_offender(array, bad, name)}, but {rule}.")
    return np.asarray(np.clip(array, low, high))

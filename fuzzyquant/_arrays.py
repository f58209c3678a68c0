"""Array types and the input checks that the whole library shares."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray: TypeAlias = NDArray[np.float64]
BoolArray: TypeAlias = NDArray[np.bool_]
IntArray: TypeAlias = NDArray[np.intp]

#: A computed value this close to a bound or a jump counts as on it.
TOLERANCE = 1e-12


def unmasked(values: Any) -> Any:
    """Return the values with NaN for what a masked array hides, or pandas holds as NA."""
    if type(values) is np.ndarray:
        return values
    if hasattr(type(values), "filled") and np.ma.is_masked(values):
        return values.astype(values.dtype if values.dtype.kind in "fO" else np.float64).filled(np.nan)
    if hasattr(type(values), "isna"):
        array = np.asarray(values)
        return np.where(values.isna(), np.nan, array) if array.dtype == object else array
    return values


def require_real(array: NDArray[Any], name: str) -> None:
    """Refuse what numpy would turn into floats without a word."""
    if array.dtype.kind == "c":
        raise ValueError(f"{name} must be real numbers, not complex ones.")
    if array.dtype.kind in "mM" or (
        array.dtype == object and any(isinstance(v, np.datetime64 | np.timedelta64) for v in array.flat)
    ):
        raise ValueError(f"{name} holds dates or durations. Turn them into numbers, such as days.")


def as_floats(values: ArrayLike, *, name: str) -> FloatArray:
    """Return the values as float64, with NaN for a missing one, or say which argument is not numeric."""
    if type(values) is np.ndarray and values.dtype == np.float64:
        return values
    try:
        array = np.asarray(unmasked(values))
        if array.dtype.kind not in "cmMO":
            return array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be numbers in a rectangular array: {error}") from None
    require_real(array, name)
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be numbers in a rectangular array: {error}") from None


def omits(nan_policy: str) -> bool:
    """Say whether missing values are to be left out."""
    if nan_policy not in ("raise", "omit"):
        raise ValueError(f"nan_policy is {nan_policy!r}, but it must be 'raise' or 'omit'.")
    return nan_policy == "omit"


def split_missing(values: ArrayLike, nan_policy: str, *, name: str) -> tuple[FloatArray, BoolArray | None]:
    """Return the values with 0 for each missing one and, if there are any, where they are."""
    array, omit = as_floats(values, name=name), omits(nan_policy)
    if not (missing := np.isnan(array)).any():
        return array, None
    if not omit:
        raise ValueError(
            f"{first_offender(array, missing, name)}, but a degree must lie in [0, 1]. "
            "To leave missing values out, pass nan_policy='omit'."
        )
    return np.where(missing, 0.0, array), missing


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


def running_sum(values: FloatArray) -> FloatArray:
    """Return the running totals along the last axis, with what each addition rounded off put back.

    A plain total of ten thousand tenths drifts past a crisp quantifier's jump. `np.longdouble` is no cure,
    as on Apple silicon and Windows it is only a double.
    """
    totals = np.cumsum(values, axis=-1)
    before, after, added = totals[..., :-1], totals[..., 1:], values[..., 1:]
    taken = after - before
    after += np.cumsum((before - (after - taken)) + (added - taken), axis=-1)  # Knuth's two-sum
    return totals

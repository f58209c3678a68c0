"""Reading a table's columns, with their missing values."""

from __future__ import annotations

import numbers
from collections.abc import Hashable, Iterable
from decimal import Decimal
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from fuzzyquant._arrays import BoolArray, FloatArray


class Table(Protocol):
    """A mapping from names to columns, such as a dict or a pandas DataFrame."""

    def keys(self) -> Iterable[Any]: ...
    def __getitem__(self, name: Any, /) -> Any: ...


def _is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value) or (isinstance(value, str) and not value.strip())
    except TypeError:  # pandas' NA refuses to be true or false
        return True


def read_column(values: Any, name: Hashable) -> tuple[NDArray[Any], BoolArray]:
    """Return a column, and which of its cells hold a value."""
    # As objects, a NaN among words stays a NaN and does not become the word "nan".
    cells = np.asarray(values, dtype=None if hasattr(values, "dtype") else object)
    if cells.ndim != 1:
        raise ValueError(f"Column {name!r} must hold one value a row, but its shape is {cells.shape}.")
    if cells.dtype.kind in "biufmM":
        return cells, cells == cells
    return cells, ~np.fromiter(map(_is_missing, cells), dtype=bool, count=len(cells))


def is_numeric(cells: NDArray[Any]) -> bool:
    if cells.dtype != object:
        return cells.dtype.kind in "iuf"
    kinds: set[type] = set(map(type, cells))
    return bool not in kinds and all(issubclass(kind, numbers.Real | Decimal) for kind in kinds)


def as_numbers(cells: NDArray[Any], known: BoolArray, name: Hashable) -> FloatArray:
    """Return the cells that hold a value as floats, or name the first that is no number."""
    if cells.dtype.kind in "mM":
        raise ValueError(f"Column {name!r} holds dates or durations. Turn them into numbers, such as days.")
    try:
        return cells[known].astype(np.float64)
    except (TypeError, ValueError):
        for row in np.flatnonzero(known):
            try:
                float(cells[row])
            except (TypeError, ValueError):
                raise ValueError(
                    f"Column {name!r} has {str(cells[row])!r} at index {row}, but its terms need numbers. "
                    "Write a missing value as None or NaN."
                ) from None
        raise

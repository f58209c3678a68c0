"""Tables of 2^n values indexed by bitmask: their layout, and the transforms between them."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fuzzyquant._arrays import IntArray
from fuzzyquant.measures._numbers import Numbers, as_expressions, has_symbols, read_finite

#: The most elements for which a table is built: 2^24 floats take 134 MB.
MAX_TABLE_ELEMENTS = 24


def elements_in(size: int) -> int:
    """Return n for a table of 2^n values."""
    n = max(size.bit_length() - 1, 1)
    if size != 1 << n:
        nearest = "2 for 1 element" if size < 2 else f"{1 << n} for {n} elements or {2 << n} for {n + 1}"
        raise ValueError(f"The table has {size} values, but it needs one for each subset: {nearest}.")
    return n


def require_table_size(n: int, purpose: str = "A table") -> None:
    if n > MAX_TABLE_ELEMENTS:
        raise ValueError(
            f"{purpose} needs all 2^{n} subsets of {n} elements, and the limit is {MAX_TABLE_ELEMENTS} "
            "elements. Integrals, chain() and the values of single subsets need no table."
        )


def subset_sizes(n: int) -> NDArray[np.uint8]:
    return np.bitwise_count(np.arange(1 << n, dtype=np.uint32))


def bitmasks_by_size(n: int) -> IntArray:
    """List the subsets by size, and lexicographically within a size, as R's kappalab does."""
    bitmasks = np.zeros(1, dtype=np.intp)
    for element in reversed(range(n)):
        bitmasks = np.concatenate([bitmasks | 1 << element, bitmasks])
    return bitmasks[np.argsort(np.bitwise_count(bitmasks), stable=True)]


def halves(table: Numbers, element: int) -> tuple[Numbers, Numbers]:
    """Return views of the subsets without the element, and of the same subsets with it."""
    split = table.reshape(*table.shape[:-1], table.shape[-1] >> (element + 1), 2, 1 << element)
    return split[..., 0, :], split[..., 1, :]


def without_element(position: IntArray, element: int) -> IntArray:
    """Turn flat positions in either of `halves` into the bitmasks that lack the element."""
    return (position >> element << (element + 1)) | (position & ((1 << element) - 1))


def sweep(table: Numbers, combine: np.ufunc) -> Numbers:
    """Combine every subset's entry with those of its subsets, one element at a time."""
    result = np.array(table, order="C")
    for element in range(elements_in(table.shape[-1])):
        lacking, having = halves(result, element)
        if element < 3:
            # numpy is slow over a short last axis, so the first elements go column by column.
            for column in range(1 << element):
                combine(having[..., column], lacking[..., column], out=having[..., column])
        else:
            combine(having, lacking, out=having)
    return result


def _read(values: ArrayLike, name: str) -> Numbers:
    return (as_expressions if has_symbols(values) else read_finite)(values, name=name)


def mobius_transform(table: ArrayLike) -> Numbers:
    """Return the Möbius terms of any set function: what each subset adds beyond its parts.

    >>> mobius_transform([0, 0.25, 0.5, 1])
    array([0.  , 0.25, 0.5 , 0.25])

    Parameters
    ----------
    table : array_like of shape (..., 2**n)
        Values indexed by bitmask. Fractions give exact terms, and sympy symbols give expressions.

    Returns
    -------
    ndarray of shape (..., 2**n)
    """
    return sweep(_read(table, "table"), np.subtract)


def zeta_transform(terms: ArrayLike) -> Numbers:
    """Return the set function that has these Möbius terms: the inverse of `mobius_transform`.

    >>> zeta_transform([0, 0.25, 0.5, 0.25])
    array([0.  , 0.25, 0.5 , 1.  ])

    Parameters
    ----------
    terms : array_like of shape (..., 2**n)
        Möbius terms indexed by bitmask.

    Returns
    -------
    ndarray of shape (..., 2**n)
    """
    return sweep(_read(terms, "terms"), np.add)

"""Learn the measure whose Choquet integral best predicts a target."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from math import comb
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fuzzyquant._arrays import FloatArray, IntArray, as_finite
from fuzzyquant.measures import _solvers
from fuzzyquant.measures._base import Measure
from fuzzyquant.measures._elements import Names, bits, per_element, read_names
from fuzzyquant.measures._k_additive import KAdditiveMeasure
from fuzzyquant.measures._numbers import read_numbers
from fuzzyquant.measures._table import TableMeasure
from fuzzyquant.measures._transforms import bitmasks_by_size, subset_sizes, sweep, without_element

MAX_FULL_ELEMENTS = 10
MAX_PAIRWISE_ELEMENTS = 50
_MAX_CONSTRAINT_ENTRIES = 10**7
_MAX_DESIGN_ENTRIES = 10**8
# Scaling keeps the target below the inverse of this, so that its squares cannot overflow.
_FAINTEST = 1e-6


def fit_measure(
    X: ArrayLike | Mapping[str, Any],
    y: ArrayLike,
    *,
    k_additive: int | None = None,
    loss: str = "squared",
    names: Iterable[str] | None = None,
) -> Measure:
    """Return the measure whose Choquet integral of the rows of X comes nearest to y.

    >>> X = [[1, 0], [0, 1], [0.8, 0.4]]
    >>> fit_measure(X, [0.25, 0.5, 0.5]).to_table().round(6)
    array([0.  , 0.25, 0.5 , 1.  ])

    Parameters
    ----------
    X : array_like of shape (rows, n), data frame or mapping of columns
        The columns must share one scale, which is also that of y. Their labels become the names.
    y : array_like of shape (rows,)
    k_additive : int, optional
        The most elements that may interact at a time. By default there is no limit, and n may be 10 at
        most; with 3 it may be 12, and with 2 it may be 50.
    loss : {"squared", "absolute"}
        The absolute loss is less swayed by outliers.
    names : sequence of str, optional
        What the columns are called, or which columns of a data frame to use.

    Returns
    -------
    Measure
        A `TableMeasure`, or a `KAdditiveMeasure` where `k_additive` is given. It always obeys the axioms.
    """
    if loss not in ("squared", "absolute"):
        raise ValueError(f"loss is {loss!r}, but it must be 'squared' or 'absolute'.")
    if k_additive is not None and not (isinstance(k_additive, int | np.integer) and k_additive >= 1):
        raise ValueError(f"k_additive is {k_additive!r}, but it must be a whole number, at least 1, or None.")
    values, target, listed = _read_data(X, y, names)
    n = values.shape[1]
    k = min(k_additive or n, n)
    _require_size(len(values), n, k)
    if loss == "absolute":
        # No integral leaves its row's range, so the part of y beyond it costs every measure the same.
        target = np.clip(target, values.min(axis=1), values.max(axis=1))
    values, target = _standardise(values, target)
    if k <= 2:
        mixed = KAdditiveMeasure(_fit_mixture(values, target, k, loss), n, names=listed)
        return mixed if k_additive else TableMeasure(mixed.to_table(), names=listed)
    if k < n:
        return KAdditiveMeasure(_fit_terms(values, target, k, loss), n, names=listed)
    table = TableMeasure(_fit_table(values, target, loss), names=listed)
    return KAdditiveMeasure(table.mobius(), names=listed) if k_additive else table


def _read_data(X: Any, y: ArrayLike, names: Iterable[str] | None) -> tuple[FloatArray, FloatArray, Names]:
    columns, listed = per_element(X, names, name="X", select=True)
    values, target = as_finite(read_numbers(columns, name="X"), name="X"), as_finite(y, name="y")
    if values.ndim != 2 or not values.size or target.shape != values.shape[:1]:
        raise ValueError(
            f"X must have the shape (rows, n) and y the shape (rows,), with at least one row and column, "
            f"but they have {values.shape} and {target.shape}."
        )
    if not values.min() <= (middle := np.median(target)) <= values.max():
        warnings.warn(
            f"The median of y is {middle:g}, but X runs from {values.min():g} to {values.max():g}, and an "
            "integral stays within its inputs. Put X and y on one scale.",
            stacklevel=3,
        )
    return values, target, read_names(listed, values.shape[1])


def _standardise(values: FloatArray, target: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Centre each row and scale them all, which the integral follows, to bring the solvers near 0 and 1."""
    for shift in np.min, np.mean:  # The minimum goes first, to leave a flat row exactly 0.
        centre = shift(values, axis=1)
        values, target = values - centre[:, None], target - centre
    scale = max(abs(values).max(), _FAINTEST * abs(target).max()) or 1.0
    return values / scale, target / scale


def _require_size(rows: int, n: int, k: int) -> None:
    if k <= 2:
        parameters, fits = n**k, k == 1 or n <= MAX_PAIRWISE_ELEMENTS
    else:
        parameters = sum(comb(n, size) for size in range(1, k + 1)) if n <= 20 else 1
        fits = (n << (n - 1)) * parameters <= _MAX_CONSTRAINT_ENTRIES and n <= 20
    if not fits:
        raise ValueError(
            f"{n} columns are too many for a {'full' if k == n else f'{k}-additive'} measure. The limits are "
            f"{MAX_FULL_ELEMENTS} for a full one, 12 with k_additive=3, and {MAX_PAIRWISE_ELEMENTS} with "
            "k_additive=2; k_additive=1 has none."
        )
    if rows * parameters > _MAX_DESIGN_ENTRIES:
        raise ValueError(
            f"{rows:,} rows are too many for {parameters:,} parameters. Fit on a sample of at most "
            f"{_MAX_DESIGN_ENTRIES // parameters:,}."
        )


def _fit_mixture(values: FloatArray, target: FloatArray, k: int, loss: str) -> dict[tuple[int, ...], float]:
    """Fit a mixture of single values and of the minima and maxima of pairs: any 2-additive measure is one."""
    from scipy.sparse import eye_array

    n = values.shape[1]
    i, j = np.triu_indices(n if k == 2 else 0, 1)
    design = np.hstack(
        [values, np.minimum(values[:, i], values[:, j]), np.maximum(values[:, i], values[:, j])]
    )
    if loss == "squared":
        weights = _solvers.least_squares_mixture(design, target)
    else:
        size = design.shape[1]
        weights = np.maximum(_solvers.least_absolute(design, target, eye_array(size), np.zeros(size), 1.0), 0)
    alone, minima, maxima = np.split(weights / weights.sum(), [n, n + len(i)])
    # The maximum of a pair is its sum less its minimum.
    alone = alone + np.bincount(i, maxima, n) + np.bincount(j, maxima, n)
    subsets = [*((element,) for element in range(n)), *zip(i.tolist(), j.tolist(), strict=True)]
    return dict(zip(subsets, [*alone.tolist(), *(minima - maxima).tolist()], strict=True))


def _steps(n: int) -> tuple[IntArray, IntArray]:
    """Return every pair of subsets that differ by one element, as the smaller and the larger bitmasks."""
    small = np.concatenate([without_element(np.arange(1 << (n - 1)), element) for element in range(n)])
    return small, small | np.repeat(1 << np.arange(n), 1 << (n - 1))


# Both fits below solve for the departure from the plain mean, whose every step is 1 / n.


def _fit_table(values: FloatArray, target: FloatArray, loss: str) -> FloatArray:
    n = values.shape[1]
    order = np.argsort(-values, axis=1)
    design = np.zeros((len(values), 1 << n))
    drops = -np.diff(np.take_along_axis(values, order, axis=1), axis=1)
    np.put_along_axis(design, np.cumsum(1 << order[:, :-1], axis=1), drops, axis=1)
    small, large = _steps(n)
    rows = np.zeros((len(small), 1 << n))
    rows[np.arange(len(rows)), large], rows[np.arange(len(rows)), small] = 1, -1
    solve = _solvers.least_squares if loss == "squared" else _solvers.least_absolute
    table = subset_sizes(n) / n
    table[1:-1] += solve(design[:, 1:-1], target, rows[:, 1:-1], np.full(len(rows), -1 / n))
    # A solver meets its constraints only to its own tolerance.
    return sweep(np.clip(table, 0, 1), np.maximum)


def _fit_terms(values: FloatArray, target: FloatArray, k: int, loss: str) -> dict[tuple[int, ...], float]:
    from scipy.linalg import null_space

    n = values.shape[1]
    bitmasks = bitmasks_by_size(n)[1 : sum(comb(n, size) for size in range(k + 1))]
    subsets = [bits(bitmask) for bitmask in bitmasks]
    design = np.column_stack([values[:, subset].min(axis=1) for subset in subsets])
    small, large = _steps(n)
    rows = ((bitmasks & ~large[:, None] == 0) & (bitmasks & ~small[:, None] != 0)).astype(np.float64)
    floor = np.full(len(rows), -1 / n)
    if loss == "squared":
        basis = null_space(np.ones((1, len(subsets))))
        terms = basis @ _solvers.least_squares(design @ basis, target, rows @ basis, floor)
    else:
        terms = _solvers.least_absolute(design, target, rows, floor, 0.0)
    terms[:n] -= terms.sum() / n
    # Shrinking towards the mean takes up whatever the solver's tolerance let through.
    terms /= max(1.0, -n * (rows @ terms).min())
    terms[:n] += 1 / n
    return dict(zip(subsets, terms.tolist(), strict=True))

"""Sugeno's λ-measure, solved in log space so that thousands of densities do not underflow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fuzzyquant._arrays import TOLERANCE, BoolArray, FloatArray, IntArray
from fuzzyquant.measures._base import BLOCK, Measure
from fuzzyquant.measures._elements import per_element
from fuzzyquant.measures._numbers import (
    Numbers,
    frozen,
    gather,
    has_symbols,
    read_degrees,
    refuse,
    to_floats,
    unwrap,
)
from fuzzyquant.measures._weighted import AdditiveMeasure, subset_sums

# Standing in for λ = 0, this makes the general formulas give the additive measure to the last bit.
_VANISHING = 2.0**-200
_LARGEST_LOG = 700.0


def _solve(densities: FloatArray) -> FloatArray:
    """Return each row's λ, the root other than 0 of ``1 + λ = Π(1 + λ g)``."""
    surplus = densities.sum(axis=1) - 1
    certain = (densities == 1).any(axis=1)
    result = np.where(certain & (surplus > TOLERANCE), -1.0, 0.0)
    rows = np.flatnonzero((abs(surplus) > TOLERANCE) & ~certain)
    if len(rows):
        result[rows] = np.expm1(_newton(densities[rows], surplus[rows]))
    return result


def _newton(g: FloatArray, surplus: FloatArray) -> FloatArray:
    """Find the root t = ln(1 + λ) of the convex ``h(t) = Σ ln(1 + g (e^t - 1)) - t``.

    From beyond the root Newton's method closes in without overshooting, and one step from anywhere past
    the minimum of h lands beyond the root.
    """
    two_largest = np.log(np.partition(g, -2, axis=1)[:, -2:]).sum(axis=1)
    bound = np.where(surplus > 0, np.log1p(-g).sum(axis=1), np.minimum(-two_largest, _LARGEST_LOG))
    low, high = np.minimum(bound, 0), np.maximum(bound, 0)
    # The first guess is exact where all the densities are small, to the second order in the surplus.
    total = g.sum(axis=1)
    with np.errstate(over="ignore"):
        t = np.clip(-2 * np.log(total) * total / (g * (1 - g)).sum(axis=1), low, high)
    active = np.arange(len(g))
    for iteration in range(200):
        now, rows = t[active], g[active]
        scaled = rows * np.expm1(now)[:, None]
        height = np.log1p(scaled).sum(axis=1) - now
        slope = (rows / (1 + scaled)).sum(axis=1) * np.exp(now) - 1
        beyond = slope * now > 0
        step = np.divide(height, slope, out=np.zeros_like(now), where=beyond)
        t[active] = new = np.clip(np.where(beyond, now - step, bound[active]), low[active], high[active])
        # Once rounding stops the steps from closing in, there is nothing more to gain.
        active = active[(abs(now) - abs(new) > 1e-15 * abs(now)) | (iteration == 0)]
        if not len(active):
            break
    return np.where(t >= _LARGEST_LOG, np.inf, t)


class LambdaMeasure(Measure):
    """Sugeno's λ-measure, in which ``μ(A ∪ B) = μ(A) + μ(B) + λ μ(A) μ(B)`` for disjoint subsets.

    >>> m = LambdaMeasure([0.1, 0.2, 0.3])
    >>> print(round(m.lambda_, 4), round(m.of({0, 1}), 6))
    3.1091 0.362182

    λ is irrational in general, so this family computes in floats, unless a density is a sympy expression.

    Parameters
    ----------
    densities : array_like of shape (..., n), or mapping from names
        The measure of each element alone, in [0, 1]. Two must be positive, unless one is 1.
    names : sequence of str, optional

    Attributes
    ----------
    lambda_ : float, or ndarray of shape (...)
        The one value, at least -1, that makes the whole set measure 1. It is positive where the densities
        sum to less than 1, and negative where they sum to more.
    """

    _parameters = ("densities", "_lambda")
    _why_valid = "its densities lie in [0, 1], and λ ≥ -1 is solved to make the whole set measure 1"

    def __init__(
        self, densities: ArrayLike | Mapping[str, Any], *, names: Iterable[str] | None = None
    ) -> None:
        densities, names = per_element(densities, names, name="densities")
        if has_symbols(densities):
            from fuzzyquant.measures._families import as_lambda

            as_lambda(self, densities, names)
            return
        self.densities = g = frozen(to_floats(read_degrees(densities, name="densities")))
        super().__init__(g.shape[-1], names)
        total = g.sum(axis=-1)
        stuck = ((g > 0).sum(axis=-1) < 2) & (total < 1 - TOLERANCE)
        refuse(total, stuck, "The sum of densities", "no λ brings it to 1 unless two densities are positive")
        rows, step = g.reshape(-1, self.n), max(BLOCK // self.n, 1)
        solved = np.empty(len(rows))
        for start in range(0, len(rows), step):
            solved[start : start + step] = _solve(rows[start : start + step])
        self._lambda = frozen(solved.reshape(*g.shape[:-1], 1))
        refuse(total, np.isinf(self._lambda[..., 0]), "The sum of densities", "so little makes λ overflow")

    @property
    def lambda_(self) -> Any:
        return unwrap(self._lambda[..., 0])

    def _nonzero_lambda(self) -> FloatArray:
        return np.where(self._lambda == 0, _VANISHING, self._lambda)

    def _logs(self, fraction: float = 1.0) -> FloatArray:
        """Return ln(1 + λ g) for a fraction of each density. These add up over a subset."""
        with np.errstate(divide="ignore"):
            return np.asarray(np.log1p(self.densities * (fraction * self._nonzero_lambda())))

    def _values(self, masks: BoolArray) -> Numbers:
        logs = self._logs()
        inside, outside = np.where(masks, logs, 0).sum(axis=-1), np.where(masks, 0, logs).sum(axis=-1)
        return np.asarray(abs(np.expm1(inside) / np.expm1(inside + outside)))

    def _chain(self, order: IntArray) -> Numbers:
        grown = np.expm1(np.cumsum(gather(self._logs(), order), axis=-1))
        return np.asarray(abs(grown / grown[..., -1:]))

    def _table(self) -> Numbers:
        grown = np.expm1(subset_sums(self._logs()))
        return np.asarray(abs(grown / grown[..., -1:]))

    def _diagonal(self) -> Iterator[tuple[float, FloatArray, FloatArray]]:
        """Yield a quadrature of t in (0, 1): its weight, ``Σ ln(1 + λ g t)`` and ``g / (1 + λ g t)``.

        The indices are integrals of polynomials of degree n in t, for which Gauss's rule is exact.
        """
        from scipy.special import roots_legendre

        nodes, weights = roots_legendre(self.n // 2 + 1)
        for t, weight in zip((nodes + 1) / 2, weights / 2, strict=True):
            logs = self._logs(t)
            yield weight, logs.sum(axis=-1, keepdims=True), self.densities * np.exp(-logs)

    def _shapley(self) -> Numbers:
        return np.asarray(sum(weight * np.exp(total) * each for weight, total, each in self._diagonal()))

    def _banzhaf(self) -> Numbers:
        logs = self._logs(0.5)
        return np.asarray(self.densities * np.exp(logs.sum(axis=-1, keepdims=True) - logs))

    def _interaction(self) -> Numbers:
        roots = np.stack(
            [np.sqrt(w) * np.exp(total / 2) * each for w, total, each in self._diagonal()], axis=-1
        )
        pairs = self._lambda[..., None] * (roots @ np.swapaxes(roots, -1, -2))
        return np.where(np.eye(self.n, dtype=bool), 0.0, pairs)

    def _orness(self) -> Numbers:
        area = sum(weight * np.expm1(total) for weight, total, _ in self._diagonal()) / self._nonzero_lambda()
        return np.asarray(((self.n + 1) * area[..., 0] - 1) / (self.n - 1))

    def _entropy(self) -> Numbers:
        if not self._lambda.any():
            return AdditiveMeasure(self.densities)._entropy()
        return super()._entropy()

    def _known_properties(self) -> dict[str, str]:
        facts = [
            ("additive", "λ = 0", self._lambda == 0),
            ("supermodular", "λ ≥ 0", self._lambda >= 0),
            ("submodular", "λ ≤ 0", self._lambda <= 0),
            ("symmetric", "its densities are equal", self.densities == self.densities[..., :1]),
        ]
        return {name: reason for name, reason, holds in facts if holds.all()}

    def _in_fractions(self) -> Self:
        return self

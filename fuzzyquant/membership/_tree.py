"""The membership function, and the nodes that build one from others."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from fuzzyquant import _notation
from fuzzyquant._arrays import FloatArray
from fuzzyquant._expression import Expression
from fuzzyquant.norms import Connective


class Membership(Expression):
    """A fuzzy set of numbers: call it for degrees, and compose it with ``&``, ``|``, ``~`` and ``**``.

    >>> import fuzzyquant as fq
    >>> tall = fq.ramp(170, 190)
    >>> tall([160, 180, 200])
    array([0. , 0.5, 1. ])
    >>> fq.very(tall) & ~fq.triangle(180, 190, 200)
    very(ramp(170, 190)) & ~triangle(180, 190, 200)

    Build one with a shape such as `ramp`, or wrap your own function with `custom`. It is immutable,
    and equal to another that is built in the same way.
    """

    @property
    def _tree(self) -> Membership:
        return self

    @property
    def _domain(self) -> tuple[float, float]:
        return -math.inf, math.inf

    @property
    def _operands(self) -> tuple[Membership, ...]:
        return ()

    @property
    def _opaque(self) -> bool:
        """Whether some part is the user's own function, and so has no formula."""
        return any(operand._opaque for operand in self._operands)

    def _jumps(self) -> set[float]:
        """Return the points where a shape in it jumps."""
        return {point for operand in self._operands for point in operand._jumps()}

    def _landmarks(self) -> set[Fraction]:
        """Return the breakpoints, and points that frame each smooth shape, for grids and plots."""
        return {point for operand in self._operands for point in operand._landmarks()}

    @abstractmethod
    def _reflected(self, total: Fraction) -> Membership:
        """Return x ↦ self(total − x)."""

    @abstractmethod
    def _directions(self, low: float | Fraction, high: float | Fraction) -> set[int]:
        """Return the ways it may move on [low, high], read from its structure: 1 is up, −1 down."""

    def _joined(self, other: Any, connective: Connective) -> Membership:
        if not isinstance(other, Membership):
            raise TypeError(
                f"A membership function combines only with another, not with {other!r}. "
                "Make a quantifier of it with Quantifier(...), or wrap a function with custom(...)."
            )
        return Join(self, other, connective)

    def _raised(self, exponent: Fraction) -> Membership:
        return Power(self, exponent)

    def _intensified(self) -> Membership:
        return Intensified(self)

    def _negated(self) -> Membership:
        return Not(self)


def grid(trees: Iterable[Membership], low: float, high: float, steps: int) -> FloatArray:
    """Return sorted points of [low, high]: every landmark, and equal steps between neighbours.

    An infinite end is replaced by a point well past the last landmark.
    """
    marks = {float(mark) for tree in trees for mark in tree._landmarks()}
    stops = sorted({mark for mark in marks | {low, high} if low <= mark <= high and math.isfinite(mark)})
    stops = stops or [0.0]
    reach = max(stops[-1] - stops[0], 1.0)
    ends = np.array([stops[0] - reach] * math.isinf(low) + stops + [stops[-1] + reach] * math.isinf(high))
    return np.unique(np.append(np.linspace(ends[:-1], ends[1:], steps, endpoint=False), ends[-1]))


@dataclass(frozen=True, repr=False)
class _Unary(Membership):
    operand: Membership

    @property
    def _operands(self) -> tuple[Membership, ...]:
        return (self.operand,)

    def _directions(self, low: float | Fraction, high: float | Fraction) -> set[int]:
        return self.operand._directions(low, high)


@dataclass(frozen=True, repr=False)
class Not(_Unary):
    def _evaluate(self, x: FloatArray) -> FloatArray:
        degrees = self.operand._evaluate(x)
        return np.subtract(1.0, degrees, out=degrees)

    def _negated(self) -> Membership:
        return self.operand

    def _reflected(self, total: Fraction) -> Membership:
        return Not(self.operand._reflected(total))

    def _directions(self, low: float | Fraction, high: float | Fraction) -> set[int]:
        return {-way for way in self.operand._directions(low, high)}

    def __repr__(self) -> str:
        return _notation.code_not(repr(self.operand))


@dataclass(frozen=True, repr=False)
class Power(_Unary):
    exponent: Fraction

    @cached_property
    def _exponent(self) -> float:
        return float(self.exponent)

    def _evaluate(self, x: FloatArray) -> FloatArray:
        degrees = self.operand._evaluate(x)
        degrees **= self._exponent
        return degrees

    def _reflected(self, total: Fraction) -> Membership:
        return Power(self.operand._reflected(total), self.exponent)

    def __repr__(self) -> str:
        return _notation.code_power(repr(self.operand), self.exponent)


@dataclass(frozen=True, repr=False)
class Intensified(_Unary):
    def _evaluate(self, x: FloatArray) -> FloatArray:
        degrees = self.operand._evaluate(x)
        return np.where(degrees <= 0.5, 2 * degrees**2, 1 - 2 * (1 - degrees) ** 2)

    def _reflected(self, total: Fraction) -> Membership:
        return Intensified(self.operand._reflected(total))

    def __repr__(self) -> str:
        from fuzzyquant.membership._linear import Ramp

        if isinstance(self.operand, Ramp):
            return repr(self.operand).replace("ramp", "s_curve")
        return f"intensify({self.operand!r})"


@dataclass(frozen=True, repr=False)
class Join(Membership):
    left: Membership
    right: Membership
    connective: Connective

    @property
    def _operands(self) -> tuple[Membership, ...]:
        return self.left, self.right

    def _evaluate(self, x: FloatArray) -> FloatArray:
        return self.connective._apply(self.left._evaluate(x), self.right._evaluate(x))

    def _reflected(self, total: Fraction) -> Membership:
        return Join(self.left._reflected(total), self.right._reflected(total), self.connective)

    def _directions(self, low: float | Fraction, high: float | Fraction) -> set[int]:
        # Every connective is non-decreasing in both of its arguments.
        return self.left._directions(low, high) | self.right._directions(low, high)

    def __repr__(self) -> str:
        return _notation.code_join(repr(self.left), repr(self.right), self.connective)

"""Interval arithmetic on fractions: exact where it can be, and rounded outwards elsewhere."""

from __future__ import annotations

import decimal
import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

#: A float here is always an infinity.
Bound: TypeAlias = Fraction | float

_EXACT_BITS = 600  # longer fractions are rounded, since their cost grows with each product
_KEPT_BITS = 160
# The decimal module rounds ln and exp correctly, which makes the margin below a rigorous one.
_DECIMAL = decimal.Context(prec=40, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
_MARGIN = Fraction(1, 10**37)
_LARGEST_LOG = 3000
_HUGE = Fraction(2**4000)  # below exp(_LARGEST_LOG)


@dataclass(frozen=True, slots=True)
class Interval:
    """The numbers from low to high."""

    low: Bound
    high: Bound

    def __add__(self, other: Interval) -> Interval:
        return Interval(_plus(self.low, other.low, -math.inf), _plus(self.high, other.high, math.inf))

    def __mul__(self, other: Interval) -> Interval:
        if self.low >= 0 and other.low >= 0:
            low, high = _times(self.low, other.low), _times(self.high, other.high)
        else:
            corners = [_times(a, b) for a in (self.low, self.high) for b in (other.low, other.high)]
            low, high = min(corners), max(corners)
        return Interval(_shortened(low, -1), _shortened(high, 1))

    def scaled(self, factor: Fraction) -> Interval:
        ends = _times(self.low, factor), _times(self.high, factor)
        return Interval(*ends) if factor >= 0 else Interval(ends[1], ends[0])

    def __pow__(self, exponent: Fraction) -> Interval:
        """Raise the part of the interval that is not negative."""
        low, high = max(self.low, ZERO.low), max(self.high, ZERO.low)
        if exponent == 1:
            return Interval(low, high)
        if exponent < 0:
            low, high = high, low
        return Interval(_power(low, exponent).low, _power(high, exponent).high)

    def exp(self) -> Interval:
        return Interval(_exp(self.low).low, _exp(self.high).high)


def point(value: Bound) -> Interval:
    return Interval(value, value)


ZERO, ONE = point(Fraction(0)), point(Fraction(1))


def _plus(a: Bound, b: Bound, outwards: float) -> Bound:
    return outwards if isinstance(a, float) or isinstance(b, float) else a + b


def _times(a: Bound, b: Bound) -> Bound:
    if not (isinstance(a, float) or isinstance(b, float)):
        return a * b
    if a == 0 or b == 0:
        return ZERO.low
    return math.inf if (a > 0) == (b > 0) else -math.inf


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _shortened(value: Bound, way: int) -> Bound:
    if isinstance(value, float) or _bits(value) <= _EXACT_BITS:
        return value
    unit = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length() - _KEPT_BITS)
    return way * -(-way * value // unit) * unit


def _integer_root(number: int, degree: int) -> int | None:
    if number.bit_length() <= degree:
        return number if number <= 1 else None
    root = 1 << -(-number.bit_length() // degree)
    while (better := ((degree - 1) * root + number // root ** (degree - 1)) // degree) < root:
        root = better
    return root if root**degree == number else None


def rational_power(base: Fraction, exponent: Fraction) -> Fraction | None:
    """Return a positive number's power, if that is a fraction of moderate length."""
    if base == 1:
        return base
    if _bits(base) * abs(exponent.numerator) > _EXACT_BITS * exponent.denominator and abs(exponent) != 1:
        return None
    if exponent.denominator == 1:
        return base**exponent.numerator
    below = _integer_root(base.denominator, exponent.denominator)
    above = below and _integer_root(base.numerator, exponent.denominator)
    return Fraction(above, below) ** exponent.numerator if above and below else None


def _decimal(value: Fraction) -> decimal.Decimal:
    return _DECIMAL.divide(value.numerator, value.denominator)


@lru_cache(maxsize=4096)
def _power(base: Bound, exponent: Fraction) -> Interval:
    if exponent == 0:
        return ONE
    if isinstance(base, float) or base == 0:
        return Interval(_HUGE, math.inf) if (base == 0) == (exponent < 0) else ZERO
    if (exact := rational_power(base, exponent)) is not None:
        return point(exact)
    logarithm = Fraction(_DECIMAL.ln(_decimal(base)))
    error = (abs(logarithm) + 1) * _MARGIN
    low, high = logarithm - error, logarithm + error
    # Keeping the logarithm's sign keeps a degree's power from passing 1.
    bounds = Interval(max(low, ZERO.low), high) if base > 1 else Interval(low, min(high, ZERO.low))
    return bounds.scaled(exponent).exp()


@lru_cache(maxsize=4096)
def _exp(value: Bound) -> Interval:
    if value == 0:
        return ONE
    if isinstance(value, float) or abs(value) > _LARGEST_LOG:
        return Interval(_HUGE, math.inf) if value > 0 else Interval(ZERO.low, 1 / _HUGE)
    nearest = Fraction(_DECIMAL.exp(_decimal(value)))
    error = (math.ceil(abs(value)) + 1) * _MARGIN
    low, high = nearest * (1 - error), nearest * (1 + error)
    return Interval(max(low, ONE.low), high) if value > 0 else Interval(low, min(high, ONE.low))

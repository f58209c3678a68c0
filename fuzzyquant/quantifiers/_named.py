"""The quantifiers that have names."""

from __future__ import annotations

from fractions import Fraction

from fuzzyquant._numbers import Number, as_code, as_text, plain
from fuzzyquant._symbols import Parameter, certain_sign, parameter, symbols_in
from fuzzyquant.membership import Membership, ramp, step, triangle
from fuzzyquant.quantifiers._quantifier import Quantifier


def _named(code: str, membership: Membership, name: str | None = None) -> Quantifier:
    return Quantifier._written(membership, False, name or code, code)


most = _named("most", ramp(0.3, 0.8))
"""Zadrożny and Kacprzyk's "most": 0 up to 30%, and 1 from 80%."""
identity = _named("identity", ramp(0, 1))
"""As true as the proportion is large."""
for_all = _named("for_all", step(1), "all")
"""True only of the whole."""
exists = _named("exists", step(0, inclusive=False), "some")
"""True of any proportion above 0."""
few = _named("few", ramp(0.4, 0.1))
"""1 up to 10%, and 0 from 40%."""
many = _named("many", ramp(0.2, 0.6))
"""0 up to 20%, and 1 from 60%."""
almost_all = _named("almost_all", ramp(0.7, 0.95), "almost all")
"""0 up to 70%, and 1 from 95%."""


def _amount(function: str, proportion: Number | None, count: Number | None) -> tuple[Fraction, bool]:
    """Return the amount, and whether it is a count."""
    if (proportion is None) == (count is None):
        raise TypeError(f"Give a proportion, as in {function}(0.6), or a count, as in {function}(count=3).")
    if count is not None:
        if certain_sign(amount := parameter(count, "count")) == -1:
            raise ValueError(f"count must be at least 0, not {as_text(amount)}.")
        return amount, True
    amount = parameter(proportion, "proportion")
    if not symbols_in(amount) and not 0 <= amount <= 1:
        hint = f" For a count, write {function}(count={as_code(amount)})." * (amount > 1)
        raise ValueError(f"A proportion must lie in [0, 1], not {as_text(amount)}.{hint}")
    return amount, False


def spoken(amount: Fraction, absolute: bool) -> str:
    """Write an amount so that a phrase reads it back as the same kind."""
    if symbols_in(amount):
        return as_text(amount)
    if absolute:
        return as_text(amount) + " items" * (0 < amount < 1)
    return as_text(amount) if isinstance(plain(100 * amount), Fraction) else f"{as_text(100 * amount)}%"


def _crisp(
    function: str, proportion: Number | None, count: Number | None, *, rising: bool, inclusive: bool
) -> Quantifier:
    amount, absolute = _amount(function, proportion, count)
    return Quantifier._written(
        step(amount, rising=rising, inclusive=inclusive),
        absolute,
        f"{function.replace('_', ' ')} {spoken(amount, absolute)}",
        f"{function}({'count=' * absolute}{as_code(amount)})",
    )


def at_least(proportion: Number | None = None, *, count: Number | None = None) -> Quantifier:
    """Return the crisp quantifier that is true from a proportion, or a count, upwards.

    >>> at_least(0.6)([0.5, 0.6]), at_least(count=3)([2, 3])
    (array([0., 1.]), array([0., 1.]))
    """
    return _crisp("at_least", proportion, count, rising=True, inclusive=True)


def at_most(proportion: Number | None = None, *, count: Number | None = None) -> Quantifier:
    """Return the crisp quantifier that is true up to a proportion, or a count.

    >>> at_most(count=3)([3, 4])
    array([1., 0.])
    """
    return _crisp("at_most", proportion, count, rising=False, inclusive=True)


def more_than(proportion: Number | None = None, *, count: Number | None = None) -> Quantifier:
    """Return the crisp quantifier that is true strictly above a proportion, or a count.

    >>> more_than(0.5)([0.5, 0.51])
    array([0., 1.])
    """
    return _crisp("more_than", proportion, count, rising=True, inclusive=False)


def fewer_than(proportion: Number | None = None, *, count: Number | None = None) -> Quantifier:
    """Return the crisp quantifier that is true strictly below a proportion, or a count.

    >>> fewer_than(count=3)([2, 3])
    array([1., 0.])
    """
    return _crisp("fewer_than", proportion, count, rising=False, inclusive=False)


def usual_spread(amount: Parameter, absolute: bool) -> Parameter | None:
    if not absolute:
        return Fraction(1, 10)
    return None if symbols_in(amount) else max(amount / 5, Fraction(2))


def about(
    proportion: Number | None = None, *, count: Number | None = None, spread: Number | None = None
) -> Quantifier:
    """Return the triangle that is 1 at a proportion, or a count, and 0 from `spread` away.

    >>> about(count=5, spread=2)([3, 4, 5])
    array([0. , 0.5, 1. ])

    By default the spread is 0.1 for a proportion. For a count it is a fifth of it, and at least 2.
    """
    amount, absolute = _amount("about", proportion, count)
    usual = usual_spread(amount, absolute)
    if usual is None and spread is None:
        raise ValueError(f"The usual spread depends on the count, so with {amount} give a spread too.")
    width: Parameter = usual if spread is None else parameter(spread, "spread", above_zero=True)
    return Quantifier._written(
        triangle(amount - width, amount, amount + width),
        absolute,
        f"about {spoken(amount, absolute)}" + f" ± {spoken(width, absolute)}" * (width != usual),
        f"about({'count=' * absolute}{as_code(amount)}, spread={as_code(width)})",
    )


def power_quantifier(exponent: Number) -> Quantifier:
    """Return Yager's x ↦ x^exponent: near "exists" for a small exponent, near "for all" for a large one.

    >>> power_quantifier(2)(0.5)
    0.25

    Its orness is ``1 / (1 + exponent)``.
    """
    power = parameter(exponent, "exponent", above_zero=True)
    return _named(f"power_quantifier({as_code(power)})", ramp(0, 1) ** power, f"power({as_text(power)})")

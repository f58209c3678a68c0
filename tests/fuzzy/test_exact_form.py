from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Piecewise, Rational

import fuzzyquant as fq
from fuzzyquant import strategies
from fuzzyquant.symbolic._intervals import Interval, point

x = sympy.Symbol("x")


def exact_values(term, points):
    formula = term.to_sympy()
    if not isinstance(formula, Piecewise):
        assert isinstance(term, fq.Membership)
        return [float(formula.xreplace({x: at}).evalf(30)) for at in points]
    assert formula.free_symbols <= {x}
    cases = (next(value for value, holds in formula.args if holds.subs(x, at)) for at in points)
    return [float(value.xreplace({x: at}).evalf(30)) for value, at in zip(cases, points, strict=True)]


@settings(max_examples=40)
@given(strategies.quantifiers())
def test_numeric_and_exact_forms_agree_at_and_between_breakpoints(q):
    points = [Rational(k, 40) for k in range(41)]
    # A square root turns a rounding error of 1e-16 beside a zero into 1e-8.
    np.testing.assert_allclose(q(points), exact_values(q, points), atol=1e-7)


@settings(max_examples=20)
@given(strategies.memberships(-5, 5, max_depth=2) | strategies.quantifiers(absolute=True, max_depth=2))
def test_they_agree_on_unbounded_domains(term):
    points = [Rational(k, 2) for k in range(0 if isinstance(term, fq.Quantifier) else -12, 23)]
    np.testing.assert_allclose(term(points), exact_values(term, points), atol=1e-7)


@pytest.mark.parametrize(
    ("term", "cases"),
    [
        (fq.identity, [(x, x <= 1)]),
        (fq.exists, [(0, x <= 0), (1, True)]),
        (fq.for_all, [(0, x < 1), (1, True)]),
        (fq.at_least(0.1), [(0, x < Rational(1, 10)), (1, True)]),
        (fq.identity & ~fq.identity, [(x, x <= Rational(1, 2)), (1 - x, True)]),
        (fq.very(fq.identity) & fq.identity, [(x**2, x <= 1)]),
        (fq.very(fq.identity) | fq.very(~fq.identity), [((x - 1) ** 2, x <= Rational(1, 2)), (x**2, True)]),
        (fq.somewhat(fq.very(~fq.identity)), [(1 - x, x <= 1)]),
        (fq.Quantifier(fq.gaussian(1, 1), absolute=True), [(sympy.exp(-((x - 1) ** 2) / 2), x >= 0)]),
    ],
    ids=lambda value: repr(value) if callable(value) else "",
)
def test_the_formula_is_the_one_you_would_write(term, cases):
    assert [tuple(case) for case in term.to_sympy().args] == cases


def test_the_formula_serves_sympys_own_tools():
    t = sympy.Symbol("t", nonnegative=True)
    assert sympy.integrate(fq.most.to_sympy(t), (t, 0, 1)) == Rational(9, 20)
    q, points = fq.very(fq.most) & ~fq.almost_all, np.linspace(0, 1, 41)
    np.testing.assert_allclose(sympy.lambdify(x, q.to_sympy())(points), q(points), atol=1e-14)
    assert q.to_sympy().subs(x, Rational(11, 20)) == Rational(1, 4)


def test_notebooks_get_latex_unless_there_is_no_formula():
    assert r"\begin{cases}" in fq.most._repr_latex_()
    mine = fq.Quantifier(fq.custom(np.sqrt))
    assert mine._repr_latex_() is None
    with pytest.raises(ValueError, match="your own function"):
        (mine & fq.most).to_sympy()


@given(st.fractions(Fraction(1, 10**6), 100, max_denominator=10**6), st.fractions(-9, 9, max_denominator=12))
def test_intervals_hold_the_true_power_and_exponential_tightly(base, exponent):
    for bounds, value in (
        (point(base) ** exponent, sympy.Pow(Rational(base), Rational(exponent), evaluate=False)),
        (point(base * exponent).exp(), sympy.exp(Rational(base * exponent))),
        (Interval(base, base) ** Fraction(40) * point(base) ** Fraction(21), Rational(base) ** 61),
    ):
        true = Fraction(str(value.evalf(80)))
        slack = true / 10**75
        assert bounds.low - slack <= true <= bounds.high + slack
        assert bounds.high - bounds.low <= true / 10**30

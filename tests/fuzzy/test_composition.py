"""Rescaling, mixtures, the newer phrases, and very large expressions."""

import subprocess
import sys
from functools import reduce
from operator import or_

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import fuzzyquant as fq
from fuzzyquant import strategies

POINTS = np.linspace(0, 1, 11)
SHALLOW = strategies.quantifiers(max_depth=1)


def by_formula(q, points):
    formula = q.to_sympy(x := sympy.Symbol("x"))
    return [float(formula.subs(x, sympy.Rational(str(point)))) for point in points]


def test_a_normalized_sigmoid_drives_an_owa():
    sigmoid = fq.Quantifier(fq.sigmoid(0.4, 10))
    q, values = sigmoid.normalized(), sigmoid(POINTS)
    assert q(POINTS) == pytest.approx((values - values[0]) / (values[-1] - values[0]))
    assert q.is_regular().holds is q.dual().is_regular().holds is True
    assert q.antonym()(POINTS) == pytest.approx(q(1 - POINTS))
    assert fq.owa([0, 1], q) == pytest.approx(q(0.5))
    assert by_formula(q, [0, 0.3, 1]) == pytest.approx(q([0, 0.3, 1]))
    counts = fq.Quantifier(fq.ramp(-2, 8), absolute=True).normalized(total=4)
    assert counts([0, 2, 4, 9]) == pytest.approx([0, 0.5, 1, 1])


@settings(max_examples=15)
@given(SHALLOW, SHALLOW, st.integers(0, 3))
def test_a_mixture_is_the_weighted_mean(first, second, weight):
    q, points = fq.mixture([first, second], [weight, 2]), [0, 0.33, 0.71, 1]
    assert q(points) == pytest.approx((weight * first(points) + 2 * second(points)) / (weight + 2))
    assert by_formula(q, points) == pytest.approx(q(points), abs=1e-7)
    assert q.implies(first | second).holds
    assert fq.from_json(fq.to_json(q)) == q


def test_a_mixture_is_proved_about_piece_by_piece():
    assert fq.mixture([fq.most, fq.few], [2, 1]).is_nondecreasing().holds is False
    assert fq.mixture({"most": 0.1, "many": 0.7, "some": 0.2}).is_regular().holds
    assert fq.mixture([fq.ramp(0, 1), fq.ramp(1, 0)]).alpha_cut(0.5) == [(-np.inf, np.inf)]


@pytest.mark.parametrize(
    ("phrase", "points", "expected"),
    [
        ("a few", [0, 0.1, 0.4], [0, 1, 0]),
        ("nearly all", [0.7, 0.95], [0, 1]),
        ("more or less most", [0.425], [0.5]),
        ("few or more or less half", [0, 0.5, 0.55], [1, 1, 0.5]),
        ("at least about 60%", [0.5, 0.55, 0.6, 1], [0, 0.5, 1, 1]),
        ("at most about 10 ± 4", [0, 10, 12, 14], [1, 1, 0.5, 0]),
        ("normalized ramp(0, 2)", [0.5, 1], [0.5, 1]),
        ("very mixture(most: 3, few or all)", [0, 1], [1 / 16, 1]),
    ],
)
def test_a_phrase_means_what_it_says_and_reads_back(phrase, points, expected):
    q = fq.parse_quantifier(phrase)
    assert q(points) == pytest.approx(expected)
    assert fq.parse_quantifier(str(q)) == eval(repr(q), vars(fq).copy()) == q


def test_a_thousand_shapes_join():
    union = reduce(or_, (fq.triangle(i, i + 1, i + 2) for i in range(1000)))
    assert union([-1, 500.5, 1000]).tolist() == [0, 0.5, 1]
    assert fq.from_json(fq.to_json(union)) == union


def test_doubling_gives_a_result_or_meets_a_stated_limit():
    assert reduce(lambda q, _: q | q, range(20), fq.most).equals(fq.most).holds
    with pytest.raises(ValueError, match="limits are 200 and 20,000"):
        reduce(lambda q, _: q.or_(q, norm="product"), range(20), fq.most)
    with pytest.raises(ValueError, match="201 deep"):
        reduce(lambda q, _: fq.very(q), range(1000), fq.most)
    with pytest.raises(ValueError, match="exponents up to 1,000,000"):
        (fq.most**10**12).to_sympy()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: fq.few.normalized(), "does not rise"),
        (lambda: fq.at_least(count=2).normalized(), "total=n"),
        (lambda: fq.mixture([fq.most, "at least 3"]), "do not mix"),
        (lambda: fq.mixture([fq.most, fq.few], [1]), "1 weights for 2"),
        (lambda: fq.mixture([fq.most, fq.few], [0, 0]), "nor all 0"),
        (lambda: fq.mixture([]), "at least one"),
        (lambda: fq.mixture(fq.most), "list of parts"),
        (lambda: fq.implication(kind="material"), "'residual' or 'strong'"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mistake()


def test_numeric_work_loads_nothing_heavy():
    code = (
        "import sys, fuzzyquant as fq; fq.truth_curves([1, 0.5], 'almost all');"
        "fq.choquet([1, 0], fq.LambdaMeasure([0.1, 0.2])); fq.truth('few', [0.3], method='glockner-cx');"
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"sympy", "mpmath", "matplotlib", "pandas", "polars", "scipy"}

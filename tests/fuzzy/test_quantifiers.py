import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fuzzyquant as fq
from fuzzyquant import strategies

X = np.arange(201) / 200


@pytest.mark.parametrize(
    ("quantifier", "expected"),
    [
        (fq.most, np.clip(2 * X - 0.6, 0, 1)),
        (fq.few, np.clip((0.4 - X) / 0.3, 0, 1)),
        (fq.many, np.clip((X - 0.2) / 0.4, 0, 1)),
        (fq.almost_all, np.clip((X - 0.7) / 0.25, 0, 1)),
        (fq.identity, X),
        (fq.for_all, X == 1),
        (fq.exists, X > 0),
        (fq.at_least(0.6), X >= 0.6),
        (fq.at_most(0.6), X <= 0.6),
        (fq.more_than(0.6), X > 0.6),
        (fq.fewer_than(0.6), X < 0.6),
        (fq.about(0.5, spread=0.2), np.maximum(1 - abs(X - 0.5) / 0.2, 0)),
        (fq.power_quantifier(2.5), X**2.5),
        (fq.at_least(0.7).antonym(), X <= 0.3),
    ],
    ids=lambda value: str(value) if callable(value) else "",
)
def test_the_named_ones_follow_their_definitions(quantifier, expected):
    np.testing.assert_allclose(quantifier(X), expected, atol=1e-14)


@given(strategies.quantifiers())
def test_negation_antonym_and_dual_are_involutions(q):
    assert ~~q == q
    assert q.antonym().antonym() == q
    assert q.dual().dual() == q


@given(strategies.quantifiers(absolute=True))
def test_they_are_involutions_on_counts_too(q):
    assert ~~q == q.antonym(total=12).antonym(total=12) == q.dual(total=12).dual(total=12) == q


@given(strategies.quantifiers(norms=False))
def test_the_antonym_reflects_and_the_dual_also_negates(q):
    np.testing.assert_allclose(q.antonym()(X), q(X[::-1]), atol=1e-7)
    np.testing.assert_allclose(q.dual()(X), 1 - q(X[::-1]), atol=1e-7)


@given(strategies.quantifiers() | strategies.quantifiers(absolute=True))
def test_repr_and_pickle_rebuild_it(q):
    assert eval(repr(q), vars(fq) | {"Fraction": Fraction}) == q
    before = pickle.dumps(q)
    q(X)
    assert pickle.dumps(q) == before
    assert (pickle.loads(before), str(pickle.loads(before))) == (q, str(q))


@given(strategies.quantifiers(regular=True), st.integers(2, 12))
def test_owa_weights_are_the_quantifiers_increments(q, n):
    weights = q.owa_weights(n)
    np.testing.assert_allclose(np.cumsum(weights), q(np.arange(1, n + 1) / n), atol=1e-12)
    assert weights.min() >= 0
    assert q.orness(n) == pytest.approx(sum(w * (n - 1 - i) / (n - 1) for i, w in enumerate(weights)))


@pytest.mark.parametrize(
    ("quantifier", "orness"),
    [(fq.exists, 1), (fq.for_all, 0), (fq.at_least(0.6), 0.4), (fq.power_quantifier(0.25), 0.8)],
)
def test_orness_is_the_area_under_the_quantifier(quantifier, orness):
    assert quantifier.orness() == pytest.approx(orness, abs=1e-9)


@given(strategies.quantifiers(max_depth=2, smooth=False))
def test_the_guard_refuses_just_what_is_refuted(q):
    if q.is_regular().holds is False:
        with pytest.raises(ValueError, match=r"not a regular quantifier.*Q\("):
            q.require_regular()
    else:
        q.require_regular()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: fq.at_least(3), r"at_least\(count=3\)"),
        (lambda: fq.at_least(), "Give a proportion"),
        (lambda: fq.about(count=-1), "at least 0"),
        (lambda: fq.most & fq.at_least(count=3), "do not mix"),
        (lambda: fq.most.implies(fq.at_least(count=3)), "do not mix"),
        (lambda: fq.most([0.5, 60]), r"x\[1\] is 60"),
        (lambda: fq.at_least(count=3)(-1), "count is at least 0"),
        (lambda: fq.at_least(count=3).antonym(), "total=n"),
        (lambda: fq.few.owa_weights(3), "not a regular"),
        (lambda: fq.at_least(count=3).owa_weights(2), "no weights for 2"),
        (lambda: fq.Quantifier(0.5), "function of a proportion"),
        (lambda: bool(fq.most), "no truth value"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mistake()


def test_percentages_taken_for_proportions_draw_a_warning():
    with pytest.warns(UserWarning, match="absolute=True"):
        fq.Quantifier(fq.ramp(30, 80))


def test_everyday_use_loads_no_heavy_library():
    code = """
import sys, fuzzyquant as fq
q = fq.from_json(fq.to_json(fq.parse_quantifier("very most or at least 90%")))
q.require_regular(), fq.truth(q, [1, 0.5], method="sugeno"), q.alpha_cut(0.5), q.implies(fq.many)
print(sorted({"sympy", "matplotlib", "hypothesis", "sklearn", "pandas", "textcat"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"

"""Quantifiers from examples of an OWA, from an orness, and from survey answers."""

import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fuzzyquant as fq
from tests.fuzzy.measures.definitions import close

GRID = np.linspace(0, 1, 21)


@pytest.fixture(scope="module")
def reference(shared):
    return json.loads((shared / "cases" / "preference-values.json").read_text())


def prints_and_saves(q):
    return eval(repr(q), vars(fq) | {"Fraction": Fraction}) == q == fq.from_json(fq.to_json(q))


def test_geofis_weights_are_matched(reference):
    case = reference["owa_learning"]
    X, y, expected, tolerance = case["X"], case["y"], case["expected"], case["tolerance"]
    close(fq.fit_owa(X, y).owa_weights(5), expected["owa_weights_largest_first"], tolerance)
    close(fq.fit_measure(X, y, k_additive=1).shapley(), expected["additive_weights"], tolerance)


def test_fylearns_weights_are_matched(reference):
    case = reference["owa_max_entropy"]
    close(
        fq.from_orness(case["orness"], n=case["n"]).owa_weights(case["n"]),
        case["expected"],
        case["tolerance"],
    )


@pytest.mark.parametrize("loss", ["squared", "absolute", "log"])
@pytest.mark.parametrize("n", [1, 3, 30])
def test_an_owa_is_recovered_as_a_regular_quantifier(loss, n):
    X = np.random.default_rng(0).random((100, n))
    q = fq.fit_owa(X, fq.owa(X, fq.most), loss=loss)
    close(q.owa_weights(n), fq.most.owa_weights(n), 1e-6)
    assert q.is_regular().holds
    assert prints_and_saves(q)


def test_of_weights_that_fit_equally_the_most_even_are_taken():
    close(fq.fit_owa([[1, 0, 0, 0]], [0.7]).owa_weights(4), [0.7, 0.1, 0.1, 0.1])


@given(st.floats(0, 1), st.integers(2, 40))
@settings(max_examples=50)
def test_weights_have_the_orness_and_are_geometric_as_the_most_entropy_needs(orness, n):
    q = fq.from_orness(orness, n)
    weights = q.owa_weights(n)
    close(q.orness(n), orness)
    close(weights[1:-1] ** 2, weights[:-2] * weights[2:])


def test_the_ends_of_orness_are_the_minimum_and_the_maximum():
    close(
        [fq.from_orness(o, 4).owa_weights(4) for o in (0, 0.5, 1)], [[0, 0, 0, 1], [0.25] * 4, [1, 0, 0, 0]]
    )
    assert prints_and_saves(fq.from_orness(0.3, 3))


@pytest.mark.parametrize(
    "shape",
    [
        fq.ramp(0.32, 0.81),
        fq.ramp(0.47, 0.08),
        fq.s_curve(0.25, 0.93),
        fq.ramp(0, 1) ** 2.5,
        fq.ramp(0.3, 0.8) ** 2,
        fq.gaussian(0.45, 0.12),
        fq.trapezoid(0.12, 0.33, 0.52, 0.87),
    ],
    ids=repr,
)
def test_a_formula_is_recovered_from_exact_answers(shape):
    q = fq.fit_quantifier(GRID, shape(GRID))
    assert q.membership == shape
    assert prints_and_saves(q)


@pytest.mark.parametrize("word", [fq.most, fq.very(fq.most), fq.few, fq.about(0.5, spread=0.3)], ids=str)
@pytest.mark.parametrize("yes_or_no", [False, True])
def test_a_word_is_recovered_from_noisy_answers(word, yes_or_no):
    rng = np.random.default_rng(0)
    noisy = np.clip(word(GRID) + rng.normal(0, 0.1, (100, 21)), 0, 1)
    q = fq.fit_quantifier(GRID, rng.random((100, 21)) < word(GRID) if yes_or_no else noisy)
    close(q(GRID), word(GRID), 0.1)
    assert q.is_regular().holds == word.is_regular().holds
    assert len(repr(q)) < 70


def test_two_answers_give_the_gentlest_slope_between_them():
    assert fq.fit_quantifier([0.2, 0.8], [0, 1]).membership == fq.ramp(0.2, 0.8)


def test_answers_that_no_formula_fits_give_a_free_curve():
    stairs = fq.piecewise_linear([(0, 0), (0.2, 0.5), (0.8, 0.5), (1, 1)])
    hump = fq.piecewise_linear([(0, 0.3), (0.4, 0.7), (1, 0.1)])
    for shape in stairs, hump, ~stairs:
        q = fq.fit_quantifier(GRID, shape(GRID))
        close(q(GRID), shape(GRID), 1e-4)
        assert prints_and_saves(q)


def test_a_monotone_curve_pools_answers_that_fall_by_their_weights():
    q = fq.fit_quantifier([0.6, 0.3, 0.8], [0.2, 0.6, 0.9], shape="monotone", sample_weight=[3, 1, 1])
    close(q([0, 0.3, 0.6, 0.8, 1]), [0, 0.3, 0.3, 0.9, 1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fq.fit_quantifier([10, 90], [0, 1]), r"proportions\[0\] is 10"),
        (lambda: fq.fit_quantifier([0.1, 0.9], [0, np.nan]), r"truths\[1\] is nan"),
        (lambda: fq.fit_quantifier([0.1, 0.9], [0, 1, 1]), r"\(2,\) and \(3,\)"),
        (lambda: fq.fit_quantifier([0.5, 0.5], [0, 1]), "two different proportions"),
        (lambda: fq.fit_quantifier([0.1, 0.9], [0, 1], shape="wave"), "must be one of"),
        (lambda: fq.from_orness(1.2, 3), "from 0 to 1"),
        (lambda: fq.from_orness(0.5, 1), "from 2 to"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_surveys_questions_go_by_name():
    asked = pd.Series({"q1": 0.4, "q2": 0.5, "q3": 0.7})
    answers = pd.DataFrame({"who": ["Ann", "Bo"], "q3": [0.8, 0], "q2": [0.4, 0.4], "q1": [0.2, 0.2]})
    trust = pd.DataFrame({"q3": [1, 0], "q1": [1, 1], "q2": [1, 1]})
    assert fq.fit_quantifier(asked, answers[:1], shape="ramp") == fq.most
    assert fq.fit_quantifier(asked, answers, shape="ramp", sample_weight=trust) == fq.most


def test_a_skipped_question_is_refused_or_left_out():
    asked, answers = [0.4, 0.5, 0.7], [[0.2, 0.4, None], [np.nan, 0.4, 0.8]]
    with pytest.raises(ValueError, match="nan_policy='omit'"):
        fq.fit_quantifier(asked, answers)
    assert fq.fit_quantifier(asked, answers, shape="ramp", nan_policy="omit") == fq.most

import math

import numpy as np
import pytest
from hypothesis import given

import fuzzyquant as fq
from fuzzyquant import strategies

# The conjunction and the disjunction, as the textbooks write them.
DEFINITIONS = {
    "minimum": (min, max),
    "product": (lambda a, b: a * b, lambda a, b: a + b - a * b),
    "lukasiewicz": (lambda a, b: max(a + b - 1, 0), lambda a, b: min(a + b, 1)),
    "drastic": (
        lambda a, b: min(a, b) if max(a, b) == 1 else 0,
        lambda a, b: max(a, b) if min(a, b) == 0 else 1,
    ),
    "nilpotent": (lambda a, b: min(a, b) if a + b > 1 else 0, lambda a, b: max(a, b) if a + b < 1 else 1),
    "godel": (min, max),
    "einstein": (lambda a, b: a * b / (1 + (1 - a) * (1 - b)), lambda a, b: (a + b) / (1 + a * b)),
    "hamacher": (
        lambda a, b: a * b / (a + b - a * b) if a + b else 0,
        lambda a, b: (a + b - 2 * a * b) / (1 - a * b) if a * b < 1 else 1,
    ),
    "hamacher(2)": (lambda a, b: a * b / (2 - (a + b - a * b)), lambda a, b: (a + b) / (1 + a * b)),
    "yager(3)": (
        lambda a, b: max(1 - math.cbrt((1 - a) ** 3 + (1 - b) ** 3), 0),
        lambda a, b: min(math.cbrt(a**3 + b**3), 1),
    ),
    "harmonic": (
        lambda a, b: 2 * a * b / (a + b) if a + b else 0,
        lambda a, b: (a + b - 2 * a * b) / (2 - a - b) if a + b < 2 else 1,
    ),
    "geometric": (lambda a, b: math.sqrt(a * b), lambda a, b: 1 - math.sqrt((1 - a) * (1 - b))),
}
EIGHTHS = np.arange(9) / 8


@pytest.mark.parametrize("name", DEFINITIONS)
def test_each_pair_follows_its_definition(name):
    for build, definition in zip((fq.conjunction, fq.disjunction), DEFINITIONS[name], strict=True):
        expected = [[definition(a, b) for b in EIGHTHS] for a in EIGHTHS]
        np.testing.assert_allclose(build(name)(EIGHTHS[:, None], EIGHTHS), expected, atol=1e-14)
        assert np.isnan(build(name)([math.nan, 0, 1], [0, math.nan, math.nan])).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", DEFINITIONS)
def test_each_implication_follows_its_definition(name):
    a, b, c = EIGHTHS[:, None], EIGHTHS, np.linspace(0, 1, 1025)[:, None, None]
    greatest = np.where(fq.conjunction(name)(a, c) <= b + 1e-12, c, 0).max(axis=0)
    np.testing.assert_allclose(fq.implication(name)(a, b), greatest, atol=1 / 1024 + 1e-9)
    strong = [[DEFINITIONS[name][1](1 - a, b) for b in EIGHTHS] for a in EIGHTHS]
    np.testing.assert_allclose(fq.implication(name, kind="strong")(a, b), strong, atol=1e-14)
    assert np.isnan(fq.implication(name)([math.nan, 0], [1, math.nan])).all()


@given(strategies.conjunctions(), strategies.degree_arrays((3, 6), dyadic=True))
def test_norms_and_conorms_obey_their_axioms(norm, degrees):
    a, b, c = degrees
    for operation, neutral in (norm, 1), (fq.disjunction(norm), 0):
        np.testing.assert_array_equal(operation(a, neutral), a)
        np.testing.assert_array_equal(operation(a, b), operation(b, a))
        np.testing.assert_allclose(operation(operation(a, b), c), operation(a, operation(b, c)), atol=1e-12)
        assert (operation(a, np.minimum(b, c)) <= operation(a, np.maximum(b, c))).all()


@given(strategies.conjunctions(means=True), strategies.degree_arrays((2, 6), dyadic=True))
def test_de_morgans_laws_hold(norm, degrees):
    a, b = degrees
    conorm = fq.disjunction(norm)
    np.testing.assert_allclose(1 - norm(a, b), conorm(1 - a, 1 - b), atol=2e-16, rtol=0)
    np.testing.assert_allclose(1 - conorm(a, b), norm(1 - a, 1 - b), atol=2e-16, rtol=0)


@given(strategies.conjunctions(), strategies.degrees(), strategies.degrees())
def test_the_connectives_are_ordered(norm, a, b):
    chain = [fq.conjunction(name)(a, b) for name in (norm, "minimum", "harmonic", "geometric")]
    assert (np.diff([0, *chain, max(a, b)]) >= -1e-15).all()


def test_a_large_yager_parameter_gives_the_minimum():
    assert fq.conjunction("yager", parameter=1e6)(0.3, 0.6) == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: fq.conjunction("produkt"), "Choose from: minimum"),
        (lambda: fq.conjunction("max"), "disjunction"),
        (lambda: fq.conjunction("product(2)"), "no parameter"),
        (lambda: fq.conjunction("yager(0)"), "above 0"),
        (lambda: fq.conjunction("hamacher(-1)"), "at least 0"),
        (lambda: fq.conjunction("yager(2)", parameter=3), "only once"),
        (lambda: fq.conjunction()([0.5, 1.5], 1), r"a\[1\] is 1.5"),
    ],
)
def test_a_bad_norm_is_refused(build, message):
    with pytest.raises(ValueError, match=message):
        build()

"""Glöckner's models, against their definitions over all crisp sets."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fuzzyquant as fq
from fuzzyquant import strategies

DEGREES = st.sampled_from([0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1])
ANY = strategies.quantifiers(max_depth=1) | strategies.quantifiers(absolute=True, max_depth=1)
A, B, P = [1, 0.8, 0.1], [0.3, 0.2, 0.9], [0.9, 0.7, 0.6]
MORE = fq.SemiFuzzyQuantifier(lambda a, b, p: (a & p).sum(-1) > (b & p).sum(-1))
COUNTED = fq.SemiFuzzyQuantifier(lambda lead: lead > 0, count=lambda a, b, p: 1 * (a & p) - (b & p))


def sets(k, most):
    columns = st.lists(st.tuples(*[DEGREES] * k), min_size=1, max_size=most)
    return columns.map(lambda rows: np.array(rows, dtype=float).T)


def readings(function, degrees):
    """Return every choice of crisp sets, flattened, and its truth."""
    masks = np.array(list(product([False, True], repeat=degrees.size)))
    return masks, np.array([float(function(*mask.reshape(degrees.shape))) for mask in masks])


def between(masks, sure, possible):
    return (masks >= sure).all(axis=1) & (masks <= possible).all(axis=1)


def owa(function, degrees):
    (masks, truths), mu, total = readings(function, degrees), degrees.ravel(), 0
    for low, high in pairwise(sorted({0, 1, *abs(2 * mu - 1)})):
        level = (low + high) / 2
        found = truths[between(masks, mu >= (1 + level) / 2, mu > (1 - level) / 2)]
        total += (high - low) * (found.max() + found.min()) / 2
    return total


def cx(function, degrees):
    (masks, truths), mu = readings(function, degrees), degrees.ravel()
    return max(
        min(*mu[place == 2], *(1 - mu[place == 0]), 1, truths[between(masks, place == 2, place > 0)].min())
        for place in map(np.array, product(range(3), repeat=len(mu)))
    )


def probabilistic(function, degrees):
    masks, truths = readings(function, degrees)
    return np.where(masks, degrees.ravel(), 1 - degrees.ravel()).prod(axis=1) @ truths


DEFINITIONS = {"glockner-owa": owa, "glockner-cx": cx}


def test_the_reference_sentences():
    p = [0.9, 0.6, 0.3, 0.2]
    found = [
        fq.truth(q, p, method=method) for q in (fq.about(0.5, spread=0.3), fq.few) for method in DEFINITIONS
    ]
    assert found == pytest.approx([19 / 30, 0.6, 0.25, 0.4])
    assert [MORE(A, B, P, method=method) for method in DEFINITIONS] == pytest.approx([0.7, 0.7])


@pytest.mark.parametrize("method", DEFINITIONS)
@given(ANY, sets(2, 3), st.sampled_from([0, 0.25, 1]))
def test_a_proposition_equals_the_definition(method, q, pair, empty):
    def crisp(p, b):
        return q((p & b).sum()) if q.absolute else q((p & b).sum() / b.sum()) if b.any() else empty

    (p, b), definition = pair, DEFINITIONS[method]
    assert fq.truth(q, p, given=b, method=method, undefined=empty) == pytest.approx(definition(crisp, pair))
    whole = definition(lambda p: crisp(p, np.ones_like(p)), pair[:1])
    assert fq.truth(q, p, method=method) == pytest.approx(whole)


@pytest.mark.parametrize("method", [*DEFINITIONS, "probabilistic"])
@settings(max_examples=25)
@given(strategies.quantifiers(max_depth=1), sets(2, 6))
def test_counting_equals_trying_every_reading_with_the_empty_one_left_out(method, q, pair):
    general = fq.SemiFuzzyQuantifier(lambda p, b: q((p & b).sum(-1) / b.sum(-1)))
    found = fq.truth(q, pair[0], given=pair[1], method=method)
    assert found == pytest.approx(general(*pair, method=method), nan_ok=True)


@given(strategies.quantifiers(regular=True, max_depth=1), strategies.degree_arrays(6))
def test_for_a_regular_quantifier_they_are_the_two_integrals(q, p):
    for model, integral in ("glockner-owa", "choquet"), ("glockner-cx", "sugeno"):
        assert fq.truth(q, p, method=model) == pytest.approx(fq.truth(q, p, method=integral), abs=1e-12)


@pytest.mark.parametrize(("method", "definition"), [*DEFINITIONS.items(), ("probabilistic", probabilistic)])
@settings(max_examples=20)
@given(sets(3, 2), st.integers(0, 99))
def test_any_function_of_three_sets_equals_the_definition(method, definition, degrees, seed):
    table = np.random.default_rng(seed).random(64)

    def function(*masks):
        flat = np.concatenate(masks, axis=-1)
        return table[flat @ (1 << np.arange(flat.shape[-1]))]

    found = fq.SemiFuzzyQuantifier(function)(*degrees, method=method)
    assert found == pytest.approx(definition(function, degrees))


@pytest.mark.parametrize("method", [*DEFINITIONS, "probabilistic"])
@settings(max_examples=20)
@given(sets(3, 4))
def test_a_sentence_stated_by_its_count_is_the_same_sentence(method, degrees):
    assert COUNTED(*degrees, method=method) == pytest.approx(MORE(*degrees, method=method))


def test_large_universes_keep_the_laws():
    p, b = np.random.default_rng(0).random((2, 400))
    for method in DEFINITIONS:
        found = fq.truth(fq.about(0.5, spread=0.3), p, given=b, method=method)
        assert 1 - found == pytest.approx(fq.truth(~fq.about(0.5, spread=0.3), p, given=b, method=method))
        # "At least half of the B are P" is a sentence about one total: hits less misses.
        lead = fq.SemiFuzzyQuantifier(lambda d: d >= 0, count=lambda p, b: 1 * (b & p) - (b & ~p))
        half = fq.truth(fq.at_least(0.5), p**0.5, given=b, method=method, undefined=1)
        assert half == pytest.approx(lead(p**0.5, b, method=method))


def test_batches_and_missing_values():
    found = MORE([[*A, np.nan], [*B, 1]], [*B, 0], [*P, 0], nan_policy="omit")
    assert found == pytest.approx([0.7, MORE(B, B, P)])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: MORE(*np.full((3, 7), 0.5)), "21 degrees.*limit for a general function is 20"),
        (lambda: MORE(A, B, [1, 1]), r"sets\[2\] has shape \(2,\)"),
        (lambda: MORE(A, B, P, method="zadeh"), "Choose from glockner-owa"),
        (lambda: fq.SemiFuzzyQuantifier(lambda a: a.sum() > 1)(A), "last axis"),
        (lambda: fq.SemiFuzzyQuantifier(lambda a: a.sum(-1))(A), r"\[0, 1\]"),
        (lambda: fq.SemiFuzzyQuantifier(abs, count=lambda a: a / 2)(A), "whole number"),
        (
            lambda: fq.truth("few", np.ones(20_001), given=np.full(20_001, 0.5), method="glockner-cx"),
            "20,000",
        ),
        (lambda: fq.truth("few", A, method="choquet"), "glockner-owa"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()

"""The variance, veto and favour indices, and interactions of any order."""

import json
import math
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fuzzyquant as fq
from fuzzyquant.strategies import measures
from tests.fuzzy.measures.definitions import FAMILIES, choquet, close, contributions, size, values_of


def mean_integral(table, element, value):
    """Average the integral over every ranking of the other elements, which take 1, 2, … n - 1."""
    ranks = list(permutations(range(1, size(table))))
    return sum(choquet([*x[:element], value, *x[element:]], table) for x in ranks) / len(ranks)


def definitions(table):
    n, gains = size(table), list(contributions(table))
    spread = sum((gain - Fraction(1, n)) ** 2 for each in gains for gain in each.values()) / len(gains)
    return {
        "variance": spread * n / (n - 1),
        "veto": [1 - mean_integral(table, i, 0) / (n - 1) for i in range(n)],
        "favour": [(mean_integral(table, i, n) - 1) / (n - 1) for i in range(n)],
    }


def interaction_of(table, subset, index):
    free, total = size(table) - subset.bit_count(), 0
    for rest in (a for a in range(len(table)) if not a & subset):
        parts = (a for a in range(len(table)) if a & subset == a)
        derivative = sum((-1) ** (subset ^ a).bit_count() * table[rest | a] for a in parts)
        count = (free + 1) * math.comb(free, rest.bit_count()) if index == "shapley" else 2**free
        total += derivative / count
    return total


@pytest.mark.parametrize("family", FAMILIES)
@given(st.data())
@settings(max_examples=12)
def test_indices_equal_their_definitions(family, data):
    drawn = data.draw(measures(st.integers(2, 4), family=family))
    for m in drawn, drawn.dual():
        table = values_of(m)
        for name, expected in definitions(table).items():
            close(getattr(m, name)(), expected)
        for index in "shapley", "banzhaf":
            close(
                m.interaction_table(index=index), [interaction_of(table, a, index) for a in range(1 << m.n)]
            )


@given(measures(st.integers(2, 4), exact=True))
@settings(max_examples=30)
def test_indices_of_fractions_are_exact(m):
    table = values_of(m)
    for name, expected in definitions(table).items():
        assert np.array_equal(getattr(m, name)(), expected)
    assert m.interaction_table().tolist() == [interaction_of(table, a, "shapley") for a in range(1 << m.n)]


def test_families_with_a_formula_need_no_table():
    dictator = np.eye(100)[0]
    for m in fq.AdditiveMeasure(dictator), fq.KAdditiveMeasure({0: 1}, 100):
        close([m.variance(), m.veto()[0], m.favour()[0]], [1, 1, 1])
    minimum = fq.QuantifiedMeasure(fq.for_all, np.ones(100))
    close([minimum.variance(), minimum.veto()[7], minimum.favour()[7]], [1, 1, 0])


def test_a_batch_gives_each_measures_indices():
    weights = np.array([[0.2, 0.3, 0.5], [1, 0, 0]])
    tables = fq.AdditiveMeasure(weights).to_table() ** 2
    for m in (
        fq.AdditiveMeasure(weights),
        fq.TableMeasure(tables),
        fq.KAdditiveMeasure(dict(enumerate(weights.T))),
    ):
        for name in "variance", "veto", "favour", "interaction_table":
            close(getattr(m, name)(), [getattr(m[i], name)() for i in range(2)])


def test_the_three_students_match_kappalab_and_pyfmtools(shared):
    case = json.loads((shared / "cases" / "preference-values.json").read_text())["indices"]
    m, kappalab, pyfmtools = (
        fq.TableMeasure(case["table_by_size"], order="size"),
        case["kappalab"],
        case["pyfmtools"],
    )
    close([m.variance(), m.entropy(normalize=True)], [kappalab["variance"], kappalab["normalised_entropy"]])
    close([m.veto(), m.favour()], [kappalab["veto"], kappalab["favor"]])
    close(m.interaction_table(), pyfmtools["interaction_all_orders_by_bitmask"])
    close(m.interaction_table(index="banzhaf"), pyfmtools["banzhaf_interaction_by_bitmask"])
    close(m.interaction_table(order="size")[1:4], kappalab["shapley"])

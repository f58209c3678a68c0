import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fuzzyquant as fq
from fuzzyquant.strategies import measures
from tests.fuzzy.measures.definitions import FAMILIES, PROPERTIES, has_property, mobius, values_of


def refutes(found, value):
    """Check a counterexample against the property's definition."""
    a, b = found.subsets[:2]
    if found.axiom == "symmetric":
        return len(a) == len(b) and value(a) != value(b)
    if found.axiom == "self-dual":
        return not a & b and value(a | b) == 1 and value(a) + value(b) != 1
    if found.axiom.endswith("additive") and a & b:
        return False
    gap = value(a) + value(b) - value(a | b) - value(a & b)
    return (
        gap < 0 if found.axiom.startswith("sub") else gap > 0 if found.axiom.startswith("super") else gap != 0
    )


@pytest.mark.parametrize("family", FAMILIES)
@given(st.data())
@settings(max_examples=20)
def test_answers_follow_the_definitions_and_counterexamples_are_true(family, data):
    m = data.draw(measures(st.integers(1, 4), family=family))
    m = m.dual() if data.draw(st.booleans()) else m
    table = values_of(m)
    for name in PROPERTIES:
        for source in m, table:
            report = fq.check_property(source, name)
            assert report.ok == has_property(table, name, 1e-12), (name, report)
            assert all(refutes(found, m.of) for found in report.violations[:3])


@given(measures(exact=True), st.integers(1, 4))
def test_k_additive_means_no_larger_mobius_term(m, k):
    large = {subset for subset, term in enumerate(mobius(values_of(m))) if term and subset.bit_count() > k}
    report = fq.check_property(m, f"{k}-additive")
    assert {sum(1 << i for i in found.subset) for found in report.violations} == large
    assert report.ok == (not large)


def test_disjoint_pairs_are_listed_past_one_block():
    table = fq.AdditiveMeasure(np.ones(12)).to_table()
    table[0b1100_0000_0001] += 0.01
    report = fq.check_property(table, "subadditive")
    # Three elements split into two parts in three ways.
    assert (report.method, report.count) == ("exhaustive", 3)
    assert report.violations[0].superset == {0, 10, 11}


def test_structure_answers_at_any_size():
    m = fq.LambdaMeasure(np.full(3000, 0.01))
    for name in "submodular", "subadditive", "symmetric":
        report = fq.check_property(m, name)
        assert (report.ok, report.method) == (True, "structure")


@pytest.mark.parametrize("name", PROPERTIES)
def test_sampling_refutes_a_large_measure_and_passes_an_additive_function(name):
    m = fq.QuantifiedMeasure(fq.many, np.arange(1, 61))
    report = fq.check_property(m, name, samples=300)
    assert (report.ok, report.method) == (False, "sampling")
    assert all(refutes(found, m.of) for found in report.violations[:5])
    assert fq.check_property(lambda subset: len(subset) / 60, name, n=60, samples=100)


def test_sampling_finds_a_lone_term_among_many_elements():
    m = fq.KAdditiveMeasure({(0,): 0.5, (5, 250, 499): 0.5})
    assert fq.check_property(m, "3-additive")
    assert "{5, 250, 499} interact by 0.5" in str(fq.check_property(m, "2-additive"))
    assert not fq.check_property(m, "submodular")


def test_a_large_table_is_sampled_though_it_is_no_measure():
    table = np.bitwise_count(np.arange(1 << 16)) ** 2.0
    report = fq.check_property(table, "subadditive", samples=100)
    assert (report.ok, report.method) == (False, "sampling")


@pytest.mark.parametrize("name", ["convex", "k-additive", "0-additive"])
def test_an_unknown_property_gets_the_list(name):
    with pytest.raises(ValueError, match=r"Choose from: additive.* 2-additive"):
        fq.check_property([0, 1], name)

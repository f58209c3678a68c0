from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import fuzzyquant as fq
from fuzzyquant.strategies import measures
from tests.fuzzy.measures.definitions import bitmask, is_measure, members, rows, size, twelfths

a, b = sympy.symbols("a b")


def forms(table):
    """Return the ways to hand over one set function."""
    n = size(table)
    by_size = sorted(range(len(table)), key=lambda subset: (subset.bit_count(), members(subset, n)))
    return [
        (table, {}),
        ([table[subset] for subset in by_size], {"order": "size"}),
        ({tuple(members(subset, n)): value for subset, value in enumerate(table)}, {}),
        (lambda subset: table[bitmask(subset)], {"n": n}),
    ]


@given(measures(), st.data(), st.sampled_from([1e-9, 0.01, 2]))
@settings(max_examples=150)
def test_a_planted_violation_is_always_found(m, data, amount):
    table = m.to_table()
    large = data.draw(st.integers(1, len(table) - 1))
    small = large & data.draw(st.integers(0, large)) & ~(1 << data.draw(st.sampled_from(members(large, m.n))))
    changed, value = data.draw(
        st.sampled_from([(small, table[large] + amount), (large, table[small] - amount)])
    )
    table[changed] = value
    for source, options in forms(table):
        report = fq.check_axioms(source, **options)
        assert (report.ok, bool(report), report.method) == (False, False, "exhaustive")
        for found in report.violations:
            assert changed in map(bitmask, found.subsets)
            assert found.values == tuple(table[bitmask(subset)] for subset in found.subsets)
    with pytest.raises(ValueError, match="Not a fuzzy measure"):
        fq.TableMeasure(table)


@given(st.integers(1, 4).flatmap(lambda n: rows(twelfths, 1 << n)))
def test_every_falling_step_is_listed_worst_first(table):
    report = fq.check_axioms(table)
    steps = [(s, t) for s, t in product(range(len(table)), repeat=2) if s < t and (s ^ t).bit_count() == 1]
    falls = [found for found in report.violations if found.axiom == "monotonicity"]
    assert sorted((bitmask(found.subset), bitmask(found.superset)) for found in falls) == [
        (s, t) for s, t in steps if table[s] > table[t]
    ]
    assert report.count == len(falls) + (table[0] != 0) + (table[-1] != 1)
    amounts = [found.amount for found in report.violations]
    assert amounts == sorted(amounts, reverse=True)
    assert report.ok == is_measure(table, 0)


def test_a_violation_is_put_in_words_with_names():
    report = fq.check_axioms({"price": 0.6, "comfort": 0.3, ("price", "comfort"): 0.4})
    assert "μ({price}) = 0.6 exceeds μ({price, comfort}) = 0.4" in str(report)
    assert report.violations[1].superset == {"price", "comfort"}


def test_a_series_labelled_with_subsets_is_a_mapping():
    series = pd.Series([1, 0.5, 0.25], index=[("a", "b"), "a", "b"])
    assert fq.TableMeasure(series) == fq.TableMeasure([0, 0.5, 0.25, 1], names=["a", "b"])


def test_missing_subsets_are_named_and_hide_no_violation():
    report = fq.check_axioms({"a": 0.9, "b": 0.1, "c": 0.1, ("b", "c"): 0.2, ("a", "b", "c"): 0.8})
    assert [(found.axiom, found.subset) for found in report.violations] == [
        ("missing", {"a", "b"}),
        ("missing", {"a", "c"}),
        ("boundary", {"a", "b", "c"}),
        ("monotonicity", {"a"}),
    ]


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [({"a": 0.3, "b": 0.4, "a,b": 1}, "as a tuple"), ({1: 0.3, 2: 0.4, (1, 2): 1}, "indices start at 0")],
)
def test_the_likely_cause_of_missing_subsets_is_named(mapping, cause):
    assert cause in str(fq.check_axioms(mapping))
    with pytest.raises(ValueError, match=cause):
        fq.TableMeasure(mapping)


@pytest.mark.parametrize("empty", ["", (), frozenset()])
def test_the_empty_set_can_be_written_in_any_way(empty):
    assert [found.subset for found in fq.check_axioms({empty: 0.1, "a": 1}).violations] == [set()]


def test_a_quantifier_is_not_mistaken_for_a_set_function():
    with pytest.raises(TypeError, match="QuantifiedMeasure"):
        fq.check_axioms(fq.most, n=3)


def test_fractions_are_judged_exactly():
    table = [0, Fraction(1) + Fraction(1, 10**30), 0, 1]
    assert not fq.check_axioms(table)
    assert "exactly" in fq.check_axioms(table).basis


def test_a_long_list_is_cut_but_counted():
    table = 1 - fq.AdditiveMeasure(np.arange(1, 11)).to_table()
    report = fq.check_axioms(table)
    assert (report.count, len(report.violations)) == (10 * 2**9 + 2, 1000)
    assert report.violations[2].amount == pytest.approx(10 / 55)
    assert len(str(report).splitlines()) < 15


def test_a_report_says_how_it_knows():
    assert fq.check_axioms(fq.TableMeasure([0, 1])).method == "exhaustive"
    assert fq.check_axioms(fq.LambdaMeasure([0.1, 0.2])).method == "structure"
    report = fq.check_axioms(lambda subset: len(subset) / 100, n=100, samples=200)
    assert (report.ok, report.method) == (True, "sampling")
    assert "no proof" in str(report)


@pytest.mark.parametrize(
    ("function", "axiom"),
    [
        (lambda s: len(s) / 101, "boundary"),
        (lambda s: len(s) / 100 - 0.05 * (7 in s and 3 not in s and len(s) > 5), "monotonicity"),
        (lambda s: np.nan if len(s) == 1 else len(s) / 100, "finite"),
    ],
)
def test_sampling_finds_true_violations(function, axiom):
    report = fq.check_axioms(function, n=100)
    assert {found.axiom for found in report.violations} == {axiom}
    for found in report.violations:
        np.testing.assert_equal(found.values, tuple(map(function, found.subsets)))


def test_a_users_quantifier_is_tried_and_not_taken_on_trust():
    def dipping(x):
        return np.where(abs(x - 2 / 3) < 1e-6, 0.1, x)

    m = fq.QuantifiedMeasure(fq.Quantifier(fq.custom(dipping)), [1, 1, 1])
    for each in m, m.dual():
        report = fq.check_axioms(each)
        assert (report.ok, report.method) == (False, "exhaustive")


def test_a_users_function_is_not_trusted_through_its_dual():
    m = fq.FunctionMeasure(lambda subset: [0, 0.6, 0.4, 1][len(subset)], 3)
    assert not fq.check_axioms(m.dual())


@pytest.mark.parametrize(
    "table",
    [
        [0, a, 0.3, 1],
        [0, a, b, a + b],
        [0, a, 2 * a, 1],
        [0, a**2, 1 - a, 1],
        [0, a, b, a + b - a * b],
        [0, 0.25, a, 0.5, b, a + b, 0.75, 1],
        [a, b, 0.5, 1],
        [0, sympy.Max(a, b), sympy.Abs(a), 1],
        [0, 0.75, 0, a, 0, 0.75, 0, 1],
    ],
)
def test_conditions_hold_just_where_the_axioms_do(table):
    report = fq.check_axioms(table)
    assert report.ok is None
    with pytest.raises(ValueError, match="conditions"):
        bool(report)
    grid = [sympy.Rational(k, 4) for k in (-1, 0, 1, 2, 3, 4, 5)]
    outcomes = set()
    for x, y in product(grid, repeat=2):
        numbers = [float(sympy.sympify(value).xreplace({a: x, b: y})) for value in table]
        outcomes.add(holds := is_measure(numbers))
        assert all(condition.xreplace({a: x, b: y}) for condition in report.conditions) == holds
    assert outcomes == {True, False}


def test_conditions_on_a_lone_symbol_are_its_range():
    conditions = fq.check_axioms([0, a, 2 * a, 1]).conditions
    assert conditions == (a >= 0, a <= sympy.Rational(1, 2))


@pytest.mark.parametrize(
    "table", [[0, a, a - 2, 1], [0, a, b, 0.5], [0, a + b, a + b + 2, 1], [0, 1 + sympy.exp(a), 0, 1]]
)
def test_symbols_that_cannot_help_give_a_plain_no(table):
    assert fq.check_axioms(table).ok is False


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([[0, 1], [0, 1]], {}, "one table"),
        ([0, "half", 0.5, 1], {}, r"values\[1\] is 'half'"),
        ([0, "half", a, 1], {}, r"values\[1\] is 'half'"),
        ([0, 1], {"tolerance": -1}, "tolerance"),
        ([0, 1], {"n": 2}, "n is 2"),
        ({(0, 40): 1}, {}, "limit is 24"),
        ({("a", 1): 1}, {}, "only names or only indices"),
    ],
)
def test_mistakes_are_explained(source, options, message):
    with pytest.raises(ValueError, match=message):
        fq.check_axioms(source, **options)

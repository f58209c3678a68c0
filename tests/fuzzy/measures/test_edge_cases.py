"""Inputs on which other libraries of the field have gone wrong."""

import numpy as np
import pytest

import fuzzyquant as fq
from tests.fuzzy.measures.definitions import close

TABLE = [0, 0.1, 0.2, 0.4, 0.3, 0.8, 0.5, 1]


@pytest.mark.parametrize("integral", [fq.sugeno, fq.choquet, fq.shilkret, fq.sipos])
@pytest.mark.parametrize("dtype", [int, bool, np.uint8, np.float32])
def test_an_indicator_integrates_to_its_measure(integral, dtype):
    assert integral(np.array([1, 0, 1], dtype=dtype), fq.TableMeasure(TABLE)) == 0.8
    assert integral([1, 0, 1], fq.TableMeasure(TABLE)) == 0.8


@pytest.mark.parametrize(
    ("densities", "expected"),
    [([0.1, 0.2, 0.3], 3.1091), ([0.001] * 3, 30110.9158), ([1, 0.5, 0.5], -1), ([0.2, 0.3, 0.5], 0)],
)
def test_lambda(densities, expected):
    close(fq.LambdaMeasure(densities).lambda_, expected, 5e-5)


def test_lambda_measure_of_a_pair():
    close(fq.LambdaMeasure([0.1, 0.2, 0.3]).of({0, 1}), 0.362182, 5e-7)


def test_equal_densities_have_equal_shapley_values():
    close(fq.LambdaMeasure([0.4, 0.4, 0.4]).shapley(), [1 / 3] * 3)


def test_rounding_is_forgiven_within_a_stated_tolerance():
    table = [0, 0.1 + 0.2, 0.2, 0.3, 0.1, 0.5, 0.5, 1]
    assert fq.check_axioms(table)
    assert "1e-12" in str(fq.check_axioms(table))
    assert fq.TableMeasure(table).of({0, 1}) == pytest.approx(0.3)
    assert not fq.check_axioms(table, tolerance=0)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_value_that_is_not_finite_fails_and_its_subset_is_named(value):
    table = [*TABLE[:5], value, *TABLE[6:]]
    report = fq.check_axioms(table)
    assert not report
    assert [(found.axiom, found.subset) for found in report.violations] == [("finite", {0, 2})]
    assert "μ({0, 2})" in str(report)
    with pytest.raises(ValueError, match=r"μ\(\{0, 2\}\)"):
        fq.TableMeasure(table)


@pytest.mark.parametrize("integral", [fq.sugeno, fq.choquet, fq.shilkret, fq.sipos])
def test_nan_in_an_integral_is_an_error_that_names_the_index(integral):
    with pytest.raises(ValueError, match=r"values\[1\] is nan"):
        integral([0.2, np.nan, 0.7], fq.TableMeasure(TABLE))
    many = np.full((5000, 3), 0.5)
    many[4321, 2] = np.nan
    with pytest.raises(ValueError, match=r"values\[4321, 2\] is nan"):
        integral(many, fq.TableMeasure(TABLE))


def test_nan_in_owa_weights_is_an_error_that_names_the_index():
    with pytest.raises(ValueError, match=r"weights\[0\] is nan"):
        fq.owa([0.2, 0.7], [np.nan, 0.5])


@pytest.mark.parametrize("n", [6, 7, 9, 11])
@pytest.mark.parametrize("quantifier", [fq.identity, fq.most, fq.for_all])
def test_equal_weights_give_the_whole_set_exactly_one(n, quantifier):
    m = fq.QuantifiedMeasure(quantifier, np.full(n, 1 / n))
    assert m(np.ones(n, bool)) == m.chain(np.arange(n))[-1] == m.to_table()[-1] == 1


def test_wrong_sizes_are_errors_that_give_both():
    for read in fq.TableMeasure, fq.check_axioms:
        with pytest.raises(ValueError, match=r"7 values.* 8 for 3"):
            read(TABLE[1:])
    with pytest.raises(ValueError, match=r"3 entries.* 4 elements"):
        fq.choquet([1, 2, 3], fq.AdditiveMeasure([1, 1, 1, 1]))


def test_a_rounded_table_is_accepted_within_a_tolerance_and_mended():
    table = [0, 0.3, 0.5, 0.4999999995, 0.1, 0.6, 0.7, 0.9999999992]
    with pytest.raises(ValueError, match="tolerance="):
        fq.TableMeasure(table)
    measure = fq.TableMeasure(table, tolerance=1e-9)
    assert measure.to_table().tolist() == [0, 0.3, 0.5, 0.5, 0.1, 0.6, 0.7, 1]
    with pytest.raises(ValueError, match="Not a fuzzy measure"):
        fq.TableMeasure(table, tolerance=1e-10)


@pytest.mark.parametrize("n", [3, None])
@pytest.mark.parametrize("empty", [[0], []])
def test_mobius_terms_by_size_may_stop_at_k(n, empty):
    measure = fq.KAdditiveMeasure([*empty, 0.3, 0.25, 0.2, 0.15, -0.1, 0.2], n, order="size")
    assert measure.mobius() == pytest.approx([0, 0.3, 0.25, 0.15, 0.2, -0.1, 0.2, 0])


def test_mobius_terms_by_size_that_fit_several_sizes_or_none_are_refused():
    with pytest.raises(ValueError, match="n = 4 or 5"):
        fq.KAdditiveMeasure([0] + [1 / 15] * 15, order="size")
    with pytest.raises(ValueError, match="no k for 3 elements"):
        fq.KAdditiveMeasure([0.2] * 5, 3, order="size")

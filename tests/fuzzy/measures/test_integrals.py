import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fuzzyquant as fq
from fuzzyquant.integrals import _unsorted
from fuzzyquant.strategies import measures
from tests.fuzzy.measures import definitions as by_definition
from tests.fuzzy.measures.definitions import close, degrees, random_table, rows, signed, twelfths, values_of

CELLS = {"sugeno": degrees, "shilkret": signed.map(abs), "choquet": signed, "sipos": signed}
every_integral = pytest.mark.parametrize("name", CELLS)
CAR = fq.TableMeasure([0, 0.6, 0.2, 1], names=["price", "comfort"])


@every_integral
@given(measures(), st.data())
def test_integrals_equal_their_definitions(name, m, data):
    x = data.draw(rows(CELLS[name], m.n))
    close(getattr(fq, name)(x, m), getattr(by_definition, name)(x, values_of(m)))


@pytest.mark.parametrize("name", ["sugeno", "choquet"])
@given(measures(), st.data())
@settings(max_examples=100)
def test_integrals_are_monotone_idempotent_and_between_the_extremes(name, m, data):
    integral, cell = getattr(fq, name), CELLS[name]
    x, y, c = data.draw(st.tuples(rows(cell, m.n), rows(cell, m.n), cell))
    assert integral(x, m) <= integral(np.maximum(x, y), m) + 1e-12
    assert integral(np.full(m.n, c), m) == c
    assert x.min() <= integral(x, m) <= x.max()


def comonotone(data, cell, n):
    order = data.draw(st.permutations(range(n)))
    return (np.sort(data.draw(rows(cell, n)))[order] for _ in range(2))


@given(measures(), st.data())
def test_choquet_is_comonotone_additive(m, data):
    x, y = comonotone(data, signed, m.n)
    close(fq.choquet(x + y, m), fq.choquet(x, m) + fq.choquet(y, m))


@given(measures(), st.data())
def test_sugeno_is_comonotone_maxitive(m, data):
    x, y = comonotone(data, degrees, m.n)
    close(fq.sugeno(np.maximum(x, y), m), max(fq.sugeno(x, m), fq.sugeno(y, m)), 1e-12)


@every_integral
@given(measures(exact=True), st.data())
@settings(max_examples=30)
def test_fractions_give_exact_results(name, m, data):
    x = data.draw(rows(twelfths, m.n)) - (Fraction(1, 2) if name in ("choquet", "sipos") else 0)
    found = getattr(fq, name)(x, m)
    assert isinstance(found, Fraction)
    assert found == getattr(by_definition, name)(x, values_of(m))


def test_whole_numbers_keep_fractions_exact_and_floats_do_not():
    third = Fraction(1, 3)
    m = fq.TableMeasure([0, third, third, 1])
    assert fq.choquet([2, 1], m) == Fraction(4, 3)
    assert fq.choquet([third, 0], fq.AdditiveMeasure([1, 2])) == Fraction(1, 9)
    assert fq.choquet([third, 0], fq.FunctionMeasure(lambda s: Fraction(len(s), 2), 2)) == Fraction(1, 6)
    assert fq.owa([third, 1], [third, 2 * third]) == Fraction(5, 9)
    assert fq.owa([third, 1], fq.most) == Fraction(2, 5) + Fraction(3, 5) * third
    assert fq.wowa([third, 1], [third, 2 * third], [1, 1]) == Fraction(5, 9)
    assert isinstance(fq.choquet([0.5, 1], m), float)


@every_integral
@pytest.mark.parametrize("n", [1, 2, 8, 9, 13])
def test_the_route_without_a_sort_equals_the_plain_one(name, n):
    rng = np.random.default_rng(n)
    m = fq.TableMeasure(random_table(n, rng))
    x = rng.random((2, 4500, n))
    x[0] = x[0].round(1)
    x -= 0.5 * (name in ("choquet", "sipos"))
    assert _unsorted.pays(x, m)
    # A batch of one measure takes the plain route.
    plain = fq.TableMeasure([m.to_table()])
    assert not _unsorted.pays(x, plain)
    close(getattr(fq, name)(x, m), getattr(fq, name)(x, plain), 1e-14)


@pytest.mark.parametrize("build", [lambda w: fq.QuantifiedMeasure(fq.most, w), fq.LambdaMeasure])
def test_a_measure_for_each_long_row_needs_memory_in_proportion(build):
    rng = np.random.default_rng(0)
    x, weights = rng.random((2, 400, 5000))
    weights *= np.geomspace(1e-5, 1, 400)[:, None]
    tracemalloc.start()
    found = fq.choquet(x, build(weights))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * x.nbytes
    for row in 0, 177, 399:
        close(found[row], fq.choquet(x[row], build(weights[row])), 1e-12)


def test_labelled_values_are_matched_by_name():
    frame = pd.DataFrame({"model": ["x", "y"], "comfort": [0.0, 1.0], "price": [1.0, 0.0]})
    for integral in fq.sugeno, fq.choquet, fq.shilkret, fq.sipos:
        close(integral(frame, CAR), [0.6, 0.2])
        close(integral(frame.iloc[0], CAR), 0.6)
        close(integral({"comfort": [0, 1], "price": [1, 0]}, CAR), [0.6, 0.2])
    close(fq.wowa(frame, [0.5, 0.5], {"price": 3, "comfort": 1}), [0.75, 0.25])
    with pytest.raises(ValueError, match=r"nothing for price\. Found: model, comfort, Price"):
        fq.choquet(frame.rename(columns={"price": "Price"}), CAR)


def test_record_arrays_are_matched_by_name():
    records = np.genfromtxt(["comfort,price", "1,0", "0,1"], delimiter=",", names=True)
    close(fq.choquet(records, CAR), [0.2, 0.6])
    close(fq.choquet(records[0], CAR), 0.2)


def test_arrow_tables_are_matched_by_name():
    table = pytest.importorskip("pyarrow").table({"comfort": [1, 0], "model": ["x", "y"], "price": [0, 1]})
    close(fq.choquet(table, CAR), [0.2, 0.6])


def test_a_table_is_not_mistaken_for_a_measure():
    with pytest.raises(TypeError, match="TableMeasure"):
        fq.choquet([1, 2], [0, 0.3, 0.5, 1])
    with pytest.raises(TypeError, match="values come first"):
        fq.choquet(CAR, [1, 2])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.ma.array([1, 2], mask=[False, True]), r"values\[1\] is nan"),
        (pd.DataFrame({"comfort": [1, None], "price": [0, 1]}), r"\[1, 1\] is nan.* order price, comfort"),
        (pd.DataFrame({"comfort": [1, None], "price": [0, 1]}, dtype="Int64"), r"values\[1, 1\] is"),
        (pd.DataFrame({"comfort": ["0,5", 1], "price": [0, 1]}), r"values\[0, 1\] is '0,5'"),
    ],
)
def test_a_cell_with_no_number_is_pointed_to(values, message):
    with pytest.raises(ValueError, match=message):
        fq.choquet(values, CAR)


def test_shares_in_float32_are_accepted():
    shares = np.float32([0.1, 0.2, 0.7])
    close(fq.owa([3, 2, 1], shares), 1.4, 1e-6)
    m = fq.BeliefMeasure(dict(enumerate(shares)))
    close(fq.choquet([3, 2, 1], m), 1.4, 1e-6)
    assert fq.from_json(fq.to_json(m)) == m


@given(st.data(), st.integers(1, 6))
def test_owa_weights_go_to_ranks(data, n):
    x, weights = data.draw(rows(signed, n)), data.draw(measures(n, family="additive")).shapley()
    close(fq.owa(x, weights), np.sort(x)[::-1] @ weights)
    close(fq.owa(x, fq.most), np.sort(x)[::-1] @ np.diff(np.clip(2 * np.arange(n + 1) / n - 0.6, 0, 1)))


@given(st.data(), st.integers(1, 6))
def test_wowa_follows_torras_definition(data, n):
    x = data.draw(rows(signed, n))
    weights, importances = (data.draw(measures(n, family="additive")).shapley() for _ in range(2))
    order = np.argsort(-x)
    shares = np.cumsum([0, *importances[order]])
    joined = np.interp(shares, np.linspace(0, 1, n + 1), np.cumsum([0, *weights]))
    close(fq.wowa(x, weights, importances), x[order] @ np.diff(joined))
    close(fq.wowa(x, fq.most, importances), x[order] @ np.diff(np.clip(2 * shares - 0.6, 0, 1)))


def test_an_absolute_quantifier_picks_a_rank():
    assert fq.owa([5, 9, 1, 7], fq.at_least(count=2)) == 7


@given(measures(), st.data())
def test_the_deciding_coalition_reaches_the_level_and_gives_the_value(m, data):
    x = data.draw(rows(degrees, m.n))
    why = fq.explain_sugeno(x, m)
    assert why.coalition == {i for i in range(m.n) if x[i] >= why.level}
    close(why.weight, m.of(why.coalition))
    assert why.value == min(why.level, why.weight)
    close(why.value, by_definition.sugeno(x, values_of(m)))


def test_an_explanation_is_of_one_input():
    with pytest.raises(ValueError, match="Pick one row"):
        fq.explain_sugeno([[0.1, 0.2]], CAR)

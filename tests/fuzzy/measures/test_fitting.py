"""Learning a measure from data, and mending a table. The oracle is a general solver on the whole problem."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import fuzzyquant as fq
from fuzzyquant.strategies import measures
from tests.fuzzy.measures.definitions import close, is_measure, members, random_table, rows, signed

both_losses = pytest.mark.parametrize("loss", ["squared", "absolute"])


def polytope(n, k):
    """Return linprog's constraints on the Möbius terms of a k-additive measure, and the map to its table."""
    subsets = [a for a in range(1, 1 << n) if a.bit_count() <= k]
    zeta = np.array([[a & b == b for b in subsets] for a in range(1 << n)], dtype=float)
    falls = np.array([zeta[a ^ 1 << i] - zeta[a] for a in range(1 << n) for i in members(a, n)])
    return subsets, zeta, {"A_ub": falls, "b_ub": np.zeros(len(falls)), "A_eq": zeta[-1:], "b_eq": [1]}


def lowest(direction, constraints):
    return linprog(direction, **constraints, bounds=(None, None)).fun


@both_losses
@pytest.mark.parametrize("seed", range(5))
def test_a_random_measure_is_recovered_from_noiseless_rows(loss, seed):
    rng = np.random.default_rng(seed)
    table, X = random_table(5, rng), rng.random((200, 5))
    close(fq.fit_measure(X, fq.choquet(X, fq.TableMeasure(table)), loss=loss).to_table(), table, 1e-6)


@given(measures(5))
@settings(max_examples=25)
def test_a_measure_with_plateaus_is_recovered(m):
    X = np.random.default_rng(0).random((200, 5))
    close(fq.fit_measure(X, fq.choquet(X, m)).to_table(), m.to_table(), 1e-6)


def test_a_two_additive_measure_on_15_elements_is_recovered():
    rng = np.random.default_rng(0)
    pairs = {pair: rng.uniform(-1, 1) / 105 for pair in combinations(range(15), 2)}
    m, X = fq.KAdditiveMeasure.from_interactions(np.full(15, 1 / 15), pairs), rng.random((5000, 15))
    fitted = fq.fit_measure(X, fq.choquet(X, m), k_additive=2)
    close(fitted.interaction(), m.interaction(), 1e-6)
    close(fitted.shapley(), m.shapley(), 1e-6)


@pytest.mark.parametrize("k", [1, 2, 3, 4])
@pytest.mark.parametrize("count", [6, 80])
def test_no_measure_fits_noisy_rows_better(k, count):
    rng = np.random.default_rng(k)
    X = rng.random((count, 4))
    y = X[:, 0] * X[:, 1] + (X[:, 2] > X[:, 3]) / 2 + rng.normal(0, 0.1, count)
    subsets, _, constraints = polytope(4, k)
    design = np.column_stack([X[:, members(a, 4)].min(axis=1) for a in subsets])

    # A convex loss is least where no direction within the polytope descends.
    terms = fq.fit_measure(X, y, k_additive=k).mobius()[subsets]
    gradient = design.T @ (design @ terms - y)
    close(gradient @ terms, lowest(gradient, constraints), 1e-6)

    padded = {name: np.pad(constraints[name], [(0, 0), (0, count)]) for name in ("A_ub", "A_eq")}
    errors = np.block([[design, -np.eye(count)], [-design, -np.eye(count)]])
    primal = constraints | padded
    primal |= {"A_ub": np.vstack([padded["A_ub"], errors]), "b_ub": [*constraints["b_ub"], *y, *-y]}
    fitted = fq.fit_measure(X, y, k_additive=k, loss="absolute")
    close(abs(fq.choquet(X, fitted) - y).sum(), lowest([0] * len(subsets) + [1] * count, primal), 1e-6)


@pytest.mark.parametrize(("n", "count"), [(7, 30), (8, 100)])
def test_fewer_rows_than_parameters_still_give_the_least_loss(n, count):
    rng = np.random.default_rng(0)
    X = rng.random((count, n))
    y = X[:, 0] * X[:, 1] + 0.3 * X[:, 2:].max(axis=1) + rng.normal(0, 0.05, count)
    subsets, _, constraints = polytope(n, n)
    design = np.column_stack([X[:, members(a, n)].min(axis=1) for a in subsets])
    terms = fq.fit_measure(X, y).mobius()[subsets]
    gradient = design.T @ (design @ terms - y)
    close(gradient @ terms, lowest(gradient, constraints), 1e-6)


@both_losses
@pytest.mark.filterwarnings("ignore:The median of y")
@pytest.mark.parametrize("far", [10, 1e4, 1e30])
def test_a_target_far_above_every_row_gives_the_maximum(loss, far):
    for seed in range(10):
        X = np.random.default_rng(seed).random((3, 4))
        close(fq.choquet(X, fq.fit_measure(X, np.full(3, far), loss=loss)), X.max(axis=1), 1e-4)


def test_a_target_on_another_scale_is_warned_of():
    with pytest.warns(UserWarning, match="median of y is 50, but X runs from 0 to 1"):
        fq.fit_measure([[0, 1], [1, 0]], [40, 60])


@both_losses
@pytest.mark.filterwarnings("ignore:The median of y")
@given(st.data(), st.integers(1, 5), st.sampled_from([None, 1, 2, 3, 7]), st.integers(1, 6))
@settings(max_examples=100)
def test_a_fit_always_obeys_the_axioms(loss, data, n, k, count):
    X = [data.draw(rows(signed, n)) for _ in range(count)]
    m = fq.fit_measure(X, data.draw(rows(signed, count)), k_additive=k, loss=loss)
    assert fq.check_axioms(m)
    assert is_measure(m.to_table())
    assert fq.check_property(m.to_table(), f"{k or n}-additive")


def test_the_absolute_loss_ignores_outliers():
    rng = np.random.default_rng(0)
    table, X = random_table(3, rng), rng.random((200, 3))
    y = fq.choquet(X, fq.TableMeasure(table))
    y[:5] = 1e30
    close(fq.fit_measure(X, y, loss="absolute").to_table(), table, 1e-6)


def test_columns_become_names():
    frame = pd.DataFrame({"id": ["x", "y"], "price": [1, 0], "comfort": [0, 1]})
    m = fq.fit_measure(frame, [0.25, 0.5], names=["comfort", "price"])
    close([m.of("price"), m.of("comfort")], [0.25, 0.5])
    assert fq.fit_measure(frame[["price", "comfort"]], [0.25, 0.5]).names == ("price", "comfort")


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        (np.ones((3, 11)), np.ones(3), {}, "11 columns are too many"),
        (np.ones((3, 13)), np.ones(3), {"k_additive": 3}, "13 columns are too many"),
        (np.ones((3, 5000)), np.ones(3), {"k_additive": 2}, "too many"),
        (np.ones((3, 2)), np.ones(4), {}, r"\(3, 2\) and \(4,\)"),
        ([[0, 1], [np.nan, 0]], [0, 1], {}, r"X\[1, 0\] is nan"),
        ([[0, 1]], [0], {"loss": "huber"}, "'squared' or 'absolute'"),
        ([[0, 1]], [0], {"k_additive": 0}, "at least 1"),
    ],
)
def test_mistakes_are_explained(X, y, options, message):
    with pytest.raises(ValueError, match=message):
        fq.fit_measure(X, y, **options)


@given(st.integers(1, 5).flatmap(lambda n: rows(st.integers(-20, 120).map(lambda k: k / 100), 1 << n)))
def test_no_measure_is_nearer_than_the_nearest(table):
    m = fq.nearest_measure(table)
    mended = m.to_table()
    assert is_measure(mended, 0)
    _, zeta, constraints = polytope(m.n, m.n)
    close((mended - table) @ mended, lowest((mended - table) @ zeta, constraints), 1e-7)


@given(measures())
def test_a_sound_table_is_its_own_nearest_measure(m):
    close(fq.nearest_measure(m.to_table()).to_table(), m.to_table(), 1e-12)


def test_a_function_is_mended_like_its_table():
    m = fq.nearest_measure(lambda subset: [0, 0.6, 0.4, 1][len(subset)], names=["a", "b", "c"])
    close([m.of("a"), m.of({"a", "c"})], [0.5, 0.5])


def test_a_table_with_a_gap_cannot_be_mended():
    with pytest.raises(ValueError, match=r"μ\(\{b\}\) is missing"):
        fq.nearest_measure({"a": 0.5, ("a", "b"): 1})

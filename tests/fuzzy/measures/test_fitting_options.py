"""Ties, weights, regularization, the log loss and the Sugeno integral, in `fit_measure`."""

import subprocess
import sys
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fuzzyquant as fq
from fuzzyquant.measures._fitting import _mixture
from fuzzyquant.strategies import measures
from tests.fuzzy.measures.definitions import close, is_measure, members, random_table
from tests.fuzzy.measures.test_fitting import lowest, polytope

LOSSES = {
    "squared": lambda p, y: (p - y) ** 2,
    "absolute": lambda p, y: abs(p - y),
    "log": lambda p, y: -y * np.log(p) - (1 - y) * np.log(1 - p),
}
every_loss = pytest.mark.parametrize("loss", LOSSES)
both_integrals = pytest.mark.parametrize("integral", ["choquet", "sugeno"])


def noisy(count, n, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(0.05, 0.95, (count, n))
    return X, np.clip(X[:, 0] * X[:, 1] + 0.2 + rng.normal(0, 0.15, count), 0.01, 0.99)


def minima(X, subsets):
    return np.column_stack([X[:, members(a, X.shape[1])].min(axis=1) for a in subsets])


def variance_gradient(m, subsets):
    """Differentiate the mean squared step of a chain, which is quadratic in the Möbius terms."""
    form = np.array([[(a & b).bit_count() / (a | b).bit_count() for a in subsets] for b in subsets])
    return 2 * m.n / (m.n - 1) * form @ m.mobius()[subsets]


@every_loss
@both_integrals
def test_flat_rows_give_the_plain_mean(loss, integral):
    m = fq.fit_measure([[0.2] * 3, [0.7] * 3], [0.2, 0.7], loss=loss, integral=integral)
    close(m.to_table(), fq.AdditiveMeasure([1, 1, 1]).to_table())


@every_loss
@pytest.mark.parametrize("options", [{}, {"k_additive": 1}, {"k_additive": 2}, {"integral": "sugeno"}])
@pytest.mark.parametrize("count", [2, 9, 40])
def test_the_order_of_rows_and_columns_never_matters(loss, options, count):
    X, y = noisy(count, 4, seed=count)
    X[:, 3] = X[:, 0]
    m = fq.fit_measure(X, y, loss=loss, **options)
    mirrored = fq.fit_measure(X[::-1, ::-1], y[::-1], loss=loss, **options)
    others = np.random.default_rng(0).random((100, 4))
    close(fq.choquet(others, m), fq.choquet(others[:, ::-1], mirrored), 1e-7)
    close(m.shapley()[0], m.shapley()[3], 1e-7)


@pytest.mark.parametrize("loss", ["squared", "log"])
@pytest.mark.parametrize(("k", "count"), [(1, 2), (2, 3), (2, 7), (3, 4), (4, 3), (4, 12)])
def test_no_measure_with_the_same_integrals_has_less_variance(loss, k, count):
    X, y = noisy(count, 4, seed=k)
    m, (subsets, _, constraints) = fq.fit_measure(X, y, k_additive=k, loss=loss), polytope(4, k)
    constraints |= {"A_eq": [*constraints["A_eq"], *minima(X, subsets)], "b_eq": [1, *fq.choquet(X, m)]}
    gradient = variance_gradient(m, subsets)
    close(gradient @ m.mobius()[subsets], lowest(gradient, constraints), 1e-6)


@given(st.integers(0, 10**6), st.integers(1, 2), st.integers(3, 6), st.integers(1, 40))
def test_the_mixture_route_gives_what_the_general_one_does(seed, k, n, count):
    X, y = noisy(count, n, seed)
    fast = fq.fit_measure(X.round(1), y, k_additive=k)
    with patch.object(_mixture, "least_squares", return_value=None):
        close(fast.to_table(), fq.fit_measure(X.round(1), y, k_additive=k).to_table(), 1e-7)


def test_the_absolute_loss_takes_the_median_that_is_nearest_the_mean():
    close(fq.fit_measure([[1, 0]] * 2, [0.1, 0.3], loss="absolute").to_table(), [0, 0.3, 0.5, 1])
    close(fq.fit_measure([[1, 0]] * 2, [0.1, 0.8], loss="absolute").to_table(), [0, 0.5, 0.5, 1])


@pytest.mark.parametrize("loss", ["squared", "log"])
@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize("regularization", [0, 0.05])
@pytest.mark.parametrize("count", [4, 60])
def test_no_direction_lowers_the_mean_loss_plus_the_penalty(loss, k, regularization, count):
    X, y = noisy(count, 4)
    y = (y > 0.5) * 1.0
    m = fq.fit_measure(X, y, k_additive=k, loss=loss, regularization=regularization)
    (subsets, _, constraints), p = polytope(4, k), fq.choquet(X, m)
    slopes = 2 * (p - y) if loss == "squared" else (p - y) / (p * (1 - p))
    gradient = minima(X, subsets).T @ slopes / count + regularization * variance_gradient(m, subsets)
    close(gradient @ m.mobius()[subsets], lowest(gradient, constraints), 1e-5)


def test_the_absolute_loss_is_traded_against_the_variance():
    # The cost is 10 |μ - 0.1| + 20 · 2 (μ - 1/2)², whose slope is 0 at 3/8.
    m = fq.fit_measure([[10, 0]], [1], loss="absolute", regularization=20)
    close(m.to_table(), [0, 0.375, 0.5, 1], 1e-7)


@every_loss
@both_integrals
def test_regularization_pulls_towards_the_plain_mean(loss, integral):
    X, y = noisy(40, 3)
    fits = [fq.fit_measure(X, y, loss=loss, integral=integral, regularization=r) for r in (0, 1, 1e7)]
    assert fits[0].variance() > fits[1].variance() > fits[2].variance()
    close(fits[2].to_table(), fq.AdditiveMeasure([1, 1, 1]).to_table(), 1e-5)


@every_loss
@both_integrals
def test_a_weight_counts_as_repeats(loss, integral):
    (X, y), counts = noisy(30, 3), np.arange(30) % 4
    weighted = fq.fit_measure(X, y, sample_weight=counts, loss=loss, integral=integral)
    repeated = fq.fit_measure(X.repeat(counts, axis=0), y.repeat(counts), loss=loss, integral=integral)
    close(weighted.to_table(), repeated.to_table(), 1e-6)


def test_the_log_loss_recovers_a_measure_and_bears_sure_mistakes():
    rng = np.random.default_rng(0)
    m, X = fq.TableMeasure(random_table(4, rng)), rng.random((100, 4))
    close(fq.fit_measure(X, fq.choquet(X, m), loss="log").to_table(), m.to_table(), 1e-6)
    X, y = [[1, 0]] * 100 + [[0, 0], [0, 1]], [1] * 99 + [0, 1, 0]
    close(fq.fit_measure(X, y, loss="log").to_table(), [0, 0.99, 0, 1], 1e-5)


@every_loss
@given(measures(st.integers(1, 6)), st.integers(1, 200), st.booleans())
@settings(max_examples=25)
def test_a_sugeno_fit_reproduces_noiseless_rows(loss, m, count, tied):
    X = np.random.default_rng(count).random((count, m.n))
    X = X.round(1) if tied else X
    y = fq.sugeno(X, m)
    close(fq.sugeno(X, fq.fit_measure(X, y, integral="sugeno", loss=loss)), y, 1e-12)


@every_loss
@pytest.mark.parametrize("seed", range(4))
def test_no_measure_on_a_grid_has_a_better_sugeno_integral(loss, seed):
    X, y = noisy(25, 3, seed)
    inner = np.array(list(product(np.linspace(0.05, 0.95, 7), repeat=6)))
    tables = np.pad(inner, [(0, 0), (1, 1)], constant_values=(0, 1))
    tables = tables[np.all([tables[:, a] >= tables[:, a & ~b] for a in range(8) for b in (1, 2, 4)], axis=0)]
    rivals = LOSSES[loss](fq.sugeno(X[:, None], fq.TableMeasure(tables)), y[:, None]).sum(axis=0)
    m = fq.fit_measure(X, y, integral="sugeno", loss=loss)
    assert is_measure(m.to_table())
    assert LOSSES[loss](fq.sugeno(X, m), y).sum() <= rivals.min() + 1e-6


def test_a_sugeno_fit_lands_between_the_levels_of_its_grid():
    m = fq.fit_measure([[1, 0]] * 3, [0.1, 0.2, 0.7], integral="sugeno")
    close(m.to_table(), [0, 1 / 3, 0.5, 1], 1e-7)


def test_cells_of_documents_and_categories_are_rows_and_faint_ones_are_left_out():
    rng = np.random.default_rng(0)
    degrees, truth, weights = rng.random((50, 6, 3)) ** 6, rng.random((50, 6)) < 0.2, rng.random(50)
    kept = degrees.max(axis=-1) > 0.1
    expected = fq.fit_measure(degrees[kept], truth[kept], sample_weight=weights[np.nonzero(kept)[0]])
    sources = dict(zip("abc", np.moveaxis(degrees, -1, 0), strict=True))
    m = fq.fit_measure(sources, truth, ignore_below=0.1, sample_weight=weights)
    assert m.names == ("a", "b", "c")
    close(m.to_table(), expected.to_table())
    close(fq.fit_measure(degrees, truth, ignore_below=1).shapley(), [1 / 3] * 3)


def test_targets_and_weights_are_matched_to_rows_by_label():
    X = pd.DataFrame({"a": [1, 0, 1], "b": [0, 1, 0]}, index=list("xyz"))
    y, weights = pd.Series({"y": 0.6, "z": 0.9, "x": 0.1}), pd.Series({"z": 0, "x": 1, "y": 1})
    close(fq.fit_measure(X, y, sample_weight=weights).to_table(), [0, 0.1, 0.6, 1])


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([[0, 2]], {"loss": "log"}, r"X\[0, 1\] is 2.0, but a degree"),
        ([[0, 2]], {"integral": "sugeno"}, "a degree must lie"),
        ([[0, 1]], {"integral": "sugeno", "k_additive": 2}, "for the Choquet integral"),
        ([[0] * 11], {"integral": "sugeno"}, "too many for a Sugeno fit"),
        ([[0, 1]], {"integral": "owa"}, "'choquet' or 'sugeno'"),
        ([[0, 1]], {"sample_weight": [-1]}, "must not be negative"),
        ([[0, 1]], {"sample_weight": [0]}, "nothing to fit"),
        ([[0, 1]], {"sample_weight": [1, 1]}, r"shape \(2,\)"),
        ([[0, 1]], {"regularization": -1}, "at least 0"),
        ([[0, 1]], {"ignore_below": np.nan}, "finite number"),
    ],
)
def test_mistakes_are_explained(X, options, message):
    with pytest.raises(ValueError, match=message):
        fq.fit_measure(X, [0.5], **options)


def test_solvers_load_on_first_use():
    code = "import sys, fuzzyquant; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"clarabel", "scipy.sparse", "scipy.optimize", "sklearn"} & set(loaded)

"""Inputs for the strategies' tests, and F1 read straight from its definition."""

from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

PAPER = [[1.0, 0.8, 0.7, 0.5, 0.0]]
AVERAGES = ["micro", "macro", "example"]

# Tenths make ties and zeros common, and are exact as fractions.
tenths = st.sampled_from([0, 0, *range(11)]).map(lambda k: k / 10)
any_degree = tenths | st.floats(0, 1, allow_subnormal=False)


def matrices(cell=tenths, *, min_rows=1, max_rows=8, max_columns=6):
    def of_width(width):
        return st.lists(st.lists(cell, min_size=width, max_size=width), min_size=min_rows, max_size=max_rows)

    return st.integers(1, max_columns).flatmap(of_width).map(np.array)


@st.composite
def labelled(draw, cell=tenths):
    scores = draw(matrices(cell, min_rows=2))
    labels = draw(st.lists(st.booleans(), min_size=scores.size, max_size=scores.size))
    return scores, np.array(labels).reshape(scores.shape)


def noisy(n=300, categories=6, *, seed=0, unlabelled=True):
    """Return degrees that follow their labels loosely."""
    rng = np.random.default_rng(seed)
    Y = rng.random((n, categories)) < np.linspace(0.4, 0.03, categories)
    if not unlabelled:
        Y[~Y.any(axis=1), 0] = True
    return 1 / (1 + np.exp(2.5 - 4 * Y - rng.normal(size=Y.shape))), Y


def exact(value):
    return Fraction(str(float(value)))


def most(x):
    return min(max(2 * x - Fraction(3, 5), 0), 1)


def ranking(row):
    return sorted(range(len(row)), key=lambda column: -row[column])


def exact_f1(Y, mask, average):
    def f1(true, given, empty):
        size = int(true.sum() + given.sum())
        return Fraction(2 * int((true & given).sum()), size) if size else Fraction(empty)

    if average == "micro":
        return f1(Y, mask, 0)
    if average == "macro":
        return sum(f1(true, given, 0) for true, given in zip(Y.T, mask.T, strict=True)) / Y.shape[1]
    return sum(f1(true, given, 1) for true, given in zip(Y, mask, strict=True)) / len(Y)

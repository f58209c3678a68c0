"""The quantified cut against one sort of the matrix, on one document, and every strategy's fit."""

from __future__ import annotations

from functools import partial

import numpy as np

from benchmarks.harness import compare
from textcat._cuts.registry import NAMES
from textcat._cuts.state import make_strategy
from textcat._util.types import BoolArray, FloatArray
from textcat.thresholds import QuantifiedCut


def classifier_like(n: int, categories: int) -> tuple[FloatArray, BoolArray]:
    """Return degrees with a few high values in each row, and the labels behind them."""
    rng = np.random.default_rng(0)
    Y = rng.random((n, categories)) < 0.4 / np.arange(1, categories + 1)
    return 1 / (1 + np.exp(6 - 7 * Y - 1.5 * rng.standard_normal(Y.shape))), Y


def run() -> None:
    cut = QuantifiedCut()
    degrees, _ = classifier_like(200_000, 90)
    for kind, matrix in (
        ("like a classifier's", degrees),
        ("uniform", np.random.default_rng(0).random(degrees.shape)),
        ("mostly zeros", np.where(degrees > 0.05, degrees, 0)),
    ):
        compare(
            f"Cut 200,000 x 90 degrees, {kind}",
            {"np.argsort": partial(np.argsort, matrix), "QuantifiedCut.select": partial(cut.select, matrix)},
        )

    rows = degrees[:1000, None]
    compare(
        "Cut 1,000 documents one at a time (read ms as µs a document)",
        {"QuantifiedCut.select": lambda: [cut.select(row).labels for row in rows]},
        memory=False,
    )

    scores, Y = classifier_like(20_000, 800)
    fits = {name: partial(make_strategy(name).fit, scores, Y) for name in NAMES}
    compare("Fit on 20,000 x 800", fits, repeats=3)


if __name__ == "__main__":
    run()

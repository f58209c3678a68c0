"""How far a difference in F1 between two systems could be the chance of the test set."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from textcat._util.checks import one_of, whole
from textcat._util.targets import as_indicator
from textcat._util.types import FloatArray, Sparse
from textcat.errors import TextcatError
from textcat.evaluation.metrics import AVERAGES

# A block of resamples this large stays in the processor's cache.
_BLOCK_CELLS = 2**18


def paired_interval(
    truth: Any, ours: Any, theirs: Any, average: str, *, resamples: int = 1000, seed: int = 0
) -> tuple[float, float]:
    """Return a 95% bootstrap interval of F1(theirs) - F1(ours), resampling the documents.

    Here they miss the label of every other document:

    >>> truth = np.ones((400, 1))
    >>> low, high = paired_interval(truth, truth, np.resize([1, 0], (400, 1)), "example")
    >>> round(low, 2), round(high, 2)
    (-0.55, -0.45)

    The three are 0/1 matrices of one shape, dense or sparse. A resample loses many of the rare
    categories, which shrinks both a difference in macro-F1 and its spread. So the percentile interval
    is centred on the observed difference and, for macro-F1, widened to the jackknife's standard error.
    """
    one_of("average", average, AVERAGES)
    resamples, rng = whole("resamples", resamples, 2, 10**6), np.random.default_rng(seed)
    true, first, second = (as_indicator(matrix).astype(np.float32) for matrix in (truth, ours, theirs))
    if not true.shape == first.shape == second.shape or not true.shape[0] or not true.shape[1]:
        raise TextcatError(
            f"Three non-empty matrices of one shape are needed, not {true.shape}, {first.shape} "
            f"and {second.shape}."
        )
    # For each system, the numerator and the denominator of F1, cell by cell.
    parts = [part for given in (first, second) for part in (2 * true.multiply(given), true + given)]
    if average == "macro":
        gaps, least_error = _by_category(parts, resamples, rng), _jackknife_error(parts)
    else:
        gaps, least_error = _pooled(parts, average, resamples, rng), 0.0
    observed, errors = gaps[0], gaps[1:] - gaps[1:].mean()
    if 0 < errors.std() < least_error:
        errors *= least_error / errors.std()
    low, high = (observed + np.quantile(errors, [0.025, 0.975])).clip(-1, 1)
    return float(low), float(high)


def _pooled(parts: list[Sparse], average: str, resamples: int, rng: np.random.Generator) -> FloatArray:
    """Return the observed difference and then the resampled ones, of micro- or example-F1.

    Documents with the same counts are interchangeable, so it is enough to draw how many of each kind.
    """
    counts = np.stack([part.sum(axis=1) for part in parts], axis=1).astype(np.float64)
    kinds, sizes = np.unique(counts, axis=0, return_counts=True)
    n = len(counts)
    drawn = np.vstack([sizes, rng.multinomial(n, sizes / n, size=resamples)])
    return _gap((drawn @ kinds).T, empty=0) if average == "micro" else drawn @ _gap(kinds.T, empty=1) / n


def _by_category(parts: list[Sparse], resamples: int, rng: np.random.Generator) -> FloatArray:
    """Return the observed difference and then the resampled ones, of macro-F1."""
    n, width = parts[0].shape
    stacked = sparse.hstack(parts, format="csr").T
    blocks = _weights(n, resamples, max(1, _BLOCK_CELLS // max(n, width)), rng)
    totals = ((stacked @ weights).reshape(4, width, -1) for weights in blocks)
    return np.concatenate([_gap(block, empty=0).mean(axis=0) for block in totals])


def _jackknife_error(parts: list[Sparse]) -> float:
    """Return the standard error of the difference in macro-F1, from leaving out each document in turn."""
    n, width = parts[0].shape
    rows, columns = (parts[1] + parts[3]).nonzero()
    if not len(rows):
        return 0.0
    totals = np.stack([part.sum(axis=0)[columns] for part in parts])
    cells = np.stack([part[rows, columns] for part in parts])
    changes = _gap(totals - cells, empty=0) - _gap(totals, empty=0)
    return float(np.sqrt((n - 1) * np.bincount(rows, weights=changes, minlength=n).var()) / width)


def _weights(n: int, resamples: int, step: int, rng: np.random.Generator) -> Iterator[Any]:
    """Yield how often each document is drawn, a column for each resample, after one column of ones."""
    yield np.ones((n, 1), dtype=np.float32)
    for start in range(0, resamples, step):
        draws = (rng.integers(n, size=n) for _ in range(min(step, resamples - start)))
        yield np.array([np.bincount(draw, minlength=n) for draw in draws], dtype=np.float32).T


def _gap(counts: Any, *, empty: float) -> FloatArray:
    """Return the second system's F1 less the first's, from their numerators and denominators."""
    hits, sizes = counts[0::2], counts[1::2]
    f1 = np.divide(hits, np.maximum(sizes, 1), dtype=np.float64)
    if empty:
        f1[sizes == 0] = empty
    return np.asarray(f1[1] - f1[0])

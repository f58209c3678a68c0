"""A linear support vector machine for each category."""

from __future__ import annotations

import math
import warnings
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from textcat._sources.documents import Table
from textcat._sources.weights import DocumentWeighting, TermWeights
from textcat._util.checks import positive
from textcat._util.pool import Pool
from textcat._util.types import FloatArray, IntArray, Sparse

_SMOOTHING = 0.3
# The share of a document's length that goes to terms by how well they tell the category.
_TELLING_SHARE = 0.5
_NAME_FACTOR = 2.0
# Weights below this share of a category's largest change no decision, and are most of the model.
_NEGLIGIBLE = 0.002
# Entries times categories below which starting processes costs more than it saves.
_WORTH_PROCESSES = 1.5e7


class _Problem(NamedTuple):
    vectors: Sparse
    copies: FloatArray
    with_term: NDArray[Any]
    cost: float
    seed: int


@dataclass(frozen=True)
class LinearSVM:
    """scikit-learn's `LinearSVC` on TF-IDF vectors, with two aids to rare categories.

    Each category stretches the terms that tell it apart, much as in Wang and Manning's NBSVM (2012),
    and its own name serves as one more of its documents.
    """

    counted: ClassVar[bool] = False
    cost: float = 0.5

    def __post_init__(self) -> None:
        positive("cost", self.cost)

    def fit(self, table: Table, held: IntArray, seed: int, pool: Pool) -> TermWeights:
        (X, Y, copies), hints = table.without(held), table.hints
        assert hints is not None
        names = hints.names
        with_term = np.bincount(X.indices, np.repeat(copies, np.diff(X.indptr)), minlength=X.shape[1])
        seen = with_term + np.bincount(names.indices, minlength=X.shape[1]) * (with_term == 0)
        vectorize = DocumentWeighting.tf_idf(int(copies.sum()), seen)
        vectorize = replace(vectorize, term_factors=vectorize.term_factors * hints.factors)
        problem = _Problem(vectorize(X), copies.astype(np.float64), with_term, self.cost, seed)
        members, names, n = Y.T.tocsr(), vectorize(names), Y.shape[1]
        # Dealing the categories out in turn gives each process like shares of large and small ones.
        hands = [np.arange(first, n, pool.size) for first in range(min(pool.size, n))]
        parts = list(
            pool.map(
                partial(_fit_categories, problem),
                [(members[hand], names[hand]) for hand in hands],
                here=0 if X.nnz * n > _WORTH_PROCESSES else math.inf,
                depth=1,
            )
        )
        order = np.concatenate(hands).argsort()
        weights = vstack([part[0] for part in parts], format="csr")[order]
        return TermWeights(weights, np.concatenate([part[1] for part in parts])[order], vectorize)


def _fit_categories(problem: _Problem, task: tuple[Sparse, Sparse]) -> tuple[Sparse, FloatArray]:
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning

    members, names = task
    rows, intercepts = [], []
    with config_context(assume_finite=True, skip_parameter_validation=True), warnings.catch_warnings():
        # Calibration absorbs what a last few passes of the solver would change.
        warnings.simplefilter("ignore", ConvergenceWarning)
        for category, documents in enumerate(np.split(members.indices, members.indptr[1:-1])):
            weights, intercept = _fit_category(problem, documents, names[category : category + 1])
            weights[np.abs(weights) < _NEGLIGIBLE * np.abs(weights).max(initial=0)] = 0
            rows.append(csr_array(weights[None].astype(np.float32)))
            intercepts.append(intercept)
    return vstack(rows, format="csr"), np.array(intercepts)


def _fit_category(problem: _Problem, documents: IntArray, name: Sparse) -> tuple[FloatArray, float]:
    from sklearn.svm import LinearSVC

    vectors, named = problem.vectors, int(name.nnz > 0)
    n, n_terms = vectors.shape
    if len(documents) == n or not len(documents) + named or not vectors.nnz:
        return np.zeros(n_terms), 2 * len(documents) / max(n, 1) - 1
    stretch = _stretch(problem, documents) if len(documents) else np.ones(n_terms)
    stretch[name.indices] *= _NAME_FACTOR
    columns = np.concatenate([vectors.indices, name.indices], dtype=np.int32)
    values = stretch.take(columns)
    values[: vectors.nnz] *= vectors.data
    values[vectors.nnz :] *= name.data
    starts = np.concatenate([vectors.indptr, [len(values)]], dtype=np.int32)[: n + 1 + named]
    inside = np.zeros(n + named, dtype=np.int8)
    inside[documents] = inside[n:] = 1
    machine = LinearSVC(C=problem.cost, dual=True, tol=0.1, max_iter=200, random_state=problem.seed)
    machine.fit(
        csr_array((values, columns, starts), shape=(n + named, n_terms)),
        inside,
        sample_weight=np.append(problem.copies, 1.0)[: n + named],
    )
    return machine.coef_[0] * stretch, float(machine.intercept_[0])


def _stretch(problem: _Problem, documents: IntArray) -> FloatArray:
    """Return a factor for each term, larger the more its documents favour or shun the category."""
    own, n_terms = problem.vectors[documents], len(problem.with_term)
    copies = np.repeat(problem.copies[documents], np.diff(own.indptr))
    size = problem.copies[documents].sum()
    inside, expected = (
        np.bincount(own.indices, copies, n_terms),
        problem.with_term * size / problem.copies.sum(),
    )
    lift = (inside + _SMOOTHING) / (expected + _SMOOTHING)
    lift *= (problem.with_term - expected + _SMOOTHING) / (problem.with_term - inside + _SMOOTHING)
    telling = np.log(lift) ** 2
    # The category's own documents keep a mean length of 1, so that one cost suits every category.
    mean = (telling[own.indices] * own.data**2 * copies).sum() / size
    return np.asarray(np.sqrt(1 - _TELLING_SHARE + _TELLING_SHARE * telling / (mean or 1.0)))

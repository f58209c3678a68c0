"""Scores to degrees in [0, 1] that can be read as probabilities."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from textcat._util.archive import shaped
from textcat._util.logistic import fit_grouped, fit_plain
from textcat._util.targets import as_indicator
from textcat._util.types import BoolArray, FloatArray, IntArray, State
from textcat.calibration._candidates import Candidates, row_blocks, square_roots
from textcat.errors import TextcatError, TextcatWarning

#: With fewer documents, all categories share one curve of the score alone, which keeps the raw ranking.
FEW_DOCUMENTS = 20
_MIN_SLOPE = 0.05
_ADVICE = "to calibrate on: degrees follow the raw ranking. Add labelled documents."
# How strongly a category's coefficients are held to those of categories of like frequency.
_PULL = 3.0


def _as_scores(scores: Any) -> FloatArray:
    try:
        matrix = np.asarray(scores.toarray() if hasattr(scores, "toarray") else scores, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise TextcatError(f"scores must be a matrix of numbers: {error}") from None
    if matrix.ndim != 2 or not matrix.shape[1]:
        raise TextcatError(f"scores must have the shape (documents, categories), not {matrix.shape}.")
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        raise TextcatError(f"scores[{row}, {column}] is {matrix[row, column]}, but a score must be finite.")
    return matrix


class Calibrator(BaseEstimator):
    """Turn any system's scores into degrees, learning from held-out scores and their true labels.

    >>> rng = np.random.default_rng(0)
    >>> Y = rng.random((200, 3)) < 0.3
    >>> held_out = 4 * Y + rng.normal(size=Y.shape)
    >>> Calibrator().fit(held_out, Y).transform([[5, -1, 0]]).round().tolist()
    [[1.0, 0.0, 0.0]]

    The model is logistic in a category's score, its lead over the best other category and its gap to the
    top. Scores that are never negative are taken by their square roots, and the mean of the others counts
    too. Each category has its own coefficients, pulled towards those of categories of like frequency.
    A degree never falls as its score rises.

    Attributes
    ----------
    classes_ : list of str or None
        The categories' names, where `fit` was given them or a DataFrame.
    """

    def fit(self, scores: Any, Y: Any, classes: Sequence[str] | None = None) -> Self:
        """Learn from scores of shape (documents, categories) and a 0/1 matrix of the same shape."""
        if classes is None and hasattr(scores, "columns"):
            classes = scores.columns
        classes = None if classes is None else [str(name) for name in classes]
        if classes is not None and hasattr(Y, "columns"):
            Y = _by_name(Y, classes, strict=False)
        matrix, truth = _as_scores(scores), as_indicator(Y)
        if matrix.shape != truth.shape or not len(matrix):
            raise TextcatError(
                f"scores have the shape {matrix.shape} and Y {truth.shape}: give equal, non-empty ones."
            )
        if classes is not None and len(classes) != matrix.shape[1]:
            raise TextcatError(f"There are {len(classes)} names for {matrix.shape[1]} columns of scores.")
        rows = np.arange(len(matrix))
        blocks = ((rows[at], matrix[at]) for at in row_blocks(*matrix.shape))
        self._learn(Candidates.of(blocks, truth, roots=bool(matrix.min() >= 0)))
        self.classes_ = classes
        if self._caveat:
            warnings.warn(self._caveat, TextcatWarning, stacklevel=2)
        return self

    def transform(self, scores: Any) -> FloatArray:
        """Return degrees of the same shape as the scores; a DataFrame's columns are matched by name."""
        if not hasattr(self, "_curves"):
            raise TextcatError("This Calibrator is not fitted: call fit(scores, Y) first.")
        if self.classes_ is not None and hasattr(scores, "columns"):
            ordered = self._degrees(_as_scores(_by_name(scores, self.classes_, strict=True)))
            return ordered[:, [self.classes_.index(str(name)) for name in scores.columns]]
        matrix = _as_scores(scores)
        if matrix.shape[1] != len(self._certain):
            raise TextcatError(f"scores have {matrix.shape[1]} columns, but fit saw {len(self._certain)}.")
        return self._degrees(matrix)

    def _learn(self, found: Candidates) -> Self:
        n, k = found.scores.shape
        self.classes_, self._caveat, self._certain = None, "", found.support == n
        # The log-odds are rival·a + min(lead, 0)·b + max(lead, 0)·c + d + background·e; a row for each.
        # With b and c positive they rise with the category's own score.
        self._curves, self._roots = np.zeros((5, len(found.support))), found.roots
        few = f"{n} documents are too few" if n > 1 else "1 document is too few"
        if n < FEW_DOCUMENTS:
            self._caveat = f"{few} {_ADVICE}"
        if k == 0:
            return self
        if k > 1 and n >= FEW_DOCUMENTS and self._learn_by_category(found):
            return self
        self._learn_from_score(found)
        if k > 1 and n >= FEW_DOCUMENTS:
            self._caveat = f"Held-out scores say too little {_ADVICE}"
        return self

    def _learn_by_category(self, found: Candidates) -> bool:
        lead = found.scores - found.rivals()
        raw = np.stack([found.scores, lead, np.minimum(lead, 0), found.background]).reshape(4, -1)
        mean, spread = raw.mean(axis=1, keepdims=True), raw.std(axis=1, keepdims=True)
        spread[spread <= 1e-9 * spread[0]] = spread[0] or 1
        frequency = np.log(found.support + 1.0)
        fitted = fit_grouped(
            np.vstack([(raw - mean) / spread, np.ones(lead.size)]),
            found.relevant.ravel(),
            found.columns.ravel(),
            np.column_stack([np.ones_like(frequency), frequency - frequency[found.columns].mean()]),
            prior=np.array([1.0, 0.5, 0.0, 0.0, _log_odds(found.relevant) - 1]),
            prior_strength=1.0,
            pull=_PULL,
        ).T
        score, ahead, behind, background = slopes = fitted[:4] / spread
        own = np.stack([score + ahead + behind, score + ahead])
        if own[:, found.columns[:, 0]].mean() <= 0:
            return False
        rival = score if found.roots else np.maximum(score, 0)
        # A slope that was raised turns about the typical top score, where decisions are made.
        offset = fitted[4] - (slopes * mean).sum(axis=0) - (rival - score) * found.scores[:, 0].mean()
        self._curves = np.vstack([rival, np.maximum(own, _MIN_SLOPE / spread[0]), offset, background])
        return True

    def _learn_from_score(self, found: Candidates) -> None:
        mean, spread = found.scores.mean(), found.scores.std() or 1.0
        standard = (found.scores.ravel() - mean) / spread
        slope, offset = fit_plain(
            np.stack([standard, np.ones_like(standard)]),
            found.relevant.ravel(),
            prior=np.array([2.0, _log_odds(found.relevant)]),
            prior_strength=0.3,
        )
        slope = max(slope, 0.5) / spread
        self._curves[:3], self._curves[3] = slope, offset - slope * mean

    def _weigh_rare(self, support: IntArray, exponent: float) -> None:
        """Multiply each category's odds by its frequency to the power -exponent."""
        self._curves[3] += rarity(support, exponent)

    def _spread(self, places: IntArray, support: IntArray, certain: BoolArray) -> Self:
        """Return a copy for more categories. One with no curve borrows from those of like frequency."""
        wider, lenders = type(self)(), places[~self._certain]
        wider.classes_, wider._certain, wider._curves = None, certain, np.zeros((5, len(support)))
        wider._curves[:, places], wider._roots = self._curves, self._roots
        for column in np.setdiff1d(np.flatnonzero(~certain), lenders):
            distance = np.abs(np.log(support[lenders] / support[column]))
            wider._curves[:, column] = wider._curves[:, lenders[distance.argsort(kind="stable")[:5]]].mean(
                axis=1
            )
        return wider

    def _degrees(self, scores: FloatArray) -> FloatArray:
        scores = square_roots(scores) if self._roots else scores
        if self._certain.any():
            degrees, open_ = np.ones_like(scores), ~self._certain
            if open_.any():
                degrees[:, open_] = _logistic(_logits(scores.compress(open_, axis=1), self._curves[:, open_]))
            return degrees
        return _logistic(_logits(scores, self._curves))

    def _candidate_logits(self, found: Candidates) -> FloatArray:
        if not found.scores.size:
            return found.scores
        rivals = found.rivals()
        lead, (a, b, c, d, e) = found.scores - rivals, self._curves[:, found.columns]
        logits: FloatArray = rivals * a + np.minimum(lead, 0) * b + np.maximum(lead, 0) * c + d
        logits += found.background * e
        return logits

    def _to_state(self) -> State:
        return {
            "curves": self._curves,
            "certain": self._certain,
            "roots": self._roots,
            "classes": self.classes_,
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        calibrator, n = cls(), len(state["certain"])
        calibrator._curves = shaped(state, "curves", (5, n), np.float64)
        calibrator._roots = state["roots"] is True
        calibrator._certain = shaped(state, "certain", (n,), np.bool_)
        names = calibrator.classes_ = state["classes"]
        if names is not None and (len(names) != n or not all(isinstance(name, str) for name in names)):
            raise ValueError(f"the calibration does not name its {n} categories")
        return calibrator


def rarity(support: IntArray, exponent: float) -> FloatArray:
    """Return the log of frequency^-exponent, scaled to a mean of 1 over the training labels."""
    frequency = np.maximum(support, 1.0)
    factors = frequency**-exponent
    return np.asarray(np.log(factors / np.average(factors, weights=frequency)))


def _by_name(frame: Any, classes: Sequence[str], *, strict: bool) -> Any:
    names = {str(name): name for name in frame.columns}
    if set(names) == set(classes):
        return frame[[names[name] for name in classes]]
    if strict:
        raise TextcatError(
            f"The columns differ from those that fit saw: {sorted(set(names) ^ set(classes))}."
        )
    return frame


def _log_odds(outcomes: BoolArray) -> float:
    return float(np.log((outcomes.sum() + 1) / (outcomes.size - outcomes.sum() + 1)))


def _logits(scores: FloatArray, curves: FloatArray) -> FloatArray:
    """Apply the curves; every category but the best has the same rival, which spares most of the work."""
    a, b, c, d, e = curves
    rows, best = np.arange(len(scores)), scores.argmax(axis=1)
    top, others = scores[rows, best], scores.shape[1] - 1
    logits = scores - top[:, None]
    logits[rows, best] = -np.inf
    second = top + logits.max(axis=1) if others else np.zeros(len(scores))
    logits[rows, best] = 0
    logits *= b
    logits += top[:, None] * a
    logits[rows, best] = second * a[best] + (top - second) * c[best]
    logits += d
    if e.any():
        background = scores.sum(axis=1, keepdims=True) - scores
        background *= e / max(others, 1)
        logits += background
    return np.asarray(logits)


def _logistic(logits: FloatArray) -> FloatArray:
    """Apply the logistic function in place; numpy's exp is several times as fast as scipy's expit."""
    np.exp(np.minimum(np.negative(logits, out=logits), 700, out=logits), out=logits)
    logits += 1
    return np.reciprocal(logits, out=logits)

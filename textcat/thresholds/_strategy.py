"""The interface that all thresholding strategies share."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from textcat._util.checks import one_of
from textcat._util.types import BoolArray, FloatArray
from textcat.errors import TextcatError
from textcat.evaluation.metrics import AVERAGES
from textcat.thresholds._checks import as_names, as_scores, as_truth
from textcat.thresholds._selection import Selection, from_mask


class Strategy(BaseEstimator, ABC):
    """A rule that turns each document's scores into a set of categories.

    A new strategy needs only `decide`, and `learn` if it has something to learn:

    >>> class NearTheBest(Strategy):
    ...     def decide(self, scores):
    ...         return scores >= 0.8 * scores.max(axis=1, keepdims=True)
    >>> NearTheBest().select([[0.5, 0.1, 0.6]], classes=["corn", "oil", "grain"]).labels
    [['grain', 'corn']]

    In the built-in strategies, a parameter that you give is kept, and one left as None is learnt by
    `fit`. Either way the value in use is then the attribute of that name with ``_`` after it.

    Attributes
    ----------
    needs_batch : bool
        Whether a document's labels depend on the other documents in the call.
    score_range : tuple of float
        The lowest and highest score that the strategy accepts.
    n_features_in_ : int
        The number of categories seen by `fit`.
    """

    needs_batch: ClassVar[bool] = False
    score_range: ClassVar[tuple[float, float]] = (-math.inf, math.inf)

    def fit(self, scores: ArrayLike, Y: Any) -> Self:
        """Learn from scores that the classifier gave to documents it was not trained on.

        Parameters
        ----------
        scores : array-like of shape (n, categories)
        Y : array-like or sparse matrix of shape (n, categories)
            1 where the document has the category, and 0 elsewhere.
        """
        matrix = self._as_scores(scores)
        if not len(matrix):
            raise TextcatError(f"{type(self).__name__} cannot learn from no documents.")
        one_of("optimize", getattr(self, "optimize", "micro"), AVERAGES)
        columns = getattr(scores, "columns", None)
        self.learn(matrix, as_truth(Y, matrix.shape, columns))
        self.n_features_in_ = matrix.shape[1]
        self._columns = as_names(columns, matrix.shape[1])
        return self

    def select(self, scores: ArrayLike, classes: ArrayLike | None = None) -> Selection:
        """Choose the categories of each document.

        Parameters
        ----------
        scores : array-like of shape (n, categories)
            A flat list is one document.
        classes : array-like of shape (categories,), optional
            The categories' names. A DataFrame's columns are used by default.
        """
        matrix = self._as_scores(scores)
        columns = getattr(scores, "columns", None)
        self._check_columns(matrix.shape[1], columns)
        return self._select(matrix, as_names(columns if classes is None else classes, matrix.shape[1]))

    def predict(self, scores: ArrayLike) -> BoolArray:
        """Return the mask of the chosen categories, of shape (n, categories)."""
        matrix = self._as_scores(scores)
        self._check_columns(matrix.shape[1], getattr(scores, "columns", None))
        return self.decide(matrix)

    def learn(self, scores: FloatArray, Y: BoolArray) -> None:
        """For subclasses: set the learnt attributes from checked matrices of one shape."""

    @abstractmethod
    def decide(self, scores: FloatArray) -> BoolArray:
        """For subclasses: return the mask for a checked matrix of scores."""

    def _select(self, scores: FloatArray, classes: NDArray[Any] | None) -> Selection:
        return from_mask(np.asarray(self.decide(scores), dtype=bool), scores, classes)

    def _as_scores(self, scores: ArrayLike) -> FloatArray:
        low, high = self.score_range
        return as_scores(scores, low=low, high=high, strategy=type(self).__name__)

    def _check_columns(self, n_categories: int, columns: Any) -> None:
        if n_categories != getattr(self, "n_features_in_", n_categories):
            raise TextcatError(
                f"scores have {n_categories} categories, but this {type(self).__name__} "
                f"was fitted on {self.n_features_in_}."
            )
        if columns is not None and (fitted := getattr(self, "_columns", None)) is not None:
            for place, (found, expected) in enumerate(zip(columns, fitted, strict=True)):
                if found != expected:
                    raise TextcatError(
                        f"Column {place} of scores is {found!r}, but was {expected!r} in fit. "
                        "Give the same columns in the same order."
                    )

    def _in_use(self, name: str, default: Any = None) -> Any:
        """Return a parameter as given, or else as learnt, or else its default."""
        value = getattr(self, name, None)
        if value is None:
            value = getattr(self, f"{name}_", default)
        if value is None:
            other_way = f", or give {name}=" if hasattr(self, name) else ""
            raise NotFittedError(
                f"{type(self).__name__} has not learnt its {name}. Call fit(scores, Y) first{other_way}."
            )
        return value

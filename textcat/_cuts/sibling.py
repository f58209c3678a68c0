"""Zadrożny and Kacprzyk's sibling strategy, proposition (6)."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

import fuzzyquant as fq
from textcat._cuts.by_truth import TruthStrategy, as_quantifier
from textcat._cuts.checks import TOLERANCE, by_category, expression, flag
from textcat._cuts.ranking import in_blocks, top_ranks
from textcat._cuts.selection import Selection, prefix_mask
from textcat._util.types import BoolArray, FloatArray, IntArray
from textcat.errors import TextcatError
from textcat.evaluation.metrics import f1

_WITHIN_TWO = fq.triangle(-2, 0, 2)


class SiblingCut(TruthStrategy):
    """Cut at the r for which most important categories had about r siblings in training.

    Here the first two categories come as a pair, and the third comes alone:

    >>> Y = [[1, 1, 0], [0, 0, 1]]
    >>> cut = SiblingCut(count_self=True).fit([[0.9, 0.8, 0.1], [0.1, 0.2, 0.9]], Y)
    >>> cut.select([[0.9, 0.3, 0.1], [0.3, 0.1, 0.9]]).labels
    [[0, 1], [2]]

    This is Zadeh's "Q B are P" over a document's R best categories. B is their degrees, and P is
    the similarity of r to the mean number of siblings on each one's training documents. Ties go to
    the larger proportion, and then to the smaller r. A category of degree 0 is never selected.

    Parameters
    ----------
    quantifier : Quantifier or str, default=fq.most
        Q, a relative quantifier or a phrase for one.
    similarity : membership function, default=fq.triangle(-2, 0, 2)
        The similarity relation, as a function of r minus the mean number of siblings.
    count_self : bool, optional
        Whether a category counts as its own sibling. Left out, `fit` takes the better of the two.
    max_rank, min_total : optional
        R and the floor, as for `QuantifiedCut`.
    optimize : {"micro", "macro", "example"}, default="micro"
        The F1 by which ``count_self`` and the floor are learnt.

    Attributes
    ----------
    mean_labels_ : ndarray of shape (categories,)
        The mean number of labels on each category's training documents; 1 if it has none.
    count_self_ : bool
    max_rank_ : int
    min_total_ : float
    """

    _learnt = (*TruthStrategy._learnt, "count_self", "mean_labels")
    _saved: ClassVar = {
        **TruthStrategy._saved,
        "quantifier": expression,
        "similarity": expression,
        "count_self": flag,
        "mean_labels": by_category(1, math.inf),
    }

    def __init__(
        self,
        quantifier: fq.Quantifier | str = fq.most,
        *,
        similarity: Callable[[FloatArray], Any] = _WITHIN_TWO,
        count_self: bool | None = None,
        max_rank: int | None = None,
        min_total: float | None = None,
        optimize: str = "micro",
    ) -> None:
        self.quantifier = quantifier
        self.similarity = similarity
        self.count_self = count_self
        self.max_rank = max_rank
        self.min_total = min_total
        self.optimize = optimize

    def _learn_proposition(self, scores: FloatArray, Y: BoolArray) -> None:
        rows, columns = np.nonzero(Y)
        support = np.bincount(columns, minlength=Y.shape[1])
        labels = np.bincount(columns, weights=Y.sum(axis=1)[rows], minlength=Y.shape[1])
        self.mean_labels_ = np.where(support > 0, labels / np.maximum(support, 1), 1.0)

        def quality(count_self: bool) -> float:
            self.count_self_ = count_self
            return f1(Y, self.decide(scores), self.optimize)

        if self.count_self is None:
            self.count_self_ = max((True, False), key=quality)
        else:
            self.count_self_ = flag("count_self", self.count_self)

    def _select(self, scores: FloatArray, classes: NDArray[Any] | None) -> Selection:
        quantifier = as_quantifier(self.quantifier, "quantifier")
        if quantifier.absolute:
            raise TextcatError(f"quantifier is {quantifier!r}, which counts; give a relative one, like most.")
        max_rank, min_total = self._limits()
        depth = min(max_rank, scores.shape[1])
        similar = self._similarities(depth)

        def cut(degrees: FloatArray) -> tuple[NDArray[Any], ...]:
            order, top = top_ranks(degrees, depth)
            # Axes: document, candidate rank, category. One layout gives one order of addition.
            p = np.ascontiguousarray(similar[order].transpose(0, 2, 1))
            b = np.ascontiguousarray(top)[:, None, :]
            proportion = fq.truth(fq.identity, p, given=b, undefined=0.0)
            truth = np.where(top[:, :1] > 0, quantifier(proportion), 0.0)
            rank = _truest_rank(truth.T, proportion.T, top.T)
            confidence = np.where(top > 0, truth, 0.0).max(axis=1)
            rank[top.cumsum(axis=1)[:, -1] < min_total - TOLERANCE] = 0
            return prefix_mask(order, rank, degrees.shape[1]), rank, confidence, order, top, truth

        mask, rank, confidence, order, top, truth = in_blocks(cut, scores, width=depth * depth)
        return Selection(
            mask=mask,
            rank=rank,
            confidence=confidence,
            order=order,
            top_scores=top,
            classes=classes,
            truth=truth,
        )

    def _similarities(self, depth: int) -> FloatArray:
        """Return P for each category at each rank."""
        siblings = self._in_use("mean_labels") - (not flag("count_self", self._in_use("count_self")))
        gaps = np.arange(1.0, depth + 1) - siblings[:, None]
        if callable(self.similarity) and not isinstance(self.similarity, fq.Quantifier):
            similar = np.asarray(self.similarity(gaps), dtype=np.float64)
            if similar.shape == gaps.shape and ((similar >= 0) & (similar <= 1)).all():
                return similar
        raise TextcatError(
            f"similarity is {self.similarity!r}, but must map an array of differences to degrees "
            "in [0, 1], as fq.triangle(-2, 0, 2) does."
        )


def _truest_rank(truth: FloatArray, proportion: FloatArray, degrees: FloatArray) -> IntArray:
    """Return the truest rank, then that of the larger proportion, then the smaller.

    The arrays have shape (R, n). A rank that would take in a degree of 0 is passed over.
    """
    allowed = degrees > 0
    truth = np.where(allowed, truth, -1.0)
    proportion = np.where(truth >= truth.max(axis=0) - TOLERANCE, proportion, -1.0)
    # This finds the first of the best ranks several times as fast as argmax down the columns.
    countdown = np.arange(len(truth), 0, -1, dtype=np.min_scalar_type(len(truth)))[:, None]
    from_end = ((proportion >= proportion.max(axis=0) - TOLERANCE) * countdown).max(axis=0)
    rank: IntArray = (len(truth) + 1 - from_end.astype(np.intp)) * allowed[0]
    return rank

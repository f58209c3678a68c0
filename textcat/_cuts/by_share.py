"""Yang's PCut, which keeps each category's share of the documents."""

from __future__ import annotations

import math
from functools import partial
from typing import ClassVar

import numpy as np

from textcat._cuts.checks import TOLERANCE, by_category
from textcat._cuts.ranking import each_column
from textcat._cuts.strategy import Strategy
from textcat._cuts.tuning import best_threshold, between, pair_budget
from textcat._util.checks import number
from textcat._util.types import BoolArray, FloatArray, IntArray
from textcat.errors import TextcatError


class PCut(Strategy):
    """Give each category its best documents of the batch, as large a share as it had in training.

    >>> cut = PCut(1).fit([[0.9, 0.1], [0.2, 0.8]], [[1, 0], [0, 1]])
    >>> cut.select([[0.4, 0.3], [0.2, 0.1], [0.3, 0.2], [0.1, 0.9]]).labels
    [[0, 1], [], [0], [1]]

    PCut needs a batch: a document's labels depend on the others in the call, so give it many
    documents that are mixed like the training set. It refuses a single one.

    A category's quota is ``factor * share * documents``, to the nearest whole number. Documents
    with equal scores are taken or left together, whichever comes nearer to the quota.

    Parameters
    ----------
    factor : float, optional
        1 keeps the training shares as they were.
    optimize : {"micro", "macro", "example"}, default="micro"
        The F1 that a learnt factor maximises.

    Attributes
    ----------
    factor_ : float
    shares_ : ndarray of shape (categories,)
        The share of the training documents that have each category.
    """

    needs_batch: ClassVar[bool] = True
    _learnt = ("factor", "shares")
    _saved: ClassVar = {"factor": partial(number, low=0, high=math.inf), "shares": by_category(0, 1)}

    def __init__(self, factor: float | None = None, *, optimize: str = "micro") -> None:
        self.factor = factor
        self.optimize = optimize

    def learn(self, scores: FloatArray, Y: BoolArray) -> None:
        support = Y.sum(axis=0)
        self.shares_ = support / len(Y)
        if self.factor is not None:
            self.factor_ = _as_factor(self.factor)
            return
        rows, columns, places = _within_quota(scores, support * pair_budget(Y) / max(1, support.sum()))
        # A pair comes in when the factor reaches its place over its category's support.
        accept, refuse = best_threshold(-places / support[columns], rows, columns, Y, self.optimize)
        self.factor_ = max(0.0, -between(accept, refuse))

    def decide(self, scores: FloatArray) -> BoolArray:
        quotas = self._in_use("shares") * _as_factor(self._in_use("factor")) * len(scores)
        if len(scores) == 1:
            raise TextcatError(
                "PCut needs a batch, since it shares out each category among many documents, but got one. "
                "Give it all the documents at once, or use another strategy."
            )
        rows, columns, _ = _within_quota(scores, quotas * (1 + TOLERANCE))
        mask = np.zeros(scores.shape, dtype=bool)
        mask[rows, columns] = True
        return mask


def _as_factor(factor: float) -> float:
    return number("factor", factor, 0, 1e12)


def _within_quota(scores: FloatArray, quotas: FloatArray) -> tuple[IntArray, IntArray, FloatArray]:
    """Return the row, column and place of each pair whose place is within its category's quota.

    A document's place is the number that score higher, plus half of those that score the same.
    """
    rows, places = [], []
    for column, quota in zip(each_column(scores), quotas, strict=True):
        spare = len(column) - 1 - math.floor(quota)
        near = np.flatnonzero(column >= (np.partition(column, spare)[spare] if spare > 0 else -math.inf))
        _, group, ties = np.unique(-column[near], return_inverse=True, return_counts=True)
        place = (ties.cumsum() - ties / 2)[group]
        rows.append(near[place <= quota])
        places.append(place[place <= quota])
    columns = np.repeat(np.arange(len(rows)), [len(taken) for taken in rows])
    return np.concatenate(rows), columns, np.concatenate(places)

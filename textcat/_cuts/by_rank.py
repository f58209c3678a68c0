"""Yang's strategies that go by a document's ranking: RCut and RTCut."""

from __future__ import annotations

import math
from typing import ClassVar

import numpy as np

from textcat._cuts.checks import as_rank, as_threshold
from textcat._cuts.ranking import top_ranks
from textcat._cuts.selection import prefix_mask
from textcat._cuts.strategy import Strategy
from textcat._cuts.tuning import best_threshold, between, pair_budget
from textcat._util.types import BoolArray, FloatArray, IntArray


class RCut(Strategy):
    """Give each document its best few categories, always the same number.

    >>> RCut(2).select([[0.2, 0.9, 0.4]]).labels
    [[1, 2]]

    Parameters
    ----------
    rank : int, optional
        How many. Equal scores keep their column order.
    optimize : {"micro", "macro", "example"}, default="micro"
        The F1 that a learnt rank maximises.

    Attributes
    ----------
    rank_ : int
    """

    _learnt = ("rank",)
    _saved: ClassVar = {"rank": as_rank}

    def __init__(self, rank: int | None = None, *, optimize: str = "micro") -> None:
        self.rank = rank
        self.optimize = optimize

    def learn(self, scores: FloatArray, Y: BoolArray) -> None:
        if self.rank is not None:
            self.rank_ = as_rank("rank", self.rank)
            return
        order, _ = top_ranks(scores, _depth(Y))
        keys = np.broadcast_to(-np.arange(1.0, order.shape[1] + 1), order.shape)
        accept, _ = best_threshold(keys.ravel(), _rows(order), order.ravel(), Y, self.optimize, some=True)
        self.rank_ = int(-accept)

    def decide(self, scores: FloatArray) -> BoolArray:
        order, _ = top_ranks(scores, as_rank("rank", self._in_use("rank")))
        return prefix_mask(order, np.full(len(scores), order.shape[1]), scores.shape[1])


class RTCut(Strategy):
    """Cut at one threshold on a blend of rank and score, so that the last rank depends on the score.

    Of three categories the best has rank 3, so 2.3 takes it, and takes the second if that is strong:

    >>> RTCut(2.3).select([[0.9, 0.8, 0.1], [0.9, 0.2, 0.1]]).labels
    [[0, 1], [0]]

    A category is assigned if ``rank + score / (top score + 1)`` is above the threshold. Scores must
    not be negative.

    Parameters
    ----------
    threshold : float, optional
    optimize : {"micro", "macro", "example"}, default="micro"
        The F1 that a learnt threshold maximises.

    Attributes
    ----------
    threshold_ : float
    """

    score_range: ClassVar[tuple[float, float]] = (0.0, math.inf)
    _learnt = ("threshold",)
    _saved: ClassVar = {"threshold": as_threshold}

    def __init__(self, threshold: float | None = None, *, optimize: str = "micro") -> None:
        self.threshold = threshold
        self.optimize = optimize

    def learn(self, scores: FloatArray, Y: BoolArray) -> None:
        if self.threshold is not None:
            self.threshold_ = as_threshold("threshold", self.threshold)
            return
        order, keys = _blend(scores, _depth(Y))
        self.threshold_ = between(
            *best_threshold(keys.ravel(), _rows(order), order.ravel(), Y, self.optimize)
        )

    def decide(self, scores: FloatArray) -> BoolArray:
        threshold = as_threshold("threshold", self._in_use("threshold"))
        width = scores.shape[1]
        # The score adds at most 1, so no rank below the threshold's whole part can pass.
        order, keys = _blend(scores, int(np.clip(width + 2 - threshold, 1, width)))
        return prefix_mask(order, (keys > threshold).sum(axis=1), width)


def _blend(scores: FloatArray, depth: int) -> tuple[IntArray, FloatArray]:
    order, top = top_ranks(scores, depth)
    return order, scores.shape[1] - np.arange(order.shape[1]) + top / (top[:, :1] + 1)


def _depth(Y: BoolArray) -> int:
    return max(2, math.ceil(pair_budget(Y) / len(Y)))


def _rows(order: IntArray) -> IntArray:
    return np.repeat(np.arange(len(order)), order.shape[1])

"""What the two quantified strategies share: R, the floor, and the checks of a quantifier."""

from __future__ import annotations

import math
from functools import partial
from typing import Any, ClassVar

import numpy as np

import fuzzyquant as fq
from textcat._cuts.checks import TOLERANCE, as_rank
from textcat._cuts.selection import DEFAULT_MAX_RANK
from textcat._cuts.strategy import Strategy
from textcat._cuts.tuning import best_threshold, between
from textcat._util.checks import number
from textcat._util.types import BoolArray, FloatArray
from textcat.errors import TextcatError


class TruthStrategy(Strategy):
    """Select each document's r best categories, for the r that makes a proposition truest."""

    score_range: ClassVar[tuple[float, float]] = (0.0, 1.0)
    _learnt: ClassVar[tuple[str, ...]] = ("max_rank", "min_total")
    _saved: ClassVar = {"max_rank": as_rank, "min_total": partial(number, low=0, high=math.inf)}
    max_rank: int | None
    min_total: float | None
    optimize: str

    def learn(self, scores: FloatArray, Y: BoolArray) -> None:
        counts = Y.sum(axis=1)
        self.max_rank_ = max(DEFAULT_MAX_RANK, math.ceil(2 * np.percentile(counts, 99) - TOLERANCE))
        self.min_total_ = 0.0
        self.max_rank_, self.min_total_ = self._limits()
        self._learn_proposition(scores, Y)
        if self.min_total is None and not counts.all():
            self.min_total_ = self._best_floor(scores, Y)

    def decide(self, scores: FloatArray) -> BoolArray:
        return self._select(scores, None).mask

    def _learn_proposition(self, scores: FloatArray, Y: BoolArray) -> None:
        raise NotImplementedError

    def _limits(self) -> tuple[int, float]:
        return (
            as_rank("max_rank", self._in_use("max_rank", DEFAULT_MAX_RANK)),
            number("min_total", self._in_use("min_total", 0.0), 0, math.inf),
        )

    def _best_floor(self, scores: FloatArray, Y: BoolArray) -> float:
        selection = self._select(scores, None)
        rows, columns = np.nonzero(selection.mask)
        totals = selection.top_scores.cumsum(axis=1)[:, -1]
        accept, refuse = best_threshold(totals[rows], rows, columns, Y, self.optimize)
        if math.isinf(refuse):
            return 0.0
        # A sum never exceeds R, so this floor refuses everything and is still finite.
        return self.max_rank_ + 1.0 if math.isinf(accept) else between(accept, refuse)


def as_quantifier(value: Any, name: str) -> fq.Quantifier:
    """Return a parameter that is a quantifier or a phrase for one."""
    if isinstance(value, fq.Quantifier):
        return value
    if not isinstance(value, str):
        raise TextcatError(f"{name} is {value!r}, but must be a quantifier, such as fq.most, or a phrase.")
    try:
        return fq.parse_quantifier(value)
    except ValueError as error:
        raise TextcatError(f"{name}: {error}") from None


def as_regular(value: Any, name: str) -> fq.Quantifier:
    """Return a quantifier that never falls, from 0 at 0 to 1 at 1."""
    quantifier = as_quantifier(value, name)
    try:
        quantifier.require_regular()
    except ValueError as error:
        raise TextcatError(f"{name}: {error}") from None
    return quantifier

"""Calibrate, cut and review: all that is learnt on top of held-out scores."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from textcat._cuts import state as strategies
from textcat._cuts.selection import Selection
from textcat._cuts.strategy import Strategy, unfitted
from textcat._decision.curves import Curves
from textcat._decision.decider import Decider, Limits
from textcat._decision.held_out import HeldOut
from textcat._decision.review import COEFFICIENTS, Review
from textcat._util.archive import check_range, shaped
from textcat._util.checks import whole
from textcat._util.types import BoolArray, FloatArray, IntArray, State
from textcat.errors import TextcatError
from textcat.evaluation.acceptance import Acceptance, AcceptanceTally
from textcat.evaluation.metrics import AVERAGES, f1


class Assessment(NamedTuple):
    """What the held-out documents say of a decision; each field is one of the training report's."""

    held_out: int
    cross_validation: dict[str, float]
    acceptance: list[Acceptance]


@dataclass(frozen=True, eq=False)
class Decision:
    """From scores to degrees, labels, and the probability that those are right."""

    curves: Curves
    decider: Decider
    #: None where no held-out rows taught one.
    review: Review | None = None

    @classmethod
    def fit(
        cls,
        held: HeldOut,
        strategy: Strategy,
        label_range: tuple[int, int],
        *,
        rare_boost: float = 0.0,
        empty: BoolArray | bool = False,
        unfamiliar: BoolArray | bool = False,
        limits: Limits | None = None,
    ) -> tuple[Self, Assessment]:
        """Learn from held-out scores; ``empty`` and ``unfamiliar`` flag each of their rows."""
        curves = held.curves.boosted(held.candidates.support, rare_boost)
        curves.warn()
        degrees, Y = held.degrees(curves)
        empty, unfamiliar = np.resize(empty, len(Y)), np.resize(unfamiliar, len(Y))
        decider = Decider(unfitted(strategy).fit(degrees, Y), label_range, limits)
        mask = decider.select(degrees, empty, None).mask
        likelihood, exact, ranks = (
            decider.likelihood(degrees, mask),
            (mask == Y).all(axis=1),
            mask.sum(axis=1),
        )
        review = Review.learn(likelihood[~empty], ranks[~empty], exact[~empty])
        accepted = AcceptanceTally().add(review.probability(likelihood, ranks), exact, unfamiliar)
        # A category that these documents lack would only lower the macro average.
        present = np.flatnonzero(Y.any(axis=0))
        figures = {f"{average}_f1": f1(Y, mask, average) for average in AVERAGES}
        if 0 < len(present) < Y.shape[1]:
            figures["macro_f1"] = f1(Y[:, present], mask[:, present], "macro")
        figures["exact_match"] = float(exact.mean())
        return cls(curves, decider, review), Assessment(len(held.scores), figures, accepted.acceptance())

    @classmethod
    def uncalibrated(
        cls,
        n_categories: int,
        scale: float,
        strategy: Strategy,
        label_range: tuple[int, int],
        limits: Limits | None = None,
    ) -> tuple[Self, Assessment]:
        """Do without held-out rows: the log-odds are the lead over the best other category, by ``scale``."""
        try:
            (strategy := unfitted(strategy)).select(np.ones((2, n_categories)))
        except AttributeError:  # which NotFittedError is
            raise TextcatError(
                f"{type(strategy).__name__} learns from labelled documents, and there are none. "
                "Label some, or use the quantified cut."
            ) from None
        slopes = np.outer([0, 1 / scale, 1 / scale, 0, 0], np.ones(n_categories))
        curves = Curves(slopes, np.zeros(n_categories, dtype=bool))
        return cls(curves, Decider(strategy, label_range, limits)), Assessment(0, {}, [])

    def degrees(self, scores: FloatArray) -> FloatArray:
        return self.curves.degrees(scores)

    def select(self, degrees: FloatArray, empty: BoolArray, classes: NDArray[Any] | None) -> Selection:
        return self.decider.select(degrees, empty, classes)

    def probability(self, degrees: FloatArray, selection: Selection) -> FloatArray:
        """Return the probability that each whole label set is right."""
        likelihood = self.decider.likelihood(degrees, selection.mask)
        return likelihood if self.review is None else self.review.probability(likelihood, selection.rank)

    def spread(
        self, places: IntArray, support: IntArray, documents: int, label_range: tuple[int, int]
    ) -> Self:
        """Return a copy for more categories, among which the old ones stand at ``places``."""
        strategy = strategies.spread(self.decider.strategy, places, len(support))
        decider = replace(self.decider, strategy=strategy, label_range=label_range)
        return replace(self, curves=self.curves.spread(places, support, documents), decider=decider)

    def to_state(self) -> State:
        return {
            "calibration": self.curves.to_state(),
            "strategy": strategies.to_state(self.decider.strategy),
            "label_range": self.decider.label_range,
            "review": self.review and {"coefficients": self.review.coefficients},
        }

    @classmethod
    def from_state(cls, state: State, n_categories: int, limits: Limits | None = None) -> Self:
        curves, review = Curves.from_state(state["calibration"], n_categories), None
        if state["review"] is not None:
            review = Review(shaped(state["review"], "coefficients", (COEFFICIENTS,), np.float64))
            check_range(review.coefficients)
        fewest, most = (whole("a label count", value, 0, n_categories) for value in state["label_range"])
        strategy = strategies.from_state(state["strategy"], n_categories)
        # This refuses a strategy that lacks what it must learn.
        strategy.select(np.ones((2, n_categories)))
        return cls(curves, Decider(strategy, (fewest, most), limits), review)

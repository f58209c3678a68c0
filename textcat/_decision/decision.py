"""Calibrate, cut and review: all that is learnt on top of held-out scores."""

from __future__ import annotations

import warnings
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from textcat._decision.decider import Decider
from textcat._decision.held_out import HeldOut
from textcat._decision.review import COEFFICIENTS, Review, evidence
from textcat._util.archive import check_range, shaped
from textcat._util.checks import whole
from textcat._util.types import BoolArray, FloatArray, IntArray, State
from textcat.calibration import Calibrator
from textcat.errors import TextcatWarning
from textcat.evaluation._acceptance import Acceptance, AcceptanceTally
from textcat.evaluation.metrics import AVERAGES, f1
from textcat.thresholds import Selection, Strategy
from textcat.thresholds import _registry as strategies


class Assessment(NamedTuple):
    """What the held-out documents say of a decision; each field is one of the training report's."""

    held_out: int
    cross_validation: dict[str, float]
    acceptance: list[Acceptance]


@dataclass(frozen=True, eq=False)
class Decision:
    """From scores to degrees, labels, and the probability that those are right."""

    calibrator: Calibrator
    decider: Decider
    review: Review

    @classmethod
    def fit(
        cls,
        held: HeldOut,
        strategy: Strategy,
        label_range: tuple[int, int],
        *,
        rare_boost: float,
        empty: BoolArray,
        unfamiliar: BoolArray,
    ) -> tuple[Self, Assessment]:
        """Learn from held-out scores; ``empty`` and ``unfamiliar`` flag each of their rows."""
        calibrator = deepcopy(held.calibrator)
        if calibrator._caveat:
            warnings.warn(calibrator._caveat, TextcatWarning, stacklevel=2)
        calibrator._weigh_rare(held.candidates.support, rare_boost)
        degrees, Y = held.degrees(calibrator)
        empty, unfamiliar = np.resize(empty, len(Y)), np.resize(unfamiliar, len(Y))
        decider = Decider(clone(strategy).fit(degrees, Y), label_range)
        mask = decider.select(degrees, empty, None).mask
        odds, exact = evidence(degrees, mask, exactly_one=decider.exactly_one), (mask == Y).all(axis=1)
        ranks = mask.sum(axis=1)
        review = Review.learn(odds[~empty], ranks[~empty], exact[~empty])
        accepted = AcceptanceTally().add(review.probability(odds, ranks), exact, unfamiliar)
        # A category that these documents lack would only lower the macro average.
        present = np.flatnonzero(Y.any(axis=0))
        figures = {f"{average}_f1": f1(Y, mask, average) for average in AVERAGES}
        if 0 < len(present) < Y.shape[1]:
            figures["macro_f1"] = f1(Y[:, present], mask[:, present], "macro")
        figures["exact_match"] = float(exact.mean())
        return cls(calibrator, decider, review), Assessment(len(held.scores), figures, accepted.acceptance())

    def degrees(self, scores: FloatArray) -> FloatArray:
        return self.calibrator._degrees(scores)

    def select(self, degrees: FloatArray, empty: BoolArray, classes: NDArray[Any] | None) -> Selection:
        return self.decider.select(degrees, empty, classes)

    def probability(self, degrees: FloatArray, selection: Selection) -> FloatArray:
        """Return the probability that each whole label set is right."""
        odds = evidence(degrees, selection.mask, exactly_one=self.decider.exactly_one)
        return self.review.probability(odds, selection.rank)

    def spread(
        self, places: IntArray, support: IntArray, documents: int, label_range: tuple[int, int]
    ) -> Self:
        """Return a copy for more categories, among which the old ones stand at ``places``."""
        # A label that every document had stays certain only while every document has it.
        certain = np.isin(np.arange(len(support)), places[self.calibrator._certain]) & (support == documents)
        return replace(
            self,
            calibrator=self.calibrator._spread(places, support, certain),
            decider=Decider(_spread(self.decider.strategy, places, len(support)), label_range),
        )

    def to_state(self) -> State:
        return {
            "calibration": self.calibrator._to_state(),
            "strategy": strategies.to_state(self.decider.strategy),
            "label_range": self.decider.label_range,
            "review": {"coefficients": self.review.coefficients},
        }

    @classmethod
    def from_state(cls, state: State, n_categories: int) -> Self:
        calibrator = Calibrator._from_state(state["calibration"])
        coefficients = shaped(state["review"], "coefficients", (COEFFICIENTS,), np.float64)
        check_range(calibrator._curves, coefficients)
        if calibrator._certain.shape != (n_categories,):
            raise ValueError(f"the calibration is not for {n_categories} categories")
        fewest, most = (whole("a label count", value, 0, n_categories) for value in state["label_range"])
        if not state["strategy"]["learnt"]:
            raise ValueError("the strategy is not fitted")
        strategy = strategies.from_state(state["strategy"], n_categories)
        return cls(calibrator, Decider(strategy, (fewest, most)), Review(coefficients))


def _spread(strategy: Strategy, places: IntArray, n: int) -> Strategy:
    """Give new categories the middle value of whatever the strategy holds for each category."""
    if len(places) == n:
        return strategy
    wider = copy(strategy)
    wider.n_features_in_ = n
    for name, value in vars(strategy).items():
        if isinstance(value, np.ndarray) and value.shape == places.shape:
            setattr(wider, name, np.full(n, np.percentile(value, 50, method="lower")))
            getattr(wider, name)[places] = value
    return wider

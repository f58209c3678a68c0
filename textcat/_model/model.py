"""A trained model: texts to terms, scores, degrees and labels."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textcat._decision.decider import Decider
from textcat._decision.review import Review, evidence
from textcat._model.recipe import Recipe
from textcat._model.report import TrainingReport
from textcat._text.terms import Vocabulary
from textcat._util.pool import chunks
from textcat._util.types import BoolArray, FloatArray, HashArray, IntArray, Sparse
from textcat.calibration import Calibrator
from textcat.scorers._counts import Counts
from textcat.scorers._weights import Scorer
from textcat.thresholds import Selection
from textcat.thresholds._selection import chosen_columns

_CHUNK_TEXTS, _CHUNK_CHARACTERS, _CHUNK_CELLS = 4096, 1_000_000, 2**20


@dataclass(frozen=True, slots=True)
class Prediction:
    """A text's labels, and how far to trust them.

    Attributes
    ----------
    labels : list of str
        Best first.
    scores : dict of str to float
        Each of those labels' degree: the estimated probability that it applies.
    confidence : float
        The Sugeno integral: how true it is that most important categories are selected, and most
        selected ones are important.
    probability : float
        The estimated probability that the whole label set is right.
    needs_review : bool
        Whether the text has too few known words, or the probability is below the bar that was asked for.
    """

    labels: list[str]
    scores: dict[str, float]
    confidence: float
    probability: float
    needs_review: bool


class Scored(NamedTuple):
    """Some texts, as far as their degrees."""

    X: Sparse
    scores: FloatArray
    degrees: FloatArray
    known_words: IntArray
    words: IntArray
    empty: BoolArray


class Batch(NamedTuple):
    """Predictions as a few arrays, which pass between processes faster than many records."""

    ranks: IntArray
    #: The chosen categories of all the texts end to end, and their degrees.
    columns: IntArray
    degrees: FloatArray
    confidence: FloatArray
    probability: FloatArray
    unfamiliar: BoolArray

    def records(self, classes: NDArray[Any], min_probability: float | None) -> Iterator[Prediction]:
        names, degrees, start = classes[self.columns].tolist(), self.degrees.tolist(), 0
        doubtful = self.unfamiliar | (self.probability < (min_probability or 0))
        figures = self.ranks.cumsum(), self.confidence, self.probability, doubtful
        for end, confidence, probability, marked in zip(*(each.tolist() for each in figures), strict=True):
            labels = names[start:end]
            yield Prediction(
                labels, dict(zip(labels, degrees[start:end], strict=True)), confidence, probability, marked
            )
            start = end


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that training learnt."""

    recipe: Recipe
    vocabulary: Vocabulary
    scorer: Scorer
    calibrator: Calibrator
    decider: Decider
    review: Review
    report: TrainingReport
    #: What a count-based scorer was made from; new documents add to it.
    counts: Counts | None
    #: The lowest hashes of the training documents, in order.
    landmarks: HashArray

    @cached_property
    def classes(self) -> NDArray[Any]:
        return np.array(list(self.report.support), dtype=object)

    def for_workers(self) -> Model:
        """Return the model less its counts, which prediction does not need."""
        return replace(self, counts=None)

    def chunks(self, texts: Iterable[str]) -> Iterator[list[str]]:
        """Split texts so that no dense block of scores is large."""
        most = max(min(_CHUNK_TEXTS, _CHUNK_CELLS // len(self.classes)), 1)
        return chunks(texts, len, most=most, total=_CHUNK_CHARACTERS)

    def batches(self, texts: Iterable[str]) -> Iterator[list[str]]:
        """Split texts as far as the strategy allows."""
        if not self.decider.strategy.needs_batch:
            return self.chunks(texts)
        return filter(None, [list(texts)])

    def score(self, texts: Sequence[str]) -> Scored:
        X, _, found = self.vocabulary.count(texts)
        known, words = found.words(found.columns >= 0)
        scores = self.scorer.scores(X)
        degrees, empty = self.calibrator._degrees(scores), known == 0
        if empty.any():
            empty &= ~found.resembles_known_words()
            degrees[empty] = 0
        return Scored(X, scores, degrees, known, words, empty)

    def select(self, scored: Scored) -> Selection:
        return self.decider.select(scored.degrees, scored.empty, self.classes)

    def judge(self, scored: Scored, selection: Selection) -> Batch:
        odds = evidence(scored.degrees, selection.mask, exactly_one=self.decider.exactly_one)
        columns = chosen_columns(selection)
        return Batch(
            selection.rank,
            columns,
            scored.degrees[np.arange(len(odds)).repeat(selection.rank), columns],
            selection.confidence,
            np.where(scored.empty, 0.0, self.review.probability(odds, selection.rank)),
            self.review.unfamiliar(scored.known_words, scored.words),
        )

    def labels(self, texts: Iterable[str]) -> list[list[str]]:
        return [labels for batch in self.batches(texts) for labels in self.select(self.score(batch)).labels]

    def predict(self, texts: Sequence[str]) -> Batch:
        scored = self.score(texts)
        return self.judge(scored, self.select(scored))

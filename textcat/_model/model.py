"""A trained model: texts to terms, scores, degrees and labels."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from textcat._cuts.selection import Selection, chosen_columns
from textcat._decision.decision import Decision
from textcat._io.categories import Categories
from textcat._model.recipe import Recipe
from textcat._model.report import TrainingReport
from textcat._sources.counts import Counts
from textcat._sources.documents import Documents
from textcat._sources.familiarity import KnownWords
from textcat._sources.protocol import Source
from textcat._sources.weights import TermWeights
from textcat._text.terms import Vocabulary
from textcat._util.pool import chunks
from textcat._util.types import BoolArray, FloatArray, HashArray, IntArray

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

    documents: Documents
    scores: FloatArray
    degrees: FloatArray
    empty: BoolArray
    unfamiliar: BoolArray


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
    categories: Categories
    vocabulary: Vocabulary
    source: Source
    familiarity: KnownWords
    decision: Decision
    report: TrainingReport
    #: The lowest hashes of the training documents, in order.
    landmarks: HashArray
    #: Whether the labels were given as numbers, so that users see the columns in numeric order.
    numbered: bool = False

    @property
    def classes(self) -> NDArray[Any]:
        return self.categories.array

    @property
    def counts(self) -> Counts | None:
        """What a count-based model was made from; new documents add to it."""
        return getattr(self.source, "counts", None)

    def for_workers(self) -> Model:
        """Return the model less its counts, which prediction does not need."""
        source = self.source
        return replace(self, source=source.plain()) if isinstance(source, TermWeights) else self

    def chunks(self, texts: Iterable[str]) -> Iterator[list[str]]:
        """Split texts so that no dense block of scores is large."""
        most = max(min(_CHUNK_TEXTS, _CHUNK_CELLS // len(self.classes)), 1)
        return chunks(texts, len, most=most, total=_CHUNK_CHARACTERS)

    def batches(self, texts: Iterable[str]) -> Iterator[list[str]]:
        """Split texts as far as the strategy allows."""
        if not self.decision.decider.strategy.needs_batch:
            return self.chunks(texts)
        return filter(None, [list(texts)])

    def score(self, texts: Sequence[str]) -> Scored:
        documents = Documents(texts, self.vocabulary)
        scores, (empty, unfamiliar) = self.source.scores(documents), self.familiarity.doubts(documents)
        degrees = self.decision.degrees(scores)
        degrees[empty] = 0
        return Scored(documents, scores, degrees, empty, unfamiliar)

    def select(self, scored: Scored) -> Selection:
        return self.decision.select(scored.degrees, scored.empty, self.classes)

    def judge(self, scored: Scored, selection: Selection) -> Batch:
        columns = chosen_columns(selection)
        return Batch(
            selection.rank,
            columns,
            scored.degrees[np.arange(len(selection)).repeat(selection.rank), columns],
            selection.confidence,
            np.where(scored.empty, 0.0, self.decision.probability(scored.degrees, selection)),
            scored.unfamiliar,
        )

    def labels(self, texts: Iterable[str]) -> list[list[str]]:
        return [labels for batch in self.batches(texts) for labels in self.select(self.score(batch)).labels]

    def predict(self, texts: Sequence[str]) -> Batch:
        scored = self.score(texts)
        return self.judge(scored, self.select(scored))

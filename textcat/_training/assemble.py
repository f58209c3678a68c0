"""Learn all that sits on top of a scorer from its held-out scores, and put the model together."""

from __future__ import annotations

from typing import NamedTuple

from textcat._decision.decision import Decision
from textcat._decision.held_out import HeldOut
from textcat._io.categories import Categories
from textcat._model.model import Model
from textcat._model.recipe import Recipe
from textcat._model.report import TrainingReport, Trial
from textcat._sources.documents import Table
from textcat._sources.familiarity import KnownWords
from textcat._sources.protocol import Source
from textcat._text.terms import Vocabulary
from textcat._util.types import HashArray, IntArray


class Trained(NamedTuple):
    """A source, and the facts of the whole corpus that it learnt from."""

    source: Source
    documents: int
    categories: Categories
    support: IntArray
    label_range: tuple[int, int]
    landmarks: HashArray


def assemble(recipe: Recipe, trained: Trained, table: Table, held: HeldOut, trials: list[Trial]) -> Model:
    familiarity, doubts = KnownWords.learn(table, ngrams=recipe.text.char_ngrams > 0)
    decision, assessment = Decision.fit(
        held,
        recipe.strategy,
        trained.label_range,
        rare_boost=recipe.rare_boost,
        empty=doubts.empty[held.rows],
        unfamiliar=doubts.unfamiliar[held.rows],
    )
    report = TrainingReport(
        documents=trained.documents,
        support=dict(zip(trained.categories.names, trained.support.tolist(), strict=True)),
        scorer=recipe.describe_scorer(),
        cut=recipe.describe_cut(),
        trials=trials,
        calibrated_at=trained.documents,
        **assessment._asdict(),
    )
    vocabulary = Vocabulary(table.terms, recipe.text)
    return Model(
        recipe,
        trained.categories,
        vocabulary,
        trained.source,
        familiarity,
        decision,
        report,
        trained.landmarks,
    )

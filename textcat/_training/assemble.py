"""Learn all that sits on top of a scorer from its held-out scores, and put the model together."""

from __future__ import annotations

import warnings
from copy import deepcopy
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from textcat._decision.decider import Decider
from textcat._decision.review import Review, evidence
from textcat._model.model import Model
from textcat._model.recipe import Recipe
from textcat._model.report import TrainingReport, Trial
from textcat._text.terms import Vocabulary
from textcat._training.examples import Table
from textcat._training.held_out import HeldOut
from textcat._util.types import BoolArray, FloatArray, HashArray, IntArray
from textcat.calibration import Calibrator
from textcat.calibration._candidates import row_blocks
from textcat.errors import TextcatWarning
from textcat.evaluation._acceptance import AcceptanceTally
from textcat.evaluation.metrics import AVERAGES, f1
from textcat.scorers._counts import Counts
from textcat.scorers._weights import Scorer


class Trained(NamedTuple):
    """A scorer, and the facts of the whole corpus that it learnt from."""

    scorer: Scorer
    documents: int
    classes: list[str]
    support: IntArray
    label_range: tuple[int, int]
    landmarks: HashArray
    counts: Counts | None = None


def held_out_degrees(calibrator: Calibrator, held: HeldOut) -> tuple[FloatArray, BoolArray]:
    """Return the dense degrees and true labels that a strategy learns from."""
    degrees = np.concatenate([calibrator._degrees(held.scores[at]) for at in row_blocks(*held.scores.shape)])
    Y = held.Y[: len(degrees)].toarray()
    # A strategy that needs a batch must still be able to train on one document.
    return (degrees, Y) if len(Y) > 1 else (degrees[[0, 0]], Y[[0, 0]])


def assemble(recipe: Recipe, trained: Trained, table: Table, held: HeldOut, trials: list[Trial]) -> Model:
    """Calibrate, fit the strategy, and learn which predictions to doubt."""
    calibrator = deepcopy(held.calibrator)
    if calibrator._caveat:
        warnings.warn(calibrator._caveat, TextcatWarning, stacklevel=2)
    calibrator._weigh_rare(held.candidates.support, recipe.rare_boost)
    degrees, Y = held_out_degrees(calibrator, held)
    rows = np.resize(held.rows, len(Y))
    decider = Decider(clone(recipe.strategy).fit(degrees, Y), trained.label_range)

    known, words = table.known_words[rows], table.words[rows]
    empty = (known == 0) & (recipe.text.char_ngrams == 0)
    mask = decider.select(degrees, empty, None).mask
    odds, exact = evidence(degrees, mask, exactly_one=decider.exactly_one), (mask == Y).all(axis=1)
    ranks = mask.sum(axis=1)
    review = Review.learn(odds[~empty], ranks[~empty], exact[~empty], table.known_words, table.words)
    accepted = AcceptanceTally().add(review.probability(odds, ranks), exact, review.unfamiliar(known, words))
    # A category that these documents lack would only lower the macro average.
    present = np.flatnonzero(Y.any(axis=0))
    figures = {f"{average}_f1": f1(Y, mask, average) for average in AVERAGES}
    if 0 < len(present) < Y.shape[1]:
        figures["macro_f1"] = f1(Y[:, present], mask[:, present], "macro")
    report = TrainingReport(
        documents=trained.documents,
        support=dict(zip(trained.classes, trained.support.tolist(), strict=True)),
        scorer=recipe.describe_scorer(),
        cut=recipe.describe_cut(),
        trials=trials,
        held_out=len(np.unique(rows)),
        cross_validation={**figures, "exact_match": float(exact.mean())},
        acceptance=accepted.acceptance(),
        calibrated_at=trained.documents,
    )
    vocabulary = Vocabulary(table.terms, recipe.text)
    return Model(
        recipe,
        vocabulary,
        trained.scorer,
        calibrator,
        decider,
        review,
        report,
        trained.counts,
        trained.landmarks,
    )

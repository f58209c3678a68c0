"""Add documents to a count-based model."""

from __future__ import annotations

import warnings
from copy import copy
from dataclasses import replace

import numpy as np

from textcat._decider import Decider
from textcat._model import Model
from textcat._types import IntArray
from textcat.calibration import FEW_DOCUMENTS
from textcat.errors import TextcatWarning
from textcat.scorers.weightings import Weighting
from textcat.text.terms import Vocabulary
from textcat.thresholds import Strategy
from textcat.training.summary import Summary, merge
from textcat.training.train import Show, from_summary

# A batch renews the calibration if it has this many documents, or half as many as calibration last saw.
_LARGE_BATCH = 2_000
# And if no more than this share of all labels is of categories that it all but lacks.
_MOST_MISSED = 0.15


def update(model: Model, batch: Summary, show: Show) -> Model:
    """Return a model whose counts are exactly those of all its documents."""
    assert model.counts is not None
    assert isinstance(model.recipe.rule, Weighting)
    old = Summary(model.vocabulary.terms, model.classes.tolist(), model.counts, [], model.decider.label_range)
    merged = merge(old, batch)
    if _can_calibrate(model, batch, merged):
        return from_summary(merged, model.recipe, show, model.report.trials)[0]

    counts, report = merged.counts, model.report
    if counts.documents >= 2 * report.calibrated_at:
        warnings.warn(
            f"The model has grown from {report.calibrated_at:,} to {counts.documents:,} documents since it "
            "was calibrated, in batches too small or too one-sided to calibrate on. Train it anew on all of "
            "them, or add one large, mixed batch.",
            TextcatWarning,
            stacklevel=3,
        )
    places = _places(old.classes, merged.classes)
    # A label that every document had stays certain only while every document has it.
    certain = np.isin(np.arange(len(merged.classes)), places[model.calibrator._certain])
    certain &= counts.in_category == counts.documents
    return replace(
        model,
        vocabulary=Vocabulary(merged.terms, model.recipe.text),
        scorer=model.recipe.rule.scorer(counts),
        calibrator=model.calibrator._spread(places, counts.in_category, certain),
        decider=Decider(_spread(model.decider.strategy, places, len(merged.classes)), merged.label_range),
        counts=counts,
        report=replace(
            report,
            documents=counts.documents,
            support=dict(zip(merged.classes, counts.in_category.tolist(), strict=True)),
        ),
    )


def _can_calibrate(model: Model, batch: Summary, merged: Summary) -> bool:
    if model.calibrator._certain.all():
        return bool(batch.sample)
    if len(batch.sample) < max(min(model.report.held_out / 2, _LARGE_BATCH), FEW_DOCUMENTS):
        return False
    overall, own = merged.counts.in_category, np.zeros(len(merged.classes))
    own[_places(batch.classes, merged.classes)] = batch.counts.in_category
    # Such a batch would teach that the other categories never apply.
    expected = overall * batch.counts.documents / merged.counts.documents
    return bool(overall[(own < expected / 4) & (expected >= 2)].sum() <= _MOST_MISSED * overall.sum())


def _places(names: list[str], among: list[str]) -> IntArray:
    return np.searchsorted(np.array(among, dtype=object), np.array(names, dtype=object))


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

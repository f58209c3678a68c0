"""From labelled documents and settings to a model."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

import numpy as np

from textcat._decision.held_out import HeldOut
from textcat._io.categories import Categories
from textcat._model.model import Model
from textcat._model.recipe import Recipe, Settings, check_owners
from textcat._model.report import Trial
from textcat._sources.weightings import WEIGHTINGS, Weighting
from textcat._training import landmarks
from textcat._training.assemble import Trained, assemble
from textcat._training.examples import Example, Examples, require_labels, require_terms
from textcat._training.held_out import CrossValidation
from textcat._training.search import Search
from textcat._training.summary import SAMPLE_SIZE, Summary, summarize
from textcat._training.tune_cut import tune_cut
from textcat._util.pool import Pool
from textcat.errors import TextcatError

T = TypeVar("T")
Show = Callable[[str], None]


class Source(Protocol):
    """Runs work on a stream of examples; it may run it twice, and keep the second result."""

    def __call__(self, work: Callable[[Iterable[Example]], T], /) -> T: ...


def first_recipe(settings: Settings) -> Recipe:
    """Check the settings, and return the recipe to train with or to search from."""
    check_owners(settings)
    if settings["scorer"] == "auto":
        for rival in ("gaussian", "correlation"):
            Recipe.of(settings, rival)
    return Recipe.of(settings, "linear" if settings["scorer"] == "auto" else settings["scorer"])


def cluster_recipe(settings: Settings) -> Recipe:
    """Return the recipe, if a cluster can train it."""
    recipe = first_recipe(settings)
    if settings["tune"] or not recipe.rule.counted:
        what = "A search" if settings["tune"] else f"The {settings['scorer']} scorer"
        raise TextcatError(
            f"{what} needs all the documents on one machine. A cluster can train these scorers, untuned: "
            f"{', '.join(WEIGHTINGS)}. The last is the most accurate."
        )
    return recipe


def train(source: Source, settings: Settings, show: Show) -> tuple[Model, HeldOut]:
    """Return the model, and the held-out scores that it was calibrated on."""
    recipe, n_jobs = first_recipe(settings), settings["n_jobs"]
    searching = settings["scorer"] == "auto" or settings["tune"]
    if recipe.rule.counted and not searching:
        summary = source(lambda examples: summarize(examples, recipe.text, recipe.seed, n_jobs, show))
        return from_summary(summary, recipe, show)

    show("Reading")
    examples = Examples(source(list), recipe.text, recipe.seed)
    validation, trials = None, list[Trial]()
    with Pool(n_jobs) as pool:
        if searching:
            (recipe, _, _, validation), trials = Search(examples, recipe, settings, pool, show).run()
        if recipe.rule.counted:
            summary = summarize(examples, recipe.text, recipe.seed, n_jobs, show)
            return from_summary(summary, recipe, show, trials, settings)
        if validation is None or len(validation.table.keys) < len(examples):
            validation = CrossValidation(examples.table(recipe.text), recipe.rule, recipe.seed, pool)
        table = validation.table
        held = validation.held_out(
            SAMPLE_SIZE, lambda fold, of: show(f"Cross-validating, fold {fold} of {of}")
        )
        show("Training on all the documents")
        scorer = recipe.rule.fit(table, np.arange(0), recipe.seed, pool)
    if searching:
        show("Tuning the cut")
        recipe, cuts = tune_cut(recipe, settings, held, examples.label_range)
        trials += cuts
    marks = landmarks.lowest(landmarks.hashes([text for text, _ in examples.distinct], recipe))
    support, documents = table.Y.T @ table.copies, int(table.copies.sum())
    trained = Trained(scorer, documents, examples.categories, support, examples.label_range, marks)
    return assemble(recipe, trained, table, held, trials), held


def from_summary(
    summary: Summary, recipe: Recipe, show: Show, trials: Iterable[Trial] = (), tuning: Settings | None = None
) -> tuple[Model, HeldOut]:
    """Train a count-based model; with ``tuning``, choose what those settings leave open of the cut."""
    assert isinstance(recipe.rule, Weighting)
    counts, rule = summary.counts, recipe.rule
    require_labels(counts.documents, summary.classes)
    require_terms(summary.terms)
    show("Calibrating")
    table = summary.table(recipe.text)
    held = CrossValidation(table, rule, recipe.seed, Pool(1)).held_out(len(table.keys))
    cuts: list[Trial] = []
    if tuning is not None:
        recipe, cuts = tune_cut(recipe, tuning, held, summary.label_range)
    trained = Trained(
        rule.scorer(counts),
        counts.documents,
        Categories(summary.classes),
        counts.in_category,
        summary.label_range,
        landmarks.lowest(table.keys),
    )
    return assemble(recipe, trained, table, held, [*trials, *cuts]), held

"""A model as the plain state that its file holds. A key, once written by a release, keeps its meaning."""

from __future__ import annotations

import os
from dataclasses import asdict, fields
from typing import Any, TypeVar

import numpy as np

from textcat._cuts import state as strategies
from textcat._decision.decision import Decision
from textcat._io.categories import Categories
from textcat._model.model import Model
from textcat._model.recipe import Recipe
from textcat._model.report import TrainingReport, Trial
from textcat._sources.familiarity import KnownWords
from textcat._sources.registry import KINDS, SCORERS, find
from textcat._text.terms import Vocabulary
from textcat._text.tokens import format_1_version
from textcat._util.archive import (
    LARGEST,
    Kind,
    read_archive,
    reporting_damage,
    shaped,
    sorted_names,
    write_archive,
)
from textcat._util.checks import number, one_of, whole
from textcat._util.types import State
from textcat.errors import TextcatError
from textcat.evaluation.acceptance import Acceptance

T = TypeVar("T")


def _from_format_1(state: State) -> State:
    """Format 1 had one source, and kept each stage at the top level."""
    settings, report, review = state["settings"], state["report"], state["review"]
    if "counts" in state:
        rule = {key: settings[key] for key in SCORERS[settings["scorer"]].parameters}
        words = {
            **state["counts"],
            "kind": "counts",
            "rule": {**rule, "weighting": settings["scorer"]},
            "documents": report["documents"],
            "in_category": np.array([n for _, n in report["support"]], dtype=np.int64),
        }
    else:
        words = {**state["weights"], "kind": "weights"}
    return {
        **{key: state[key] for key in ("report", "terms", "landmarks")},
        "settings": {**settings, "tokenizer": format_1_version(state["terms"])},
        "sources": {"words": words},
        "familiarity": {key: review[key] for key in ("min_known_words", "min_known_share")},
        "decision": {key: state[key] for key in ("calibration", "strategy", "label_range", "review")},
    }


_KIND = Kind("model", (_from_format_1,))


def write_model(model: Model, path: str | os.PathLike[str]) -> None:
    recipe = model.recipe
    state = {
        "sources": {"words": model.source.to_state()},
        "settings": {
            **recipe.settings(),
            "scorer": recipe.scorer,
            "tokenizer": recipe.text.tokenizer,
            "threshold": strategies.to_state(recipe.strategy),
        },
        "report": {**asdict(model.report), "support": list(model.report.support.items())},
        "terms": model.vocabulary.terms,
        "familiarity": asdict(model.familiarity),
        "decision": model.decision.to_state(),
        "landmarks": model.landmarks,
        "numbered": model.numbered,
    }
    write_archive(path, _KIND, state)


def read_model(path: str | os.PathLike[str]) -> Model:
    state = read_archive(path, _KIND)
    with reporting_damage(path, _KIND):
        return _model(state)


def _model(state: State) -> Model:
    report, terms = _report(state["report"]), sorted_names(state["terms"], "terms")
    shape = len(report.support), len(terms)
    recipe, words = _recipe(state["settings"], shape[0]), state["sources"]["words"]
    return Model(
        recipe,
        Categories(list(report.support)),
        Vocabulary(terms, recipe.text),
        find(KINDS[words["kind"]]).from_state(words, shape),
        KnownWords(**{key: number(key, value, 0, LARGEST) for key, value in state["familiarity"].items()}),
        Decision.from_state(state["decision"], shape[0]),
        report,
        shaped(state, "landmarks", (len(state["landmarks"]),), np.uint64),
        numbered=state.get("numbered") is True,
    )


def _recipe(stored: State, n_categories: int) -> Recipe:
    scorer = one_of("the scorer", stored["scorer"], ("estimator", *SCORERS))
    settings = {**stored, "threshold": strategies.from_state(stored["threshold"], n_categories)}
    settings.update(coverage=None, purity=None, conjunction=None)
    return Recipe.of(settings, NotSaved() if scorer == "estimator" else scorer)


def _report(stored: State) -> TrainingReport:
    documents = whole("the number of documents", stored["documents"], 1, 2**62)
    sorted_names([name for name, _ in stored["support"]], "categories")
    figures = stored["cross_validation"]
    return _record(
        TrainingReport,
        {
            **stored,
            "support": {name: whole("a category's size", n, 1, documents) for name, n in stored["support"]},
            "trials": [_record(Trial, trial) for trial in stored["trials"]],
            "acceptance": [_record(Acceptance, level) for level in stored["acceptance"]],
            "cross_validation": {
                key: number(key, figures[key], 0, 1)
                for key in ("micro_f1", "macro_f1", "example_f1", "exact_match")
            },
        },
    )


def _record(kind: type[T], values: State) -> T:
    """Build a dataclass, having checked the fields that hold plain values. One added later has a default."""
    plain: dict[Any, Any] = {
        "str": str,
        "int": int,
        "bool": bool,
        "float": int | float,
        "float | None": int | float | None,
    }
    for field in fields(kind):  # type: ignore[arg-type]
        if field.name in values and not isinstance(values[field.name], plain.get(field.type, object)):
            raise ValueError(f"{field.name} is not of the type {field.type}")
    return kind(**values)


class NotSaved:
    """Stands for the user's estimator in a loaded model, which holds its weights and not its code."""

    def __repr__(self) -> str:
        return "<an estimator that was not saved>"

    def decision_function(self, X: Any) -> Any:
        raise NotImplementedError

    def __sklearn_clone__(self) -> Any:
        raise TextcatError(
            "This model was trained with a scikit-learn estimator, which its file does not hold. "
            "Train it anew in Python, with that estimator as the scorer."
        )

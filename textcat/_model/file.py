"""A model as the plain state that its file holds. A key, once written by a release, keeps its meaning."""

from __future__ import annotations

import os
from dataclasses import asdict, fields
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array

from textcat._decision.decider import Decider
from textcat._decision.review import COEFFICIENTS, Review
from textcat._model.model import Model
from textcat._model.recipe import SCORERS, Recipe
from textcat._model.report import TrainingReport, Trial
from textcat._text.terms import Vocabulary
from textcat._util.archive import read_archive, reporting_damage, shaped, write_archive
from textcat._util.checks import number, one_of, whole
from textcat._util.types import Sparse, State
from textcat.calibration import Calibrator
from textcat.errors import TextcatError
from textcat.evaluation._acceptance import Acceptance
from textcat.scorers._counts import Counts, narrowest
from textcat.scorers._estimator import PerCategory
from textcat.scorers._weightings import Weighting
from textcat.scorers._weights import DocumentWeighting, TermWeights
from textcat.thresholds import _registry as strategies

T = TypeVar("T")
_KIND = "model"
# Far above any weight that training gives, and far below what could overflow in a sum.
_LARGEST = 1e30


def write_model(model: Model, path: str | os.PathLike[str]) -> None:
    if not isinstance(model.scorer, TermWeights):
        raise TextcatError(
            f"{model.report.scorer} cannot be saved: a model file holds weights and no code, so the "
            "estimator must be linear. Use such a scorer, or keep this model in Python."
        )
    settings = model.recipe.settings()
    if isinstance(model.recipe.rule, PerCategory):
        settings["scorer"] = "estimator"
    state = {
        "settings": {**settings, "threshold": strategies.to_state(model.recipe.strategy)},
        "report": {**asdict(model.report), "support": list(model.report.support.items())},
        "terms": model.vocabulary.terms,
        "calibration": model.calibrator._to_state(),
        "strategy": strategies.to_state(model.decider.strategy),
        "label_range": model.decider.label_range,
        "review": asdict(model.review),
        "landmarks": model.landmarks,
    }
    if model.counts is not None:
        state["counts"] = {"with_term": model.counts.with_term, "with_both": _stored(model.counts.with_both)}
    else:
        scorer = model.scorer
        state["weights"] = {
            "idf": scorer.vectorize.term_factors,
            "weights": _stored(scorer.weights),
            "intercepts": scorer.intercepts,
        }
    write_archive(path, _KIND, state)


def read_model(path: str | os.PathLike[str]) -> Model:
    state = read_archive(path, _KIND)
    with reporting_damage(path, _KIND):
        return _model(state)


def _model(state: State) -> Model:
    report, terms = _report(state["report"]), _sorted_names(state["terms"], "terms")
    shape = len(report.support), len(terms)
    recipe, counts = _recipe(state["settings"], shape[0]), None
    if isinstance(recipe.rule, Weighting):
        counts = _counts(state["counts"], report, shape)
        scorer = recipe.rule.scorer(counts)
    else:
        scorer = _weights(state["weights"], shape)
    calibrator = Calibrator._from_state(state["calibration"])
    _check_range(calibrator._curves)
    if calibrator._certain.shape != shape[:1]:
        raise ValueError(f"the calibration is not for {shape[0]} categories")
    fewest, most = (whole("a label count", value, 0, shape[0]) for value in state["label_range"])
    if not state["strategy"]["learnt"]:
        raise ValueError("the strategy is not fitted")
    decider = Decider(strategies.from_state(state["strategy"], shape[0]), (fewest, most))
    review = _review(state["review"])
    marks = shaped(state, "landmarks", (len(state["landmarks"]),), np.uint64)
    return Model(
        recipe, Vocabulary(terms, recipe.text), scorer, calibrator, decider, review, report, counts, marks
    )


def _recipe(stored: State, n_categories: int) -> Recipe:
    scorer = one_of("the scorer", stored["scorer"], ("estimator", *SCORERS[1:]))
    settings = {**stored, "threshold": strategies.from_state(stored["threshold"], n_categories)}
    settings.update(coverage=None, purity=None, conjunction=None)
    return Recipe.of(settings, NotSaved() if scorer == "estimator" else scorer)


def _report(stored: State) -> TrainingReport:
    documents = whole("the number of documents", stored["documents"], 1, 2**62)
    _sorted_names([name for name, _ in stored["support"]], "categories")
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


def _review(stored: State) -> Review:
    coefficients = shaped(stored, "coefficients", (COEFFICIENTS,), np.float64)
    _check_range(coefficients)
    floors = (number(key, stored[key], 0, _LARGEST) for key in ("min_known_words", "min_known_share"))
    return Review(coefficients, *floors)


def _check_range(*arrays: Any) -> None:
    if any(array.dtype.kind != "f" or np.abs(array).max(initial=0) > _LARGEST for array in arrays):
        raise ValueError("a weight is out of range")


def _record(kind: type[T], values: State) -> T:
    """Build a dataclass, having checked the fields that hold plain values."""
    plain: dict[Any, Any] = {
        "str": str,
        "int": int,
        "bool": bool,
        "float": int | float,
        "float | None": int | float | None,
    }
    for field in fields(kind):  # type: ignore[arg-type]
        if not isinstance(values[field.name], plain.get(field.type, object)):
            raise ValueError(f"{field.name} is not of the type {field.type}")
    return kind(**values)


def _sorted_names(names: Any, what: str) -> list[str]:
    if not isinstance(names, list) or not names or not all(type(name) is str and name for name in names):
        raise ValueError(f"the {what} are not a list of names")
    if any(first >= second for first, second in pairwise(names)):
        raise ValueError(f"the {what} are not in order")
    return names


def _counts(stored: State, report: TrainingReport, shape: tuple[int, int]) -> Counts:
    with_term, with_both = (
        shaped(stored, "with_term", shape[1:], np.int64),
        _matrix(stored["with_both"], shape, narrowest(report.documents)),
    )
    in_category = np.array(list(report.support.values()), dtype=np.int64)
    most = np.minimum(with_term[with_both.indices], in_category.repeat(np.diff(with_both.indptr)))
    if (
        with_term.min() < 1
        or with_term.max() > report.documents
        or ((with_both.data < 1) | (with_both.data > most)).any()
    ):
        raise ValueError("the counts contradict each other")
    return Counts(report.documents, with_term, in_category, with_both)


def _weights(stored: State, shape: tuple[int, int]) -> TermWeights:
    idf, intercepts = (
        shaped(stored, "idf", shape[1:], np.float64),
        shaped(stored, "intercepts", shape[:1], np.float64),
    )
    weights = _matrix(stored["weights"], shape, stored["weights"]["data"].dtype.type)
    _check_range(idf, intercepts, weights.data)
    return TermWeights(weights, intercepts, DocumentWeighting(idf, sublinear=True, unit_length=True))


def _stored(matrix: Sparse) -> State:
    return {
        "data": matrix.data,
        "indices": matrix.indices.astype(np.int32),
        "starts": matrix.indptr.astype(np.int64),
    }


def _matrix(stored: State, shape: tuple[int, int], dtype: type[Any]) -> Sparse:
    size = (len(stored["data"]),)
    starts, indices = (
        shaped(stored, "starts", (shape[0] + 1,), np.int64),
        shaped(stored, "indices", size, np.int32),
    )
    # scipy trusts these, and would read outside its arrays.
    if starts[0] != 0 or starts[-1] != size[0] or starts.min() < 0 or (np.diff(starts) < 0).any():
        raise ValueError("a matrix's rows are out of order")
    if ((indices < 0) | (indices >= shape[1])).any():
        raise ValueError("a matrix has an entry outside its shape")
    return csr_array((shaped(stored, "data", size, dtype), indices, starts.astype(np.int32)), shape=shape)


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

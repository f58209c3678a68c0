"""A model's description and its explanations, as plain values."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import fuzzyquant as fq
from textcat._cuts.quantified import QuantifiedCut
from textcat._model.model import Model
from textcat._server.batching import Job
from textcat.errors import TextcatError
from textcat.explain import RankTruth, explain, telling_terms

_TELLING_TERMS = 8


def description(model: Model) -> dict[str, Any]:
    cut = _own_cut(model)
    try:
        telling = telling_terms(model, _TELLING_TERMS)
    except TextcatError:  # The model has no weights for terms.
        telling = {}
    return {
        "categories": model.categories.names,
        "coverage": str(cut.coverage),
        "purity": str(cut.purity),
        "report": {**asdict(model.report), "telling_terms": telling},
    }


def explanation(job: Job, text: str, coverage: str | None, purity: str | None) -> dict[str, Any]:
    own = _own_cut(job.model)
    first, second = _quantifier("coverage", coverage, own.coverage), _quantifier("purity", purity, own.purity)
    found = explain(job.model, text)
    ranks = found.ranks
    curves = fq.truth_curves([each.degree for each in ranks], first, second, conjunction=own.conjunction)
    values = zip(curves.coverage.tolist(), curves.purity.tolist(), curves.truth.tolist(), strict=True)
    return {
        **asdict(job.run([text])[0]),
        "sentence": found.sentence,
        "categories": list(map(asdict, found.categories)),
        "ranks": list(map(asdict, ranks)),
        "cut": {
            "coverage": str(first),
            "purity": str(second),
            "rank": curves.rank,
            "labels": [each.category for each in ranks[: int(curves.rank)]],
            "confidence": curves.confidence,
            "ranks": [
                asdict(RankTruth(each.rank, each.category, each.degree, *truths))
                for each, truths in zip(ranks, values, strict=True)
            ],
        },
    }


def _own_cut(model: Model) -> QuantifiedCut:
    """Return the model's quantified cut, or the default one if it cuts in another way."""
    strategy = model.decision.decider.strategy
    return strategy if isinstance(strategy, QuantifiedCut) else QuantifiedCut()


def _quantifier(name: str, phrase: str | None, own: fq.Quantifier | str) -> fq.Quantifier | str:
    if phrase is None:
        return own
    try:
        quantifier = fq.parse_quantifier(phrase)
        quantifier.require_regular()
    except ValueError as error:
        raise TextcatError(f"{name}: {error}") from None
    return quantifier

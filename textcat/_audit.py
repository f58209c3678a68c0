"""Find the labelled rows that are most likely to be wrong."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from textcat._decision.candidates import row_blocks
from textcat._decision.phrases import phrase_key
from textcat._io.labels import respeller
from textcat._model.model import Model, Scored
from textcat._model.prediction import Prediction
from textcat._sources.documents import Documents
from textcat._training.train import Trained, train
from textcat._util.types import FloatArray
from textcat.categorizer import TextCategorizer
from textcat.corpus import Corpus, Example, each_text, label_sets
from textcat.errors import TextcatError

_MOST_COPIES_NAMED = 10
# With few rows, a model of nine tenths of them judges markedly better than one of two thirds.
_FEW_ROWS, _FOLDS = 5000, 10


@dataclass(frozen=True, slots=True)
class AuditedRow:
    """A labelled row, and what a model that never saw it says of it.

    Attributes
    ----------
    index : int
        The row's place among all the texts, from 0.
    given_labels : list of str
    prediction : Prediction
        What the model would say. It needs review where its labels are not the given ones.
    doubt : float
        From 0 to 1: how likely the model finds it that the given labels are not exactly right.
    conflicts : list of int
        The places of up to ten copies of the text that have other labels.
    """

    index: int
    given_labels: list[str]
    prediction: Prediction
    doubt: float
    conflicts: list[int]


def audit(
    texts: Iterable[str] | Corpus,
    labels: Any = None,
    *,
    progress: Callable[[str], None] | None = None,
    **settings: Any,
) -> list[AuditedRow]:
    """Return a record for each labelled row, the most doubtful first.

    >>> import textcat
    >>> tickets = textcat.read_corpus(textcat.data.sample_path())
    >>> texts, labels = [*tickets.texts, "Why was I charged twice?"], [*tickets.labels, ["hardware"]]
    >>> worst = textcat.audit(texts, labels, scorer="linear")[0]
    >>> texts[worst.index], worst.given_labels, worst.prediction.labels
    ('Why was I charged twice?', ['hardware'], ['billing'])

    Each row is judged by its out-of-fold degrees, and by the labels of its copies. The texts, the labels
    and ``progress`` are as for `TextCategorizer.fit`, and ``settings`` are that class's parameters.
    """
    checked, show = TextCategorizer(**settings)._settings(), progress or (lambda message: None)
    contents = list(each_text(texts))
    sets = label_sets(texts.labels if isinstance(texts, Corpus) and labels is None else labels, len(contents))
    places = [place for place, names in enumerate(sets) if names is not None]
    rows = [(contents[place], sets[place] or ()) for place in places]
    trained = train(
        lambda work: work(rows), checked, show, n_folds=_FOLDS if len(rows) <= _FEW_ROWS else None
    )
    if trained.held is None:
        raise TextcatError("There are no labelled texts to audit.")
    categories, spelt = trained.model.categories, respeller(trained.model.classes)
    Y = categories.indicator([categories.closed(spelt(names)) for _, names in rows])
    copies, with_text = defaultdict(list), defaultdict(list)
    for row, (text, _) in enumerate(rows):
        copies[phrase_key(text)].append(row)
        with_text[text].append(row)
    groups = {key: (members, Y[members].sum(axis=0)) for key, members in copies.items() if len(members) > 1}

    found = []
    for block, degrees in _out_of_fold(trained, rows, checked, show):
        at = [(place, row) for place, text in enumerate(block) for row in with_text.pop(text, ())]
        for part in row_blocks(len(at), len(categories)):
            within, own = map(list, zip(*at[part], strict=True))
            given, said, conflicts = Y[own].toarray(), degrees[within], []
            for place, row in enumerate(own):
                members, votes = groups.get(phrase_key(rows[row][0]), ([row], given[place]))
                # As in prediction, each other copy counts as much as the model.
                said[place] = (said[place] + votes - given[place]) / len(members)
                differing = (places[other] for other in members if rows[other][1] != rows[row][1])
                unanimous = (votes == given[place] * len(members)).all()
                conflicts.append([] if unanimous else list(islice(differing, _MOST_COPIES_NAMED)))
            doubts = 1 - trained.model.decision.decider.likelihood(said, given)
            for place, (row, prediction) in enumerate(
                zip(own, _predictions(trained.model, said), strict=True)
            ):
                if set(prediction.labels) != set(categories.array[given[place]]):
                    prediction = replace(
                        prediction, needs_review=True, review_reason="other labels are given"
                    )
                found.append(
                    AuditedRow(
                        places[row], list(rows[row][1]), prediction, float(doubts[place]), conflicts[place]
                    )
                )
    return sorted(found, key=lambda each: (-each.doubt, each.index))


def _predictions(model: Model, degrees: FloatArray) -> Iterator[Prediction]:
    empty = ~degrees.any(axis=1)
    scored = Scored(Documents([], model.vocabulary), {}, degrees, empty, np.zeros_like(empty), [])
    return model.judge(scored, model.select(scored)).records(model.classes, None)


def _out_of_fold(
    trained: Trained, rows: Sequence[Example], settings: dict[str, Any], show: Callable[[str], None]
) -> Iterator[tuple[list[str], FloatArray]]:
    """Yield every text with its degrees, in blocks."""
    model, held, examples = trained
    assert held is not None
    texts = [examples[row][0] for row in held.rows[: len(held.scores)]]
    yield texts, held.unflattered(held.degrees(model.decision.curves)[0])[: len(texts)]
    # Training holds out only so many rows. The rest take further folds, with the settings that it chose.
    rest = {text for text, _ in rows}.difference(texts)
    if blank := [text for text in rest if not text.strip()]:
        yield blank, np.zeros((len(blank), len(model.classes)))
    keys = sorted({phrase_key(text) for text in rest.difference(blank)})
    n_folds = math.ceil(3 * len(keys) / len(rows))
    fold_of = {key: place % n_folds for place, key in enumerate(keys)}
    chosen = {**settings, **model.recipe.settings(), "encoder": settings["encoder"], "tune": False}
    for fold in range(n_folds):
        others = [row for row in rows if fold_of.get(phrase_key(row[0])) != fold]
        judge = train(lambda work, others=others: work(others), chosen, show).model  # type: ignore[misc]
        for chunk in judge.chunks(sorted(text for text in rest if fold_of.get(phrase_key(text)) == fold)):
            degrees = np.zeros((len(chunk), len(model.classes)))
            degrees[:, [model.categories.column[name] for name in judge.classes]] = judge.score(chunk).degrees
            yield chunk, degrees

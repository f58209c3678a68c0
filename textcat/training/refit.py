"""The documents to train a model on again: its old corpus, with newer rows correcting older ones."""

from __future__ import annotations

import warnings

from textcat._model import Model
from textcat.corpus import Corpus
from textcat.corpus._messages import count
from textcat.errors import TextcatError, TextcatWarning
from textcat.training.train import checksum


def corrected(model: Model, corpus: Corpus, *, has_old: bool) -> tuple[list[str], list[tuple[str, ...]]]:
    """Return texts and labels, less the rows whose text comes again in a later file.

    ``has_old`` is the user's word that the model's own corpus is among the files.
    """
    corpus._consume(lambda documents: None)
    later: set[str] = set()
    texts, labels, replaced = list[str](), list[tuple[str, ...]](), 0
    for part, skip in reversed(list(zip(corpus._parts(), corpus._skips or (), strict=True))):
        own = set()
        for document in part._without(skip):
            # A spreadsheet may have changed the spaces and line ends.
            if (text := " ".join(document.text.split())) in later:
                replaced += 1
            else:
                own.add(text)
                texts.append(document.text)
                labels.append(document.labels or ())
        later |= own
    if 2 * len(set(map(checksum, later)).intersection(model.landmarks)) < len(model.landmarks):
        if not has_old:
            raise TextcatError(
                "A linear model keeps no counts to add to, so it needs the documents that it was trained on "
                "as well. Name them with --old-corpus."
            )
        _warn(
            "Most of the documents that the model was trained on are not in --old-corpus, and are forgotten."
        )
    if replaced:
        _warn(f"{count(replaced, 'row')} replaced by a row with the same text in a later file.")
    return texts, labels


def _warn(message: str) -> None:
    warnings.warn(message, TextcatWarning, stacklevel=3)

"""The documents to train a model on again: its old corpus, with newer rows correcting older ones."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

import numpy as np

from textcat._io.labels import respeller
from textcat._model.model import Model
from textcat._training import landmarks
from textcat._util.messages import count
from textcat.corpus import Corpus, Tally
from textcat.errors import TextcatError, TextcatWarning


def corrected(
    model: Model, parts: Sequence[Corpus], *, has_old: bool
) -> tuple[list[str], list[tuple[str, ...]]]:
    """Return the files' texts and labels, less the rows whose id or text comes again in a later file.

    ``has_old`` is the user's word that the model's own corpus is among the files.
    """
    tallies = [Tally() for _ in parts]
    read = [row.text for part, tally in zip(parts, tallies, strict=True) for row in part._tallied(tally)]
    skips = parts[0]._settle(tallies)
    missing = np.isin(model.landmarks, landmarks.hashes(read, model.recipe), invert=True)
    if not has_old and 2 * missing.sum() > len(missing):
        raise TextcatError(
            "A linear model keeps no counts to add to, so it needs the documents that it was trained on "
            "as well. Name them with --old-corpus."
        )
    if missing.any():
        lost = count(round(missing.mean() * model.report.documents), "document")
        _warn(
            f"These files lack about {lost} that the model had learnt, and it forgets them. "
            "Give --old-corpus every earlier file, corrections too."
        )

    later, spelt = set[str](), respeller(model.categories.names)
    texts, labels, replaced = list[str](), list[tuple[str, ...]](), 0
    for part, skip in reversed(list(zip(parts, skips, strict=True))):
        own = set()
        for document in part._without(skip):
            # A spreadsheet may have changed the spaces and line ends.
            if (text := " ".join(document.text.split())) in later:
                replaced += 1
            else:
                own.add(text)
                texts.append(document.text)
                labels.append(spelt(document.labels or ()))
        later |= own
    if replaced:
        _warn(f"{count(replaced, 'row')} replaced by a row with the same text in a later file.")
    return texts, labels


def _warn(message: str) -> None:
    warnings.warn(message, TextcatWarning, stacklevel=3)

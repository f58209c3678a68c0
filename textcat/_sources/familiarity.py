"""Whether a text is enough like the training texts for its scores to be trusted."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from textcat._sources.documents import Documents, Table
from textcat._util.types import BoolArray, IntArray

_WORDS_PERCENTILE = 1


class Doubts(NamedTuple):
    """Which documents give nothing to judge by, and which are unlike the training texts."""

    empty: BoolArray
    unfamiliar: BoolArray


@dataclass(frozen=True)
class KnownWords:
    """Floors on the count and the share of a text's known words."""

    min_known_words: float
    min_known_share: float

    @classmethod
    def learn(cls, table: Table, *, ngrams: bool) -> tuple[Self, Doubts]:
        """Return the floors, and the doubts on each training document had it been left out."""
        known, words = table.known_words, table.words
        count, share = np.percentile(
            [known, known / np.maximum(words, 1)], _WORDS_PERCENTILE, axis=1, method="lower"
        )
        floors = cls(max(float(count), 1.0), float(share))
        return floors, Doubts((known == 0) & (not ngrams), floors._below(known, words))

    def doubts(self, documents: Documents) -> Doubts:
        known, words = _words(documents)
        if (empty := known == 0).any():
            empty &= ~documents.counted.found.resembles_known_words()
        return Doubts(empty, self._below(known, words))

    def reason(self, document: Documents) -> str:
        known, words = _words(document)
        return f"the model knows only {known[0]} of its {words[0]} words"

    def _below(self, known: IntArray, words: IntArray) -> BoolArray:
        return (known < self.min_known_words) | (known / np.maximum(words, 1) < self.min_known_share)


def _words(documents: Documents) -> tuple[IntArray, IntArray]:
    found = documents.counted.found
    return found.words(found.columns >= 0)

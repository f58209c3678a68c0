"""Documents as sources read them: new texts, and the table of those that train."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from textcat._sources.counts import Counts
from textcat._text.terms import TermMatrix, Vocabulary
from textcat._util.types import FloatArray, HashArray, IntArray, Sparse


class Features(Protocol):
    """What a source may ask of some documents."""

    @property
    def X(self) -> Sparse:
        """Term counts, of shape (documents, terms)."""


class Rows(NamedTuple):
    """Features that are at hand."""

    X: Sparse


@dataclass(eq=False)
class Documents:
    """Texts whose features are worked out once, when a source first asks for them."""

    texts: Sequence[str]
    vocabulary: Vocabulary

    @cached_property
    def counted(self) -> TermMatrix:
        return self.vocabulary.count(self.texts)

    @property
    def X(self) -> Sparse:
        return self.counted.counts


class Hints(NamedTuple):
    """What is known of terms and categories before any document is seen."""

    #: The term counts of each category's name.
    names: Sparse
    #: How much each term counts.
    factors: FloatArray


@dataclass(frozen=True, eq=False)
class Table:
    """Distinct documents as term counts and labels, sorted by key. Any leading rows are a fair sample."""

    X: Sparse
    Y: Sparse
    copies: IntArray
    keys: HashArray
    terms: list[str]
    #: For each document, how many of its words other documents hold too, and how many words it has.
    known_words: IntArray
    words: IntArray
    #: Left out where only counts are needed.
    hints: Hints | None = None
    #: The counts of the whole corpus, where the table is a sample of it.
    whole: Counts | None = None

    @cached_property
    def counts(self) -> Counts:
        return self.whole or Counts.of(self.X, self.Y, self.copies)

    def take(self, rows: IntArray) -> Rows:
        return Rows(self.X[rows])

    def without(self, held: IntArray) -> tuple[Sparse, Sparse, IntArray]:
        """Return the counts, labels and copies of the other rows."""
        if not len(held):
            return self.X, self.Y, self.copies
        rest = np.delete(np.arange(len(self.keys)), held)
        return self.X[rest], self.Y[rest], self.copies[rest]

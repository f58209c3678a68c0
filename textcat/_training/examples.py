"""Labelled documents in memory, in an order that does not depend on the order in which they came."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeAlias

import numpy as np

from textcat._io.categories import Categories
from textcat._sources.documents import Hints, Table
from textcat._text.options import TextOptions
from textcat._text.terms import Occurrences, term_matrix
from textcat._util.folds import document_keys
from textcat._util.types import HashArray, IntArray
from textcat.errors import TextcatError

#: A text and its sorted, distinct labels.
Example: TypeAlias = tuple[str, tuple[str, ...]]
# Pairs and n-grams outnumber words, and would drown them at full weight.
_PAIR_FACTOR, _NGRAM_FACTOR = 0.6, 0.5


def require_labels(documents: int, classes: Sequence[str]) -> None:
    if not classes:
        cause = "No document has a label" if documents else "There are no labelled documents"
        raise TextcatError(f"{cause}, so there is nothing to learn.")


def require_terms(terms: Sequence[str]) -> None:
    if not terms:
        raise TextcatError("The texts hold no words to learn from. Check the text column and the stop words.")


def familiar_words(
    found: Occurrences, with_term: IntArray, keys: HashArray, copies: IntArray
) -> tuple[IntArray, IntArray]:
    """Count each document's words, and those that would be known had it and its copies been left out."""
    group = np.unique(keys, return_inverse=True)[1]
    own = np.append(np.bincount(group, copies)[group], np.zeros(found.n_texts - len(keys)))
    known, words = found.words(with_term[found.columns] > own[found.rows])
    return known[: len(keys)], words[: len(keys)]


class Examples:
    """A whole training set, which can be counted under any text options."""

    def __init__(self, examples: Iterable[Example], text: TextOptions, seed: int) -> None:
        tally = Counter(examples)
        self.distinct = sorted(tally)
        self.copies = np.array([tally[example] for example in self.distinct], dtype=np.int64)
        self.categories = Categories(sorted({name for _, labels in self.distinct for name in labels}))
        require_labels(len(tally), self.categories.names)
        sizes = {len(labels) for _, labels in self.distinct}
        self.label_range = min(sizes), max(sizes)
        self._keys: HashArray | None = None
        self._seed, self._last = seed, (text, len(tally), 2)
        self._table = self._count(*self._last)

    def __len__(self) -> int:
        return len(self.distinct)

    def __iter__(self) -> Iterator[Example]:
        return chain.from_iterable(
            [example] * n for example, n in zip(self.distinct, self.copies, strict=True)
        )

    def table(self, text: TextOptions, size: int | None = None, *, every_pair: bool = False) -> Table:
        """Return the first ``size`` documents, or all; a word pair seen once is usually left out."""
        wanted = text, min(size or len(self), len(self)), 1 if every_pair and text.word_pairs else 2
        if wanted != self._last:
            self._table, self._last = self._count(*wanted), wanted
        return self._table

    def _count(self, text: TextOptions, size: int, min_pair_count: int) -> Table:
        texts = [example[0] for example in self.distinct[:size]]
        counted, terms, found = term_matrix(
            texts + self.categories.texts, text, min_pair_count=min_pair_count
        )
        X, order, copies = counted[:size], np.arange(size), self.copies[:size]
        require_terms(terms if X.nnz else [])
        # The first options settle the keys, so that every candidate meets the same folds.
        keys = document_keys(X, terms, self._seed) if self._keys is None else self._keys[:size]
        with_term = np.bincount(X.indices, np.repeat(copies, np.diff(X.indptr)), minlength=len(terms))
        known, words = familiar_words(found, with_term.astype(np.int64), keys, copies)
        if self._keys is None:
            order = keys.argsort(kind="stable")
            self.distinct = [self.distinct[row] for row in order]
            X, self.copies, self._keys = X[order], copies[order], keys[order]
        Y = self.categories.indicator([labels for _, labels in self.distinct[:size]])
        factors = [_PAIR_FACTOR if " " in term else _NGRAM_FACTOR if term[0] == "#" else 1 for term in terms]
        hints = Hints(counted[size:], np.array(factors, dtype=np.float64))
        return Table(X, Y, copies[order], keys[order], terms, known[order], words[order], hints)

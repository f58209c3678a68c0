"""Texts to a sparse matrix of term counts.

A term is a token ("wheat"), a pair of neighbours ("wheat price") or a word's character n-gram ("#<whe").
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from struct import Struct
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textcat._text.options import OPENING_WORDS, TextOptions
from textcat._text.pieces import piece_tokens, pieces, split_all
from textcat._text.tokens import MARKS
from textcat._util.pool import chunks
from textcat._util.types import BoolArray, IntArray, Sparse

_WORD, _MARK, _NGRAM = range(3)
_UNKNOWN = -1
_CACHED_PIECES, _CACHED_STRANGERS = 200_000, 4_000
_UNKNOWN_WORD = _UNKNOWN << 2 | _WORD
# In characters: arrays pay from the first size, and stay in the processor's cache up to the second.
_BULK, _BLOCK = 10_000, 1_000_000
_REQUEST = 50_000
# Longer runs are hashes or encoded files, whose n-grams say nothing.
_LONGEST_WORD = 40
_pack_one = Struct("i").pack
_PACKED_UNKNOWN_WORD = _pack_one(_UNKNOWN_WORD)


def ngrams(word: str, size: int) -> list[str]:
    padded = f"<{word}>" if len(word) <= _LONGEST_WORD else ""
    return ["#" + padded[start : start + size] for start in range(len(padded) - size + 1)]


class Occurrences(NamedTuple):
    """Every term of some texts in reading order, as parallel arrays."""

    n_texts: int
    rows: IntArray
    columns: IntArray
    kinds: IntArray

    def per_text(self, which: BoolArray) -> IntArray:
        return np.bincount(self.rows[which], minlength=self.n_texts)

    def words(self, known: BoolArray) -> tuple[IntArray, IntArray]:
        """Return, for each text, how many of its words are among the flagged occurrences, and of how many."""
        # Counting the exceptions is the quicker way round.
        others, ends = (
            self.kinds != _WORD,
            self.rows.searchsorted(np.arange(self.n_texts + 1, dtype=np.int32)),
        )
        words = ends[1:] - ends[:-1] - self.per_text(others)
        return words - self.per_text(~(others | known)), words

    def resembles_known_words(self) -> BoolArray:
        """Flag the texts with mostly known n-grams, as new inflections have and gibberish has not."""
        which = self.kinds == _NGRAM
        return 2 * self.per_text(which & (self.columns != _UNKNOWN)) > self.per_text(which)


class _Known(dict[str, int]):
    def __missing__(self, term: str) -> int:
        return _UNKNOWN


class _Coder(dict[bytes, bytes]):
    """Remembers each piece's terms as packed integers, so that a text is coded by one `join`."""

    __slots__ = ("_column", "_size", "_stopped", "_strangers", "_tokenizer")

    def __init__(self, options: TextOptions, index: dict[str, int]) -> None:
        self._stopped, self._size, self._column = options.stopped, options.char_ngrams, index.__getitem__
        self._tokenizer = options.tokenizer
        # The pieces with an unknown word. Order numbers and the like never end, and would swell a server.
        self._strangers: list[bytes] = []

    def __missing__(self, piece: bytes) -> bytes:
        if piece.isalnum() and not self._size:
            # Nearly every piece is one plain word.
            word = piece.decode()
            packed = b"" if word in self._stopped else _pack_one(self._column(word) << 2)
            is_strange = packed == _PACKED_UNKNOWN_WORD
        else:
            codes = list(self._codes(piece))
            packed, is_strange = b"".join(map(_pack_one, codes)), _UNKNOWN_WORD in codes
        if len(piece) <= 2 * _LONGEST_WORD:
            self[piece] = packed
            if is_strange:
                self._strangers.append(piece)
        return packed

    def _codes(self, piece: bytes) -> Iterator[int]:
        for token in piece_tokens(piece, self._tokenizer):
            if token not in self._stopped:
                yield self._column(token) << 2 | (_MARK if token in MARKS else _WORD)
                if self._size and token not in MARKS:
                    yield from [self._column(ngram) << 2 | _NGRAM for ngram in ngrams(token, self._size)]

    def read(self, texts: Sequence[str]) -> Occurrences:
        if len(self) > _CACHED_PIECES:
            self.clear()
            self._strangers = []
        size = sum(map(len, texts))
        # A file, which comes in long blocks and has an end, is read faster if they stay.
        if size < _REQUEST and len(self._strangers) > _CACHED_STRANGERS:
            strangers, self._strangers = self._strangers, []
            for piece in strangers:
                self.pop(piece, None)
        if size < _BULK:
            codes, sizes = self._singly(texts)
        else:
            blocks = chunks(texts, len, most=len(texts), total=_BLOCK)
            codes, sizes = map(np.concatenate, zip(*map(self._in_bulk, blocks), strict=True))
        rows = np.repeat(np.arange(len(texts), dtype=np.int32), sizes)
        return Occurrences(len(texts), rows, codes >> 2, codes & 3)

    def _singly(self, texts: Sequence[str]) -> tuple[IntArray, IntArray]:
        """Return the texts' codes end to end, and how many each text has."""
        return _unpack([b"".join(map(self.__getitem__, pieces(text))) for text in texts])

    def _in_bulk(self, texts: Sequence[str]) -> tuple[IntArray, IntArray]:
        """Return what `_singly` does, with one look-up for each distinct piece."""
        distinct, order, starts = split_all(texts)
        codes, sizes = _unpack(list(map(self.__getitem__, distinct)))
        lengths = sizes[order]
        bounds = np.concatenate([[0], lengths.cumsum()])
        # An occurrence's codes are its piece's run in `codes`, shifted to where the occurrence ends.
        shifts = sizes.cumsum()[order] - bounds[1:]
        return codes[shifts.repeat(lengths) + np.arange(bounds[-1])], np.diff(bounds[starts])


def _unpack(packed: list[bytes]) -> tuple[IntArray, IntArray]:
    return np.frombuffer(b"".join(packed), np.int32), np.fromiter(map(len, packed), np.intp, len(packed)) >> 2


def _neighbours(found: Occurrences) -> tuple[IntArray, IntArray]:
    """Return where each pair of known neighbouring tokens ends, and a key made of their two columns."""
    places = np.flatnonzero(found.kinds != _NGRAM)
    rows, columns = found.rows[places], found.columns[places].astype(np.int64)
    paired = (rows[:-1] == rows[1:]) & (columns[:-1] != _UNKNOWN) & (columns[1:] != _UNKNOWN)
    return places[1:][paired], (columns[:-1] << 32 | columns[1:])[paired]


def _in_opening(found: Occurrences) -> BoolArray:
    tokens = found.kinds != _NGRAM
    lengths = found.per_text(tokens)
    opening: BoolArray = np.cumsum(tokens) <= (np.cumsum(lengths) - lengths + OPENING_WORDS)[found.rows]
    return opening


def _count(
    found: Occurrences, pairs: tuple[IntArray, IntArray] | None, n_terms: int, opening_weight: int
) -> Sparse:
    """Add up the occurrences, and the pairs given as (place, column), into a matrix."""
    rows, columns = found.rows, found.columns
    if pairs is not None:
        rows, columns = np.concatenate([rows, rows[pairs[0]]]), np.concatenate([columns, pairs[1]])
    # Narrow keys sort twice as fast.
    key_type = np.int32 if (found.n_texts + 1) * n_terms < 2**31 else np.int64
    cells, known = rows.astype(key_type) * n_terms + columns.astype(key_type), columns != _UNKNOWN
    keys = [cells[known]]
    if opening_weight > 1:
        opening = _in_opening(found)
        if pairs is not None:
            opening = np.concatenate([opening, opening[pairs[0]]])
        keys += [cells[known & opening]] * (opening_weight - 1)
    cells, counts = np.unique(np.concatenate(keys), return_counts=True)
    starts = np.searchsorted(cells, np.arange(found.n_texts + 1, dtype=key_type) * n_terms)
    parts = counts.astype(np.float64), (cells % max(n_terms, 1)).astype(np.int32), starts.astype(np.int32)
    return csr_array(parts, shape=(found.n_texts, n_terms))


class TermMatrix(NamedTuple):
    """Term counts of shape (texts, terms), the terms in sorted order, and where they stood."""

    counts: Sparse
    terms: list[str]
    found: Occurrences


def term_matrix(texts: Sequence[str], options: TextOptions, *, min_pair_count: int = 1) -> TermMatrix:
    """Count every term of the texts, but for word pairs seen fewer than ``min_pair_count`` times."""
    index: dict[str, int] = defaultdict(count().__next__)
    found = _Coder(options, index).read(texts)
    terms = list(index)
    pairs = None
    if options.word_pairs:
        places, keys = _neighbours(found)
        keys, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
        kept = counts >= min_pair_count
        pairs = places[kept[which]], (np.cumsum(kept) - 1 + len(terms))[which[kept[which]]]
        terms += [f"{terms[key >> 32]} {terms[key & 0xFFFFFFFF]}" for key in keys[kept].tolist()]
    # Sorted columns make the matrix independent of the order in which texts came.
    order = sorted(range(len(terms)), key=terms.__getitem__)
    column = np.empty(len(terms), dtype=np.int32)
    column[order] = np.arange(len(terms))
    found = found._replace(columns=column[found.columns])
    if pairs is not None:
        pairs = pairs[0], column[pairs[1]]
    matrix = _count(found, pairs, len(terms), options.opening_weight)
    return TermMatrix(matrix, [terms[i] for i in order], found)


class Vocabulary:
    """A fixed, sorted list of terms, which counts them in new texts."""

    def __init__(self, terms: list[str], options: TextOptions) -> None:
        self.terms, self.options = terms, options

    def __reduce__(self) -> tuple[Any, ...]:
        # The look-up tables are cheaper to rebuild than to send.
        return Vocabulary, (self.terms, self.options)

    @cached_property
    def _index(self) -> dict[str, int]:
        return _Known({term: column for column, term in enumerate(self.terms) if " " not in term})

    @cached_property
    def _coder(self) -> _Coder:
        return _Coder(self.options, self._index)

    @cached_property
    def _pairs(self) -> tuple[IntArray, IntArray]:
        # The last key is above all real ones, so that every search lands inside the table.
        table = {2**63 - 1: _UNKNOWN}
        for column, term in enumerate(self.terms):
            first, _, second = term.partition(" ")
            if first in self._index and second in self._index:
                table[self._index[first] << 32 | self._index[second]] = column
        keys = np.fromiter(table, dtype=np.int64)
        order = np.argsort(keys)
        return keys[order], np.fromiter(table.values(), dtype=np.int32)[order]

    def count(self, texts: Sequence[str]) -> TermMatrix:
        """Count the vocabulary's terms in the texts; a column of -1 in ``found`` is an unknown term."""
        found = self._coder.read(texts)
        pairs = None
        if self.options.word_pairs:
            places, keys = _neighbours(found)
            known_keys, columns = self._pairs
            at = np.searchsorted(known_keys, keys)
            pairs = places, np.where(known_keys[at] == keys, columns[at], _UNKNOWN)
        return TermMatrix(
            _count(found, pairs, len(self.terms), self.options.opening_weight), self.terms, found
        )

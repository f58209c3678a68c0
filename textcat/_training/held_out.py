"""Out-of-fold scores: each document scored by a scorer that has not seen it or its copies."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from textcat._model.recipe import Rule
from textcat._training.examples import Table
from textcat._util.folds import folds_of
from textcat._util.pool import Pool
from textcat._util.types import FloatArray, IntArray, Sparse
from textcat.calibration import Calibrator
from textcat.calibration._candidates import Candidates, row_blocks
from textcat.scorers._counts import Counts
from textcat.scorers._weightings import Weighting
from textcat.scorers._weights import Scorer

# Strategies learn from a dense matrix, which stops at this many scores.
_DENSE_CELLS = 10_000_000
_FEW_DOCUMENTS, _RARE = 2000, 10


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The held-out scores of some rows of a table."""

    rows: IntArray
    Y: Sparse
    candidates: Candidates
    #: All the scores of the leading rows.
    scores: FloatArray

    @cached_property
    def calibrator(self) -> Calibrator:
        return Calibrator()._learn(self.candidates)


@dataclass(eq=False)
class CrossValidation:
    """Trains each fold's scorer when it is first needed."""

    table: Table
    rule: Rule
    seed: int
    pool: Pool
    #: The counts of the whole corpus, where the table is a sample of it.
    counts: Counts | None = None
    _scorers: dict[int, Scorer] = field(default_factory=dict)

    def held_out(self, enough: int, show: Callable[[int, int], None] = lambda fold, of: None) -> HeldOut:
        """Score as many folds as it takes to hold out ``enough`` documents."""
        folds = folds_of(self.table.keys, self._n_folds())
        sizes = np.bincount(folds).cumsum()
        needed = min(int(sizes.searchsorted(enough)) + 1, len(sizes))
        rows = np.flatnonzero(folds < needed)
        Y = self.table.Y[rows]
        dense = np.empty((min(len(rows), max(_DENSE_CELLS // Y.shape[1], 1)), Y.shape[1]))

        def blocks() -> Iterator[tuple[IntArray, FloatArray]]:
            for fold in range(needed):
                show(fold + 1, needed)
                scorer, places = self._scorer(folds, fold), np.flatnonzero(folds[rows] == fold)
                for block in row_blocks(len(places), Y.shape[1]):
                    at = places[block]
                    scores = scorer.scores(self.table.X[rows[at]])
                    dense[at[at < len(dense)]] = scores[at < len(dense)]
                    yield at, scores

        return HeldOut(rows, Y, Candidates.of(blocks(), Y, roots=isinstance(self.rule, Weighting)), dense)

    def _n_folds(self) -> int:
        """Take more folds where a third of the documents would be missed, so far as they are cheap."""
        few = len(self.table.keys) < _FEW_DOCUMENTS
        if isinstance(self.rule, Weighting):
            support = (self.counts or self.table.counts).in_category
            return 10 if few or np.median(support) < _RARE else 3
        return 5 if few else 3

    def _scorer(self, folds: IntArray, fold: int) -> Scorer:
        table = self.table
        if isinstance(self.rule, Weighting):
            held = np.flatnonzero(folds == fold)
            own = Counts.of(table.X[held], table.Y[held], table.copies[held])
            return self.rule.scorer((self.counts or table.counts) - own)
        if fold in self._scorers:
            return self._scorers.pop(fold)
        assert table.hints is not None
        rest = np.flatnonzero(folds != fold)
        scorer = self.rule.fit(
            table.X[rest], table.Y[rest], table.copies[rest], table.hints, self.seed, self.pool
        )
        # Only the first fold is kept: a search stops there when documents are many and scorers large.
        if fold == 0:
            self._scorers[fold] = scorer
        return scorer

"""Out-of-fold scores: each document scored by a scorer that has not seen it or its copies."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from textcat._decision.candidates import row_blocks
from textcat._decision.held_out import HeldOut
from textcat._sources.documents import Table
from textcat._sources.protocol import Rule, Source
from textcat._util.folds import folds_of
from textcat._util.pool import Pool
from textcat._util.types import FloatArray, IntArray

_FEW_DOCUMENTS, _RARE = 2000, 10


@dataclass(eq=False)
class CrossValidation:
    """Trains each fold's scorer when it is first needed."""

    table: Table
    rule: Rule
    seed: int
    pool: Pool
    _scorers: dict[int, Source] = field(default_factory=dict)

    def held_out(self, enough: int, show: Callable[[int, int], None] = lambda fold, of: None) -> HeldOut:
        """Score as many folds as it takes to hold out ``enough`` documents."""
        folds = folds_of(self.table.keys, self._n_folds())
        sizes = np.bincount(folds).cumsum()
        needed = min(int(sizes.searchsorted(enough)) + 1, len(sizes))
        rows = np.flatnonzero(folds < needed)
        Y = self.table.Y[rows]

        def blocks() -> Iterator[tuple[IntArray, FloatArray]]:
            for fold in range(needed):
                show(fold + 1, needed)
                scorer, places = self._scorer(folds, fold), np.flatnonzero(folds[rows] == fold)
                for block in row_blocks(len(places), Y.shape[1]):
                    at = places[block]
                    yield at, scorer.scores(self.table.take(rows[at]))

        return HeldOut.gather(rows, Y, blocks(), roots=self.rule.counted)

    def _n_folds(self) -> int:
        """Take more folds where a third of the documents would be missed, so far as they are cheap."""
        few = len(self.table.keys) < _FEW_DOCUMENTS
        if self.rule.counted:
            support = self.table.counts.in_category
            return 10 if few or np.median(support) < _RARE else 3
        return 5 if few else 3

    def _scorer(self, folds: IntArray, fold: int) -> Source:
        if fold in self._scorers:
            return self._scorers.pop(fold)
        scorer = self.rule.fit(self.table, np.flatnonzero(folds == fold), self.seed, self.pool)
        # Only the first fold is kept: a search stops there when documents are many and scorers large.
        if fold == 0 and not self.rule.counted:
            self._scorers[fold] = scorer
        return scorer

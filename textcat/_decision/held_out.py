"""Scores of documents that the scorer did not see, from which every decision is learnt."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from textcat._util.types import BoolArray, FloatArray, IntArray, Sparse
from textcat.calibration import Calibrator
from textcat.calibration._candidates import Candidates, row_blocks

# Strategies learn from a dense matrix, which stops at this many scores.
_DENSE_CELLS = 10_000_000


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The held-out scores of some rows of a table."""

    rows: IntArray
    Y: Sparse
    candidates: Candidates
    #: All the scores of the leading rows.
    scores: FloatArray

    @classmethod
    def gather(
        cls, rows: IntArray, Y: Sparse, blocks: Iterable[tuple[IntArray, FloatArray]], *, roots: bool
    ) -> Self:
        """Collect blocks of (places among the rows, scores), which together hold every row once."""
        dense = np.empty((min(len(rows), max(_DENSE_CELLS // Y.shape[1], 1)), Y.shape[1]))

        def kept() -> Iterator[tuple[IntArray, FloatArray]]:
            for at, scores in blocks:
                dense[at[at < len(dense)]] = scores[at < len(dense)]
                yield at, scores

        return cls(rows, Y, Candidates.of(kept(), Y, roots=roots), dense)

    @cached_property
    def calibrator(self) -> Calibrator:
        return Calibrator()._learn(self.candidates)

    def degrees(self, calibrator: Calibrator) -> tuple[FloatArray, BoolArray]:
        """Return the dense degrees and true labels that a strategy learns from."""
        degrees = np.concatenate(
            [calibrator._degrees(self.scores[at]) for at in row_blocks(*self.scores.shape)]
        )
        Y = self.Y[: len(degrees)].toarray()
        # A strategy that needs a batch must still be able to train on one document.
        return (degrees, Y) if len(Y) > 1 else (degrees[[0, 0]], Y[[0, 0]])

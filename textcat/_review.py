"""Which predictions a person should see: the unlikely ones, and those on unfamiliar texts."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from textcat._logistic import fit_plain
from textcat._types import BoolArray, FloatArray, IntArray

_FLOOR_PERCENTILE = 1
_SUREST = 1e-6


def evidence(degrees: FloatArray, mask: BoolArray, *, exactly_one: bool) -> FloatArray:
    """Return the log-odds that a whole label set is right, were the degrees independent probabilities."""
    # Where there is just one label, its being right already says that the others are wrong.
    factors = np.where(mask, degrees, 1.0 if exactly_one else 1 - degrees)
    return np.asarray(logit(factors.prod(axis=1).clip(_SUREST, 1 - _SUREST)))


@dataclass(frozen=True)
class Review:
    """A logistic correction of `evidence`, and floors on the count and share of a text's known words."""

    slope: float
    offset: float
    min_known_words: float
    min_known_share: float

    @classmethod
    def learn(cls, odds: FloatArray, exact: BoolArray, known: IntArray, words: IntArray) -> Review:
        """Learn from held-out predictions, and the words that each text shares with the other texts."""
        slope, offset = fit_plain(
            np.stack([odds, np.ones_like(odds)]), exact, prior=np.array([1.0, 0.0]), prior_strength=2.0
        )
        count, share = np.percentile(
            [known, known / np.maximum(words, 1)], _FLOOR_PERCENTILE, axis=1, method="lower"
        )
        return cls(max(float(slope), 0.05), float(offset), max(float(count), 1.0), float(share))

    def probability(self, odds: FloatArray) -> FloatArray:
        return np.asarray(expit(self.slope * odds + self.offset))

    def unfamiliar(self, known: IntArray, words: IntArray) -> BoolArray:
        return (known < self.min_known_words) | (known / np.maximum(words, 1) < self.min_known_share)

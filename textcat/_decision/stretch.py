"""Logarithms for scores that crowd at an end of their range, as probabilities do."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from textcat._util.types import FloatArray

# Scores reach an end if they come within this share of their range of it.
_NEAR = 0.05


class Stretch(NamedTuple):
    """The log-odds of probabilities, or the logarithm of scores that have one sign.

    Each field is a gap that is added so that a score at that end stays finite, or 0 if there is no such end.
    """

    low: float
    high: float

    @classmethod
    def of(cls, scores: FloatArray) -> Stretch | None:
        """Return the stretch for scores that reach an end, or else None."""
        least, most = scores.min(), scores.max()
        gaps = (least, 1 - most if most <= 1 else np.inf) if least >= 0 else (-most,)
        if not 0 <= min(gaps) < _NEAR * (most - least):
            return None
        low = _gap(scores) if least >= 0 else 0.0
        return cls(low, _gap(bool(low) - scores) if most <= 1 else 0.0)

    def __call__(self, scores: FloatArray) -> FloatArray:
        stretched = np.log(np.maximum(scores, 0) + self.low) if self.low else np.zeros_like(scores)
        if self.high:
            stretched -= np.log(np.maximum(bool(self.low) - scores, 0) + self.high)
        return np.asarray(stretched)


def _gap(distances: FloatArray) -> float:
    return max(float(distances.min(where=distances > 0, initial=1)) / 2, 1e-300)

"""How many documents can go unreviewed, for a wanted share of exactly right label sets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

TARGETS = (0.9, 0.95, 0.99)
_STEPS = 10_000


@dataclass(frozen=True)
class Acceptance:
    """At ``min_probability``, this ``share`` of documents is accepted, with at least this ``exact_match``.

    ``min_probability`` is None where no bar reaches the target.
    """

    exact_match: float
    share: float
    min_probability: float | None


class AcceptanceTally:
    """A histogram of probabilities, so that any number of documents takes the same memory."""

    def __init__(self) -> None:
        self._documents = 0
        self._given, self._right = np.zeros((2, _STEPS + 1))

    def add(self, probability: ArrayLike, exact: ArrayLike, needs_review: ArrayLike) -> Self:
        """Count a chunk; a document already marked for review is never accepted."""
        open_ = ~np.asarray(needs_review, dtype=bool)
        steps = (np.asarray(probability)[open_] * _STEPS).astype(np.intp)
        self._documents += len(open_)
        self._given += np.bincount(steps, minlength=_STEPS + 1)
        self._right += np.bincount(steps, np.asarray(exact)[open_], minlength=_STEPS + 1)
        return self

    def acceptance(self) -> list[Acceptance]:
        """Return, for each target, the lowest bar that reaches it."""
        given, right = self._given[::-1].cumsum()[::-1], self._right[::-1].cumsum()[::-1]
        found = []
        for target in TARGETS:
            bars = np.flatnonzero((self._given > 0) & (right >= target * given - 1e-9))
            if len(bars):
                found.append(
                    Acceptance(target, float(given[bars[0]]) / self._documents, int(bars[0]) / _STEPS)
                )
            else:
                found.append(Acceptance(target, 0.0, None))
        return found

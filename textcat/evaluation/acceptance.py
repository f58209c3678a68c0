"""How many documents can go unreviewed, for a wanted share of exactly right label sets."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from textcat._util.bounds import lower_bound, raised
from textcat._util.types import FloatArray

TARGETS = (0.9, 0.95, 0.99)
_STEPS = 10_000
# The multiples of the documents at hand that are tried, to say how many a bar would take.
_GROWTHS = 1.1 ** np.arange(1, 73)


@dataclass(frozen=True)
class Acceptance:
    """At ``min_probability``, this ``share`` of documents is accepted, with at least this ``exact_match``.

    A bar is given only where a one-sided 95% confidence bound reaches the target. Otherwise
    ``min_probability`` is None, and ``documents_needed`` is about how many labelled documents would
    support one, if they went as well as these. That too is None where no bar comes near the target.
    """

    exact_match: float
    share: float
    min_probability: float | None
    documents_needed: int | None = None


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

    def acceptance(self, allowance: float = 0.0) -> list[Acceptance]:
        """Return, for each target, the lowest bar whose bound reaches it.

        The log-odds of the documents that it leaves out may rise by ``allowance`` and still not pass it.
        """
        bars = np.flatnonzero(self._given)
        given, right = (counts[bars][::-1].cumsum()[::-1] for counts in (self._given, self._right))
        bounds, found = lower_bound(right / given, given), []
        for target in TARGETS:
            if not (bounds >= target).any():
                found.append(Acceptance(target, 0.0, None, self._needed(target, given, right)))
                continue
            lowest = int((bounds >= target).argmax())
            bar = int(bars[lowest])
            if lowest:
                bar = max(bar, math.ceil(raised(bars[lowest - 1] / _STEPS, allowance) * _STEPS))
            share = float(self._given[bar:].sum()) / self._documents
            found.append(Acceptance(target, share, bar / _STEPS if share else None))
        return found

    def _needed(self, target: float, given: FloatArray, right: FloatArray) -> int | None:
        # A handful of right answers at the top says too little to extrapolate from.
        near = (right > target * given) & (given >= min(10, self._documents))
        for growth in _GROWTHS if near.any() else ():
            if lower_bound(right[near] / given[near], growth * given[near]).max() >= target:
                unit = 10 ** max(int(math.log10(needed := growth * self._documents)) - 1, 0)
                return int(math.ceil(needed / unit) * unit)
        return None

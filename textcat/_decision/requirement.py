"""The cut that gives a wanted precision or recall, under a confidence bound."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

import fuzzyquant as fq
from textcat._cuts.quantified import QuantifiedCut
from textcat._cuts.strategy import Strategy, unfitted
from textcat._decision.decider import Decider
from textcat._util.bounds import CONFIDENCE, lower_bound, raised, ratio
from textcat._util.checks import number
from textcat._util.types import BoolArray, FloatArray, IntArray
from textcat.errors import TextcatError

# The pairs of quantifiers lean from -99, which selects the fewest labels, to 99.
_LEANS = range(-99, 100)
# A high recall reaches further down the ranking than the usual R.
_DEPTH = 30
# A plainer cut is kept unless a later one gives this much more of the other measure.
_WORTH = 0.02
_FLOORS = 200


class Outcome(NamedTuple):
    """A cut on held-out documents: the wanted measure, what can be promised of it, and the other one."""

    decider: Decider
    measured: float
    promised: float
    other: float


@dataclass(frozen=True)
class Requirement:
    """The least micro-averaged "precision" or "recall" that a user needs."""

    measure: str
    share: float

    @classmethod
    def of(cls, strategy: Strategy, min_precision: Any, min_recall: Any) -> Requirement | None:
        """Check the settings."""
        if min_precision is None and min_recall is None:
            return None
        if min_precision is not None and min_recall is not None:
            raise TextcatError("Give min_precision or min_recall, not both: each is had at the other's cost.")
        measure, share = ("recall", min_recall) if min_precision is None else ("precision", min_precision)
        if not isinstance(strategy, QuantifiedCut):
            raise TextcatError(f"min_{measure} sets the quantified cut, not {type(strategy).__name__}.")
        if (strategy.coverage, strategy.purity, strategy.conjunction) != (fq.most, fq.most, "minimum"):
            raise TextcatError(f"min_{measure} chooses coverage, purity and conjunction: leave those out.")
        return cls(measure, number(f"min_{measure}", share, 0, 1))

    def meet(
        self, start: Decider, degrees: FloatArray, Y: BoolArray, empty: BoolArray, allowance: float
    ) -> Outcome:
        """Return the cut with the most of the other measure, or else the one that comes nearest.

        The log-odds of the precision may fall by ``allowance``. Higher scores do recall no harm.
        """
        search = _Search(self, degrees, Y, empty, allowance if self.measure == "precision" else 0.0)
        outcomes = list(search.outcomes(start))
        if not (met := [each for each in outcomes if each.promised >= self.share]):
            return max(outcomes, key=lambda each: each.promised)
        most = max(each.other for each in met)
        return next(each for each in met if each.other >= most - _WORTH)

    def describe(self, outcome: Outcome) -> str:
        """Say what the cut is and what it gives."""
        other, promised = "recall" if self.measure == "precision" else "precision", outcome.promised
        verdict = f"A {self.measure} of {self.share:g} can be promised"
        if promised < self.share:
            verdict = (
                f"A {self.measure} of {self.share:g} cannot be promised from these documents. The most that "
                f"can is {math.floor(promised * 100) / 100:.2f}"
            )
        return (
            f"{verdict}, with {CONFIDENCE:.0%} confidence.\n{_in_words(outcome.decider)}\nOn held-out "
            f"documents that gives a {self.measure} of {outcome.measured:.3f} and a {other} of "
            f"{outcome.other:.3f}."
        )


@dataclass(frozen=True, eq=False)
class _Search:
    wanted: Requirement
    degrees: FloatArray
    Y: BoolArray
    empty: BoolArray
    allowance: float

    def outcomes(self, start: Decider) -> Iterator[Outcome]:
        """Yield the best of each kind of cut, the plainest kind first."""
        if start.single:
            yield (usual := self._measure(start))
            if usual.promised >= self.wanted.share:
                return
            if self.wanted.measure == "precision":
                yield self._best_floor(replace(start, label_range=(0, 1)))
                return
            start = replace(start, label_range=(start.label_range[0], self.Y.shape[1]))
        cut: Any = start.strategy
        deep = _changed(start, max_rank=cut.max_rank or max(cut.max_rank_, _DEPTH), min_total=0.0)
        yield self._best_pair(deep if self.wanted.measure == "recall" else start)
        yield self._best_floor(start)
        yield self._best_floor(_changed(deep, coverage=fq.at_least(1.0), purity=fq.exists))

    def _best_pair(self, start: Decider) -> Outcome:
        leans = _LEANS if self.wanted.measure == "recall" else _LEANS[::-1]
        measure = cache(lambda lean: self._measure(_changed(start, **_pair(lean))))
        first = bisect_left(leans, True, key=lambda lean: measure(lean).promised >= self.wanted.share)
        return measure(leans[min(first, len(leans) - 1)])

    def _best_floor(self, start: Decider) -> Outcome:
        rows, columns = np.nonzero(start.select(self.degrees, self.empty, None).mask)
        degrees, hits, sizes = self.degrees[rows, columns], self.Y[rows, columns], self.Y.sum(axis=1)
        # The floors stand at right labels, since one just below those would only let in wrong ones.
        floors = np.quantile(degrees[hits], np.linspace(0, 1, _FLOORS)) if hits.any() else np.zeros(1)
        tried = {
            floor: self._outcome(start, rows[kept := degrees >= floor], hits[kept], sizes)
            for floor in np.unique(np.floor(floors * 10**4) / 10**4).tolist()
        }
        best = max(tried, key=lambda at: (min(tried[at].promised, self.wanted.share), tried[at].other))
        return self._measure(_changed(start, min_degree=best))

    def _measure(self, decider: Decider) -> Outcome:
        rows, columns = np.nonzero(decider.select(self.degrees, self.empty, None).mask)
        return self._outcome(decider, rows, self.Y[rows, columns], self.Y.sum(axis=1))

    def _outcome(self, decider: Decider, rows: IntArray, hits: BoolArray, sizes: IntArray) -> Outcome:
        right, given = (np.bincount(each, minlength=len(sizes)) for each in (rows[hits], rows))
        figures = {"precision": ratio(right, given), "recall": ratio(right, sizes)}
        (measured, cases), ((other, _),) = figures.pop(self.wanted.measure), figures.values()
        return Outcome(decider, measured, raised(float(lower_bound(measured, cases)), -self.allowance), other)


def _changed(decider: Decider, **changes: Any) -> Decider:
    """Return a decider whose cut has other parameters, and keeps what it learnt."""
    cut = unfitted(decider.strategy, **changes)
    cut.__dict__.update({name: value for name, value in vars(decider.strategy).items() if name.endswith("_")})
    return replace(decider, strategy=cut)


def _pair(lean: int) -> dict[str, fq.Quantifier]:
    """Return ramps, with which the cut comes close to one threshold on the degrees."""
    lax = fq.Quantifier(fq.ramp(0, (100 - abs(lean)) / 100))
    if lean <= 0:
        return {"coverage": lax, "purity": fq.Quantifier(fq.ramp(0, 1))}
    return {"coverage": fq.Quantifier(fq.ramp(lean / 100, 1)), "purity": lax}


def _in_words(decider: Decider) -> str:
    cut: Any = decider.strategy
    floor = f" No label has a degree under {cut.min_degree:g}." if cut.min_degree else ""
    if decider.single:
        return f"A text gets its best label.{floor}"
    if cut.purity == fq.exists:
        return f"No pair of quantifiers does as well as taking every degree from {cut.min_degree:g} up."
    words = {fq.most: "most"}
    for percent in range(1, 100):
        words[fq.Quantifier(fq.ramp(0, percent / 100))] = f"ideally {percent}% or more"
        words[fq.Quantifier(fq.ramp(percent / 100, 1))] = f"well over {percent}%"
    coverage, purity = (words.get(each, "as many as possible") for each in (cut.coverage, cut.purity))
    return (
        f"The cut asks that {coverage} of the important categories are selected, and {purity} of the "
        f'selected ones are important.\nThat is coverage "{cut.coverage}" and purity "{cut.purity}".{floor}'
    )

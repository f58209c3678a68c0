"""Zadrożny and Kacprzyk's quantified cut, propositions (7) and (8)."""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate, pairwise
from operator import is_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import fuzzyquant as fq
from textcat._util.types import BoolArray, FloatArray
from textcat.errors import TextcatError
from textcat.thresholds._by_truth import TruthStrategy, as_regular, truest_rank
from textcat.thresholds._checks import TOLERANCE
from textcat.thresholds._ranking import in_blocks, top_ranks
from textcat.thresholds._selection import Selection, prefix_mask


class _Proposition(NamedTuple):
    coverage: fq.Quantifier
    purity: fq.Quantifier
    conjunction: Callable[[FloatArray, FloatArray], FloatArray]


class QuantifiedCut(TruthStrategy):
    """Cut where most important categories are selected, and most selected ones are important.

    The worked example of Zadrożny and Kacprzyk:

    >>> cut = QuantifiedCut(coverage=fq.identity, purity=fq.identity)
    >>> selection = cut.select([[1.0, 0.8, 0.7, 0.5, 0.0]])
    >>> selection.truth.round(2)
    array([[0.33, 0.6 , 0.83, 0.75, 0.6 ]])
    >>> selection.rank, selection.confidence.round(2)
    (array([3]), array([0.83]))

    With S(r) the sum of a document's r highest degrees, coverage is Q₁(S(r) / S(R)) and purity is
    Q₂(S(r) / r). The rank r maximises their conjunction. Ties go to the larger of the lesser
    proportion, and then to the smaller r. A category of degree 0 is never selected.

    The cut needs no `fit`, and never calibrates: it does best on degrees that are probabilities.

    Parameters
    ----------
    coverage, purity : Quantifier or str, default=fq.most
        Q₁ and Q₂, or phrases for them, such as ``"almost all"``. Each must rise from 0 to 1 and never
        fall. A stricter coverage selects more categories, and a stricter purity fewer.
    max_rank : int, optional
        R. Left out, it is 10, and `fit` raises it to twice the 99th percentile of the number of
        labels on a document, if that is more.
    conjunction : str or callable, default="minimum"
        A name that `fuzzyquant.conjunction` knows, or a function of two arrays. It changes the rank
        and ``truth``; the confidence is always the highest minimum, which is the Sugeno integral.
    min_total : float, optional
        A floor: nothing is selected where S(R) is below it. Left out, there is none, unless `fit`
        sees documents with no label and learns one.
    optimize : {"micro", "macro", "example"}, default="micro"
        The F1 that a learnt floor maximises.

    Attributes
    ----------
    max_rank_ : int
    min_total_ : float
    """

    def __init__(
        self,
        coverage: fq.Quantifier | str = fq.most,
        purity: fq.Quantifier | str = fq.most,
        *,
        max_rank: int | None = None,
        conjunction: str | Callable[[FloatArray, FloatArray], FloatArray] = "minimum",
        min_total: float | None = None,
        optimize: str = "micro",
    ) -> None:
        self.coverage = coverage
        self.purity = purity
        self.max_rank = max_rank
        self.conjunction = conjunction
        self.min_total = min_total
        self.optimize = optimize

    def _learn_proposition(self, scores: FloatArray, Y: BoolArray) -> None:
        self._proposition()

    def _proposition(self) -> _Proposition:
        """Parse and check the parameters once, since that costs more than cutting a document."""
        given = (self.coverage, self.purity, self.conjunction)
        known: tuple[tuple[Any, ...], _Proposition] | None = getattr(self, "_checked", None)
        if known is None or not all(map(is_, given, known[0])):
            coverage, purity = as_regular(self.coverage, "coverage"), as_regular(self.purity, "purity")
            # One object for equal quantifiers lets a single document evaluate both in one call.
            purity = coverage if purity == coverage else purity
            try:
                both = self.conjunction if callable(self.conjunction) else fq.conjunction(self.conjunction)
            except ValueError as error:
                raise TextcatError(str(error)) from None
            known = self._checked = given, _Proposition(coverage, purity, both)
        return known[1]

    def _select(self, scores: FloatArray, classes: NDArray[Any] | None) -> Selection:
        proposition = self._proposition()
        max_rank, min_total = self._limits()
        cut = _cut_one if len(scores) == 1 else _cut
        mask, rank, confidence, order, top, truth, coverage, purity = in_blocks(
            lambda block: cut(block, proposition, max_rank, min_total), scores
        )
        return Selection(
            mask=mask,
            rank=rank,
            confidence=confidence,
            order=order,
            top_scores=top,
            classes=classes,
            truth=truth,
            coverage=coverage,
            purity=purity,
            _coverage_quantifier=proposition.coverage,
        )


def _cut(
    degrees: FloatArray, proposition: _Proposition, max_rank: int, min_total: float
) -> tuple[NDArray[Any], ...]:
    order, top = top_ranks(degrees, max_rank)
    # Ranks are the first axis here: numpy reduces fastest across long rows.
    sums = top.T.copy()
    for before, row in pairwise(sums):
        row += before  # Several times as fast as cumsum down the columns.
    total = sums[-1]
    share = sums / np.where(total > 0, total, 1.0)
    mean = sums / np.arange(1.0, len(sums) + 1)[:, None]
    coverage, purity = proposition.coverage(share), proposition.purity(mean)
    truth = proposition.conjunction(coverage, purity)
    rank = truest_rank(truth, np.minimum(share, mean), top.T)
    if min_total:
        rank[total < min_total - TOLERANCE] = 0
    confidence = np.minimum(coverage, purity).max(axis=0)
    mask = prefix_mask(order, rank, degrees.shape[1])
    return mask, rank, confidence, order, top, truth.T, coverage.T, purity.T


def _cut_one(
    degrees: FloatArray, proposition: _Proposition, max_rank: int, min_total: float
) -> tuple[NDArray[Any], ...]:
    """Do as `_cut` for one document, where a call to numpy costs more than a loop over R floats."""
    order = (-degrees).argsort(kind="stable")[:, :max_rank]
    top = degrees.take(order)
    (best,) = top.tolist()
    sums = list(accumulate(best))
    total = sums[-1] or 1.0
    share, mean = [s / total for s in sums], [s / r for r, s in enumerate(sums, 1)]
    proportions = np.array([share, mean])
    if proposition.coverage is proposition.purity:
        truths = proposition.coverage(proportions)
        coverage, purity = truths[:1], truths[1:]
    else:
        coverage, purity = proposition.coverage(proportions[:1]), proposition.purity(proportions[1:])
    truth = proposition.conjunction(coverage, purity)

    rank = 0
    if best[0] > 0 and sums[-1] >= min_total - TOLERANCE:
        allowed = truth[0].tolist()[: len(best) - best.count(0)]
        bar = max(allowed) - TOLERANCE
        tied = [(min(share[i], mean[i]), i + 1) for i, value in enumerate(allowed) if value >= bar]
        bar = max(tied)[0] - TOLERANCE
        rank = next(r for proportion, r in tied if proportion >= bar)
    mask = np.zeros(degrees.shape, dtype=bool)
    mask.put(order[0, :rank], True)
    confidence = np.array([max(np.minimum(coverage, purity)[0].tolist())])
    return mask, np.array([rank], dtype=np.intp), confidence, order, top, truth, coverage, purity

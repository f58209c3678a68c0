"""Leaving out the sentences that others make needless."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from fuzzyquant._arrays import TOLERANCE, FloatArray
from fuzzyquant.quantifiers import Quantifier
from fuzzyquant.summaries._quality import Evidence


class Finding(NamedTuple):
    """A true sentence. Its quantifier and its terms are given by their places."""

    truth: float
    support: float
    focus: float
    quantifier: int
    qualifiers: tuple[int, ...]
    summarizer: int
    evidence: Evidence


def pruned(
    findings: list[Finding], quantifiers: Sequence[Quantifier], degrees: FloatArray, owners: Sequence[int]
) -> list[Finding]:
    """Return the findings that no other implies, and that no finding about a wider group repeats.

    Of two that imply each other, the earlier stays. `degrees` has a row for each term, and `owners`
    gives each term's variable.
    """
    entails = _entailment(quantifiers, degrees)
    groups = defaultdict(list)
    for place, finding in enumerate(findings):
        groups[finding.qualifiers, owners[finding.summarizer]].append((place, finding))

    def follows(weak: Finding, strong: Finding) -> bool:
        return entails(strong.quantifier, strong.summarizer, weak.quantifier, weak.summarizer)

    def is_needless(place: int, finding: Finding) -> bool:
        owner, qualifiers = owners[finding.summarizer], finding.qualifiers
        for other_place, other in groups[qualifiers, owner]:
            if other_place != place and finding.truth >= other.truth - TOLERANCE and follows(finding, other):
                mutual = other.truth >= finding.truth - TOLERANCE and follows(other, finding)
                if other_place < place or not mutual:
                    return True
        wider = (subset for size in range(len(qualifiers)) for subset in combinations(qualifiers, size))
        return any(follows(finding, other) for subset in wider for _, other in groups[subset, owner])

    return [finding for place, finding in enumerate(findings) if not is_needless(place, finding)]


def _entailment(
    quantifiers: Sequence[Quantifier], degrees: FloatArray
) -> Callable[[int, int, int, int], bool]:
    """Return the test of whether "Q B are P" implies "R B are S", for two terms of one variable."""

    @cache
    def implies(q: int, r: int, mirrored: bool) -> bool:
        strong, weak = quantifiers[q], quantifiers[r]
        if strong.absolute != weak.absolute or (mirrored and weak.absolute):
            return False
        return strong.implies(weak.antonym() if mirrored else weak).holds is True

    @cache
    def rises(r: int) -> bool:
        return quantifiers[r].is_nondecreasing().holds is True

    @cache
    def falls(r: int) -> bool:
        return quantifiers[r].is_nonincreasing().holds is True

    @cache
    def within(p: int, s: int) -> bool:
        return bool((degrees[p] <= degrees[s]).all())

    @cache
    def apart(p: int, s: int) -> bool:
        return bool((degrees[p] + degrees[s] <= 1 + TOLERANCE).all())

    @cache
    def entails(q: int, p: int, r: int, s: int) -> bool:
        if p == s or (rises(r) and within(p, s)) or (falls(r) and within(s, p)):
            return implies(q, r, False)
        return falls(r) and apart(p, s) and implies(q, r, True)  # almost all are low, so few are high

    return entails

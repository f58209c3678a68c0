"""The answer to a question about quantifiers."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether a claim is proved, refuted or unknown.

    >>> import fuzzyquant as fq
    >>> verdict = fq.most.implies(fq.at_least(0.3))
    >>> verdict.holds, bool(verdict)
    (True, True)

    ``bool(verdict)`` raises ValueError when the answer is unknown, or depends on symbols.

    Attributes
    ----------
    holds : bool or None
        True if proved, False if refuted, and None if unknown or if it depends on `conditions`.
        Sampling never gives True.
    witness : tuple of numbers, or None
        Where a refuted claim fails: two points for monotonicity, and otherwise one. A point is a
        Fraction if no float stands for it.
    claim : str
        The claim, in words.
    reason : str
        How it was proved, the values at the witness, or why it is unknown.
    conditions : tuple of sympy conditions
        Where the answer depends on symbols: the claim is true exactly when all of these are, given that
        each shape's points are in rising order. An unknown verdict has none, so look at `holds` too.
    """

    holds: bool | None
    witness: tuple[float | Fraction, ...] | None
    claim: str
    reason: str
    conditions: tuple[Any, ...] = ()

    def __bool__(self) -> bool:
        if self.holds is None and self.conditions:
            raise ValueError(f"The answer depends on the symbols' values: see verdict.conditions. {self}")
        if self.holds is None:
            raise ValueError(f"{self} Test verdict.holds, which may be True, False or None.")
        return self.holds

    def __str__(self) -> str:
        if self.holds is None and self.conditions:
            return f"{self.claim} {self.reason}."
        opening = {True: "Proved that", False: "Refuted that", None: "Unknown whether"}[self.holds]
        return f"{opening} {self.claim}: {self.reason}."

    def __repr__(self) -> str:
        return f"<{self}>"

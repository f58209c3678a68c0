"""The answer to a question about quantifiers."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True, repr=False)
class Verdict:
    """Whether a claim is proved, refuted or unknown.

    >>> import fuzzyquant as fq
    >>> verdict = fq.most.implies(fq.at_least(0.3))
    >>> verdict.holds, bool(verdict)
    (True, True)

    ``bool(verdict)`` raises ValueError when the answer is unknown.

    Attributes
    ----------
    holds : bool or None
        True if proved, False if refuted, and None if unknown. Sampling never gives True.
    witness : tuple of numbers, or None
        Where a refuted claim fails: two points for monotonicity, and otherwise one. A point is a
        Fraction if no float stands for it.
    claim : str
        The claim, in words.
    reason : str
        How it was proved, the values at the witness, or why it is unknown.
    """

    holds: bool | None
    witness: tuple[float | Fraction, ...] | None
    claim: str
    reason: str

    def __bool__(self) -> bool:
        if self.holds is None:
            raise ValueError(f"{self} Test verdict.holds, which may be True, False or None.")
        return self.holds

    def __str__(self) -> str:
        opening = {True: "Proved that", False: "Refuted that", None: "Unknown whether"}[self.holds]
        return f"{opening} {self.claim}: {self.reason}."

    def __repr__(self) -> str:
        return f"<{self}>"

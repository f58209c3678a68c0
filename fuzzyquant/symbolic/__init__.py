"""Exact forms and proofs. Only the verdict is loaded here: the rest, with sympy, loads on first use."""

from fuzzyquant.symbolic._verdict import Verdict

__all__ = ["Verdict"]

"""Exact forms, cuts and proofs, built on `membership`. Most of it, with sympy, loads on first use."""

from fuzzyquant.symbolic._formula import from_sympy
from fuzzyquant.symbolic._verdict import Verdict

__all__ = ["Verdict", "from_sympy"]

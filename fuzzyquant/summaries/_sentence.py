"""One summary, and its wording."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from fuzzyquant._notation import printable
from fuzzyquant.quantifiers import Quantifier
from fuzzyquant.summaries._variable import LinguisticVariable


class _Fields(NamedTuple):
    """Programs unpack a summary into these seven, so its later figures are attributes alone."""

    sentence: str
    truth: float
    support: float
    focus: float
    quantifier: Quantifier
    qualifiers: tuple[tuple[Hashable, str], ...]
    summarizer: tuple[Hashable, str]


class Summary(_Fields):
    """A sentence "Q B are P" about a table, as `summarize` returns it. ``str`` gives the sentence.

    >>> import fuzzyquant as fq
    >>> fq.summarize({"colour": ["red", "red", "red", "blue"]}, subject="cars")
    [<most cars have colour red: truth 0.90, support 0.75, focus 1.00>]

    Attributes
    ----------
    sentence : str
    truth : float
    support : float
        The share of all the rows that are both B and P, as a sigma-count.
    focus : float
        The share of all the rows that the sentence speaks of: those that are B, and have a value for P.
    quantifier : Quantifier
        Q.
    qualifiers : tuple of (column, term)
        The parts of B. A sentence about all the rows has none.
    summarizer : (column, term)
        P.
    lift : float
        P's mean degree within B, over its mean degree in all the rows. It is 1 where B makes no difference.
    p_value : float
        At most the chance that some sentence of the search would tie its B to its P this strongly, if the
        columns were unrelated. A sentence about all the rows compares nothing, and has 1.
    imprecision, covering, appropriateness, length : float
        The quality measures T2 to T5; the truth is T1. Higher is better in each.
    """

    lift: float = math.nan
    p_value: float = math.nan
    imprecision: float = math.nan
    covering: float = math.nan
    appropriateness: float = math.nan
    length: float = math.nan

    def _with(self, **figures: float) -> Summary:
        vars(self).update(figures)
        return self

    def __str__(self) -> str:
        return printable(self.sentence)

    def __repr__(self) -> str:
        return f"<{self}: truth {self.truth:.2f}, support {self.support:.2f}, focus {self.focus:.2f}>"


def _predicate(variable: LinguisticVariable, term: str) -> str:
    if variable.predicate is not None:
        return variable.predicate.replace("{}", term)
    return f"are {term}" if variable.adjective else f"have {term} {variable.name}"


def sentence(
    quantifier: Quantifier,
    subject: str,
    qualifiers: Sequence[tuple[LinguisticVariable, str]],
    summarizer: tuple[LinguisticVariable, str],
) -> str:
    adjectives = [term for variable, term in qualifiers if variable.adjective]
    clauses = [_predicate(variable, term) for variable, term in qualifiers if not variable.adjective]
    possessions = [clause.removeprefix("have ") for clause in clauses if clause.startswith("have ")]
    actions = [clause for clause in clauses if not clause.startswith("have ")]
    needs_of = not quantifier.absolute and not quantifier.name[-1:].isalpha()
    words = [quantifier.name, *["of"] * (needs_of or quantifier.name == "none"), *adjectives, subject]
    words += [
        f"{link} {' and '.join(parts)}" for link, parts in (("with", possessions), ("that", actions)) if parts
    ]
    return " ".join([*words, _predicate(*summarizer)])

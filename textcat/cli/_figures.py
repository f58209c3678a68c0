"""Figures and review bars as tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from textcat.cli._terminal import print_table, say

if TYPE_CHECKING:
    from textcat.evaluation import Acceptance

FIGURES = {
    "micro_f1": "micro-F1",
    "macro_f1": "macro-F1",
    "example_f1": "example-F1",
    "exact_match": "exact match",
}


def print_figures(figures: Mapping[str, Any], title: str) -> None:
    if figures:
        print_table(list(FIGURES.values()), [[figures[key] for key in FIGURES]], title)


def print_acceptance(levels: Sequence[Acceptance]) -> None:
    if not levels:
        return
    say()
    rows = [
        [
            f"{each.exact_match:.0%}",
            f"{each.share:.1%}",
            "-" if each.min_probability is None else f"{each.min_probability:.4f}",
        ]
        for each in levels
    ]
    print_table(["exact match", "accepted", "--min-probability"], rows, "Documents that need no review")

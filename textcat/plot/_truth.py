"""The truth of a quantified proposition at each rank."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from textcat._util.checks import whole
from textcat.errors import TextcatError
from textcat.plot._style import BLUE, GREEN, GREY, ORANGE, axes_or_new, short_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from textcat.thresholds import Selection


def truth_curves(selection: Selection, row: int = 0, *, ax: Axes | None = None) -> Axes:
    """Draw one document's truth over the rank r, with the chosen rank and the confidence.

    >>> from textcat.thresholds import QuantifiedCut
    >>> selection = QuantifiedCut().select([[1, 0.8, 0.7, 0.5, 0]], classes=list("abcde"))
    >>> truth_curves(selection).get_title()
    'r = 3, confidence 1.00'

    Bars show the degrees, under their categories' names. For `QuantifiedCut` the lines are coverage,
    purity and their conjunction; for `SiblingCut` there is one line.

    Parameters
    ----------
    selection : Selection
        From one of the two quantified strategies.
    row : int, default=0
        The document.
    ax : Axes, optional
        Where to draw; by default a new figure.
    """
    if selection.truth is None:
        raise TextcatError("Only QuantifiedCut and SiblingCut have truth curves; this selection has none.")
    whole("row", row, -len(selection), len(selection) - 1)
    truth, degrees, order = selection.truth[row], selection.top_scores[row], selection.order[row]
    rank, confidence = int(selection.rank[row]), float(selection.confidence[row])
    ranks = np.arange(1, len(truth) + 1)
    classes = selection.classes
    names = [f"column {column}" if classes is None else short_name(classes[column]) for column in order]
    # Long names are set aslant, and must not take the curves' room.
    ax = axes_or_new(ax, min(max(7.0, 0.3 * len(ranks)), 20), max(4.4, 3.9 + 0.06 * max(map(len, names))))

    colours = ["#B5DFD1" if r <= rank else GREY for r in ranks]
    ax.bar(ranks, degrees, width=0.6, color=colours, label="degree")
    if selection.coverage is None or selection.purity is None:
        ax.plot(ranks, truth, "o-", color="black", markersize=4, label="important ones had about r siblings")
    else:
        ax.plot(ranks, selection.coverage[row], "s-", color=BLUE, markersize=5, label="coverage")
        ax.plot(ranks, selection.purity[row], "^-", color=ORANGE, markersize=6, label="purity")
        ax.plot(ranks, truth, "o--", color="black", markersize=3, linewidth=1.2, label="both")
    ax.axhline(confidence, color=GREEN, linestyle=":", linewidth=1.4, label="confidence")
    if rank:
        ax.plot(
            rank, truth[rank - 1], "o", color=GREEN, markersize=14, fillstyle="none", mew=2, label="chosen r"
        )

    _name_the_ranks(ax, names, rank)
    ax.set(xlim=(0.5, len(ranks) + 0.5), ylim=(-0.03, 1.07), xlabel="rank r", ylabel="truth")
    ax.set_title(f"{f'r = {rank}' if rank else 'nothing selected'}, confidence {confidence:.2f}", pad=28)
    ax.legend(
        loc="lower center", bbox_to_anchor=(0.5, 1), ncols=6, frameon=False, fontsize="small",
        columnspacing=1, handletextpad=0.5, markerscale=0.8,
    )  # fmt: skip
    return ax


def _name_the_ranks(ax: Axes, names: list[str], rank: int) -> None:
    ranks = range(1, len(names) + 1)
    if len(names) * (max(map(len, names)) + 2) <= 64:
        ax.set_xticks(ranks, [f"{r}\n{name}" for r, name in enumerate(names, 1)], parse_math=False)
    else:
        labels = [f"{name}  {r}" for r, name in enumerate(names, 1)]
        ax.set_xticks(ranks, labels, parse_math=False, rotation=40, ha="right", rotation_mode="anchor")
    for label in ax.get_xticklabels()[:rank]:
        label.set_fontweight("bold")

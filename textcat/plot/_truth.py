"""The truth of a quantified proposition at each rank."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

import fuzzyquant as fq
from textcat._util.checks import whole
from textcat.errors import TextcatError
from textcat.plot._style import short_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from textcat._cuts.selection import Selection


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
    truth, order = selection.truth[row], selection.order[row]
    coverage, purity = (
        truth if part is None else part[row] for part in (selection.coverage, selection.purity)
    )
    curves = fq.TruthCurves(
        np.arange(len(order)), selection.top_scores[row], coverage, purity, truth,
        selection.rank[row], selection.confidence[row],
    )  # fmt: skip
    classes = selection.classes
    names = [f"column {column}" if classes is None else short_name(classes[column]) for column in order]
    if selection.purity is not None:
        return fq.plot.truth_curves(curves, names=names, ax=ax)
    parts, labels = ("truth", "confidence", "chosen", "degrees"), {"truth": "about r siblings"}
    return fq.plot.truth_curves(curves, parts=parts, names=names, labels=labels, ax=ax)

"""How good the predictions are: by confidence, by category, and by pair of categories."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from textcat._util.checks import whole
from textcat._util.plain import printable
from textcat._util.types import FloatArray
from textcat.errors import TextcatError
from textcat.evaluation.metrics import worst_first
from textcat.plot._style import BLUE, ORANGE, axes_or_new, short_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from textcat.evaluation import Metrics


def accuracy_by_confidence(
    correct: ArrayLike, confidence: ArrayLike, *, label: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw accuracy against the share of documents kept, as the bar on confidence rises.

    >>> ax = accuracy_by_confidence([True, True, False, False], [0.9, 0.8, 0.8, 0.1])
    >>> ax.lines[0].get_xydata().round(2).tolist()
    [[0.25, 1.0], [0.75, 0.67], [1.0, 0.5]]

    No bar can part documents of equal confidence, so the curve has one point for each distinct value.

    Parameters
    ----------
    correct : array-like of shape (n,)
        Whether each document's whole label set is right, or any figure in [0, 1] such as its F1.
    confidence : array-like of shape (n,)
    label : str, optional
        The curve's name in the legend, for drawing several on one ``ax``.
    ax : Axes, optional
        Where to draw; by default a new figure.
    """
    share, accuracy = _kept(np.asarray(correct, dtype=np.float64), np.asarray(confidence, dtype=np.float64))
    ax = axes_or_new(ax, 6.4, 4.0)
    # Ties at the top can make the curve start late; a dot shows where.
    (line,) = ax.plot(share, accuracy, "o-", markersize=4, markevery=1 if len(share) < 30 else [0])
    ax.set(xlim=(0, 1.01), xlabel="share of documents kept", ylabel="accuracy of those kept")
    ax.grid(True, alpha=0.3)
    if label is not None:
        line.set_label(printable(label))
        for text in ax.legend(frameon=False, loc="lower left").get_texts():
            text.set_parse_math(False)
    return ax


def _kept(correct: FloatArray, confidence: FloatArray) -> tuple[FloatArray, FloatArray]:
    if correct.ndim != 1 or correct.shape != confidence.shape or not len(correct):
        raise TextcatError(
            f"correct has shape {correct.shape} and confidence {confidence.shape}, "
            "but each needs one value for a document."
        )
    if np.isnan(confidence).any() or not ((correct >= 0) & (correct <= 1)).all():
        raise TextcatError("correct must lie in [0, 1], and confidence must hold no NaN.")
    _, level, sizes = np.unique(-confidence, return_inverse=True, return_counts=True)
    kept = sizes.cumsum()
    return kept / len(correct), np.bincount(level, weights=correct).cumsum() / kept


def f1_by_category(metrics: Metrics, *, max_categories: int = 40, ax: Axes | None = None) -> Axes:
    """Draw each category's F1, precision and recall, the worst category first.

    >>> from textcat.evaluation import score_labels
    >>> metrics = score_labels([["oil"], ["oil", "corn"]], [["oil"], ["oil"]])
    >>> [label.get_text() for label in f1_by_category(metrics).get_yticklabels()]
    ['corn (1)', 'oil (2)']

    Parameters
    ----------
    metrics : Metrics
        From `textcat.evaluation.score_labels` or a model's ``evaluate``. A model's ``report_`` also serves.
    max_categories : int, default=40
        Draw only this many; the title says so if there are more.
    ax : Axes, optional
        Where to draw; by default a new figure.
    """
    ranked = worst_first(metrics.categories)
    shown = ranked[: whole("max_categories", max_categories, 1, 1000)]
    ax = axes_or_new(ax, 6.4, 1.6 + 0.22 * len(shown))
    places = range(len(shown))
    ax.barh(places, [one.f1 for _, one in shown], height=0.7, color="#A9CCE3", label="F1")
    for figure, marker, colour in (("precision", "o", BLUE), ("recall", "x", ORANGE)):
        values = [getattr(one, figure) for _, one in shown]
        ax.plot(values, places, marker, color=colour, markersize=5, label=figure, clip_on=False)
    ax.set_yticks(places, [f"{short_name(name)} ({one.support:,})" for name, one in shown], parse_math=False)
    ax.set(xlim=(0, 1), ylim=(max(len(shown), 1) - 0.4, -0.6), ylabel="category (documents)")
    part = f": the {len(shown)} worst of {len(ranked):,}" if len(shown) < len(ranked) else ""
    ax.set_title(f"F1 by category{part}", pad=24)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, borderaxespad=0)
    return ax


def confusions(metrics: Metrics, *, max_categories: int = 15, ax: Axes | None = None) -> Axes:
    """Draw how often a document missed one label and got another, for the commonest such pairs.

    >>> from textcat.evaluation import score_labels
    >>> ax = confusions(score_labels(["oil", "oil", "corn"], ["gas", "gas", "corn"]))
    >>> ax.get_yticklabels()[0].get_text(), ax.get_xticklabels()[0].get_text(), ax.texts[0].get_text()
    ('oil', 'gas', '2')

    The arguments are as for `f1_by_category`; ``max_categories`` bounds the rows, and the columns.
    """
    most = whole("max_categories", max_categories, 1, 100)
    rows: dict[str, int] = {}
    columns: dict[str, int] = {}
    for missed, given, _ in metrics.confusions:
        if len({*rows, missed}) <= most and len({*columns, given}) <= most:
            rows.setdefault(missed, len(rows))
            columns.setdefault(given, len(columns))
    ax = axes_or_new(ax, 5 + 0.3 * len(columns), 3.2 + 0.3 * len(rows))
    counts = np.zeros((max(len(rows), 1), max(len(columns), 1)))
    for missed, given, documents in metrics.confusions:
        if missed in rows and given in columns:
            counts[rows[missed], columns[given]] = documents
            colour = "white" if documents > 0.6 * metrics.confusions[0][2] else "black"
            ax.text(
                columns[given], rows[missed], str(documents), ha="center", va="center", color=colour, size=8
            )
    ax.imshow(np.ma.masked_equal(counts, 0), cmap="Blues", vmin=0, vmax=max(counts.max(), 1), aspect="auto")
    slanted: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(len(columns)), [*map(short_name, columns)], parse_math=False, **slanted)
    ax.set_yticks(range(len(rows)), [*map(short_name, rows)], parse_math=False)
    title = "Most often confused" if rows else "No label was confused"
    ax.set(xlabel="given instead (cells count documents)", ylabel="missed", title=title)
    return ax

"""Figures 1 to 4 of the Gaussian Weighting paper."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import fuzzyquant as fq

_MEASURES = {"micro_f1": "micro-F1", "macro_recall": "macro-recall", "macro_precision": "macro-precision"}
_STYLES = {"cosine": ("#0072B2", "o"), "sum": ("#D55E00", "s"), "activated": ("#009E73", "^")}
_RUNS = {
    "table_4": "Figure 2. The “what if?” run: weight P·E",
    "table_5": "Figure 3. The GW run: a Gaussian of variance P·E",
    "table_6": "Figure 4. The simple GW run: a Gaussian of variance P",
}


def paper_figures(report: Mapping[str, Any]) -> list[Figure]:
    """Draw Figures 1 to 4 from the report that ``textcat reproduce --json`` prints."""
    figures = [weight_curves()]
    for name, title in _RUNS.items():
        table = report[name]
        measured = {protocol: table[protocol] for protocol in ("single_label", "every_topic")}
        figures.append(accuracy_curves(report["min_presence"], table["paper"], measured, title=title))
    return figures


def weight_curves() -> Figure:
    """Draw Figure 1: of two terms with one Presence, the more expressive has the larger weight."""
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    x = np.linspace(-1.5, 2.5, 401)
    for presence, expressiveness, style in ((0.5, 0.5, "-"), (0.5, 0.9, "--")):
        curve = fq.gaussian(presence, (presence * expressiveness) ** 0.5)
        weight = float(curve(1.0))
        label = f"P = {presence}, E = {expressiveness}\nweight {weight:.3f}"
        (line,) = axes.plot(x, curve(x), style, label=label)
        axes.plot([1], [weight], "o", color=line.get_color())
    axes.axvline(1, color="grey", linewidth=0.8, zorder=0)
    axes.set(title="Figure 1. A term's weight is its Gaussian at x = 1", xlabel="x", ylabel="GW(x)")
    axes.set(xlim=(x[0], x[-1]), ylim=(0, 1.05))
    axes.legend(loc="upper left", frameon=False)
    return figure


def accuracy_curves(
    min_presences: Sequence[float],
    published: Mapping[str, Sequence[float | None]],
    measured: Mapping[str, Mapping[str, Mapping[str, Sequence[float]]]],
    *,
    title: str,
) -> Figure:
    """Draw one of Figures 2 to 4: a row for each protocol, a column for each measure.

    ``published`` is keyed by measure, and ``measured`` by protocol, normalisation and measure.
    """
    figure = Figure(figsize=(9, 5.8), layout="constrained")
    grid = figure.subplots(len(measured), len(_MEASURES), sharex=True, sharey=True, squeeze=False)
    for row, (protocol, runs) in zip(grid, measured.items(), strict=True):
        for axes, name in zip(row, _MEASURES, strict=True):
            values = np.array(published[name], dtype=float)
            axes.plot(min_presences, values, "kx--", label="the paper", zorder=3)
            for normalize, run in runs.items():
                color, marker = _STYLES[normalize]
                axes.plot(min_presences, run[name], color=color, marker=marker, markersize=4, label=normalize)
            axes.set(xticks=min_presences, ylim=(0, 1))
            axes.grid(alpha=0.3)
        row[0].set_ylabel(f"{protocol.replace('_', '-')} protocol")
    for top, bottom, heading in zip(grid[0], grid[-1], _MEASURES.values(), strict=True):
        top.set_title(heading)
        bottom.set_xlabel("ThresP")
    figure.suptitle(title)
    figure.legend(handles=grid[0, 0].lines, loc="outside lower center", ncols=4, frameon=False)
    return figure

"""Plots over the rank r. They read in grey, and fit a column 3.4 inches wide."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fuzzyquant import propositions
from fuzzyquant._arrays import as_finite
from fuzzyquant._notation import abridged, printable
from fuzzyquant.plot._layout import axes_or_new, inches, legend_above, shortened
from fuzzyquant.propositions import TruthCurves
from fuzzyquant.propositions._curves import Conjunction
from fuzzyquant.quantifiers import Quantifier, most
from fuzzyquant.quantifiers._quantifier import QuantifierLike

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

__all__ = ["rank_by_parameter", "truth_curves"]

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#000000", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_MARKERS = ("s", "^", "o", "D", "v", "P", "X", "*")
_DASHES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)))
_GREEN, _SELECTED, _LEFT_OUT = "#009E73", "#9FCFBF", "#E6E6E6"
_PARTS = ("coverage", "purity", "truth", "confidence", "chosen", "degrees")
_LABELS = {"truth": "both", "chosen": "chosen r", "degrees": "degree"}
_VARIED = ("coverage", "purity", "both")
#: How many characters of small type fit across an inch.
_PER_INCH = 13
_MOST_NAMED_RANKS = 40


def truth_curves(
    curves: TruthCurves | Iterable[TruthCurves] | Mapping[str, TruthCurves],
    *,
    parts: Iterable[str] | None = None,
    names: Sequence[Any] | None = None,
    labels: Mapping[str, str] | None = None,
    styles: Mapping[str, Mapping[str, Any]] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw one row's truth over the rank r, or compare the curves of several quantifiers.

    >>> import fuzzyquant as fq
    >>> degrees = [1, 0.8, 0.7, 0.5, 0]
    >>> truth_curves(fq.truth_curves(degrees)).get_title()
    'r = 3, confidence 1.00'
    >>> ax = truth_curves([fq.truth_curves(degrees, q, q) for q in ("most", "almost all")])
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['most', 'almost all']

    Parameters
    ----------
    curves : TruthCurves, or a list or a mapping of them
        Each is of one row. Those in a list are named after their quantifiers.
    parts : list of str, optional
        What to draw, of "coverage", "purity", "truth", "confidence", "chosen" (a ring at the chosen r)
        and "degrees" (bars). By default that is all for one row, and "truth", "chosen" and "degrees"
        for several. Bars and the elements' names show only where all the curves share them.
    names : list, optional
        What the elements are called, in the order in which their degrees were given.
    labels : mapping, optional
        Other words for the legend, by the name of a part or of one of several curves.
    styles : mapping, optional
        Matplotlib's keywords by the same names, as in ``{"purity": {"color": "red"}}``.
    ax : Axes, optional
    """
    named = _named(curves)
    first, several = next(iter(named.values())), not isinstance(curves, TruthCurves)
    shown = _chosen("parts", parts, _PARTS) or (("truth", "chosen", "degrees") if several else _PARTS)
    known = [*_PARTS, *(named if several else ())]
    words, looks = _LABELS | _keyed("labels", labels, known), _keyed("styles", styles, known)
    depth = max(len(each.truth) for each in named.values())
    shared = all(
        np.array_equal(each.degrees, first.degrees) and np.array_equal(each.order, first.order)
        for each in named.values()
    )
    ticks = _element_names(first, names) if shared else []
    ax = axes_or_new(
        ax, min(max(7.0, 0.3 * len(ticks)), 12), max(4.0, 3.4 + 0.05 * max(map(len, ticks), default=0))
    )

    entries: list[tuple[Artist, str]] = []
    for place, (name, each) in enumerate(named.items()):
        if several:
            entries += _draw_among(ax, each, place, words.get(name, name), shown, words, looks, name)
        else:
            entries += _draw_alone(ax, each, shown, words, looks)
    if "degrees" in shown and shared:
        taken = 0 if several else first.rank
        style = {
            "width": 0.6 if depth <= _MOST_NAMED_RANKS else 1,
            "color": [_SELECTED if r < taken else _LEFT_OUT for r in range(depth)],
        }
        bars = ax.bar(np.arange(1, depth + 1), first.degrees, **(style | looks.get("degrees", {})))
        entries += [] if several else [(bars[0], words["degrees"])]
    ax.set(xlim=(0.5, depth + 0.5), ylim=(-0.03, 1.09), xlabel="rank r", ylabel="truth")
    _name_the_ranks(ax, ticks, 0 if several else int(first.rank))
    rows = legend_above(ax, entries)
    if not several:
        chosen = f"r = {first.rank}" if first.rank else "nothing selected"
        ax.set_title(f"{chosen}, confidence {first.confidence:.2f}", pad=6 + rows, fontsize="medium")
    return ax


def rank_by_parameter(
    degrees: ArrayLike | Mapping[Any, Any],
    family: Callable[[float], QuantifierLike] | Quantifier,
    values: ArrayLike,
    *,
    vary: str | Iterable[str] = _VARIED,
    coverage: QuantifierLike = most,
    purity: QuantifierLike = most,
    conjunction: str | Conjunction = "minimum",
    max_rank: int | None = None,
    labels: Mapping[str, str] | None = None,
    styles: Mapping[str, Mapping[str, Any]] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw how the chosen r moves as a quantifier's parameter does.

    >>> import fuzzyquant as fq
    >>> ax = rank_by_parameter([1, 0.8, 0.7, 0.5, 0], fq.power_quantifier, [0.1, 1, 8], vary="purity")
    >>> ax.lines[0].get_ydata().tolist()
    [3, 3, 2]

    Parameters
    ----------
    degrees : array of shape (..., n)
        As for `fuzzyquant.truth_curves`. For a batch, the mean of the chosen r is drawn.
    family : callable, or Quantifier with one symbol
        From a value of the parameter to a regular quantifier.
    values : array of shape (m,)
        The values to try.
    vary : {"coverage", "purity", "both"}, or a list of them
        Which quantifier the family stands in for. Each choice is one line.
    coverage, purity, conjunction, max_rank
        As for `fuzzyquant.truth_curves`. These quantifiers hold wherever the family does not stand in.
    labels, styles : mapping, optional
        The legend's words and matplotlib's keywords, by the names in `vary`.
    ax : Axes, optional
    """
    points = as_finite(values, name="values")
    if points.ndim != 1 or not len(points):
        raise ValueError(f"values must be a list of the parameter's values, but its shape is {points.shape}.")
    varied = _chosen("vary", vary, _VARIED)
    words, looks = _keyed("labels", labels, _VARIED), _keyed("styles", styles, _VARIED)
    points, (member, parameter) = np.sort(points), _members(family)
    members = [member(value) for value in points.tolist()]
    ranks = {
        which: np.array([
            propositions.truth_curves(
                degrees, coverage if which == "purity" else q, purity if which == "coverage" else q,
                conjunction=conjunction, max_rank=max_rank,
            ).rank
            for q in members
        ])
        for which in varied
    }  # fmt: skip
    ax = axes_or_new(ax, 7, 3.2)
    entries: list[tuple[Artist, str]] = []
    for place, (which, found) in enumerate(ranks.items()):
        heights = found.reshape(len(points), -1).mean(axis=1) if found.ndim > 1 else found
        # The markers take turns, so that lines which run together can all be seen.
        every = max(len(points) // 8, 1)
        style = _look(place) | {"drawstyle": "steps-mid", "markevery": (place * every // 3, every)}
        label = words.get(which, which)
        entries.append((_line(ax, points, heights, label, style, looks.get(which, {})), label))
    ax.set_xlabel(parameter, parse_math=False)
    ax.set_ylabel("mean chosen r" if found.ndim > 1 else "chosen r")
    if found.ndim == 1:
        ax.set_ylim(min(map(min, ranks.values())) - 0.5, max(map(max, ranks.values())) + 0.5)
        ax.locator_params(axis="y", integer=True, min_n_ticks=1)
    legend_above(ax, entries)
    return ax


def _members(family: Any) -> tuple[Callable[[float], QuantifierLike], str]:
    """Return the function from a value to a quantifier, and what the value is called."""
    if not isinstance(family, Quantifier):
        if not callable(family):
            raise TypeError(f"family must be a function such as power_quantifier, not {family!r:.60}.")
        return family, "parameter"
    if len(symbols := family.membership._symbols) != 1:
        raise ValueError(f"'{family}' has {len(symbols)} symbols, but it must have exactly one to vary.")
    (symbol,) = symbols
    return lambda value: family.subs({symbol: value}), printable(symbol)


def _named(curves: Any) -> dict[str, TruthCurves]:
    several = isinstance(curves, Iterable) and not isinstance(curves, TruthCurves)
    listed = list(curves.values() if isinstance(curves, Mapping) else curves) if several else [curves]
    if not listed:
        raise ValueError("There is nothing to draw. Give at least one result of truth_curves.")
    named = {}
    for place, each in enumerate(listed):
        if not isinstance(each, TruthCurves):
            raise TypeError(f"Expected the result of fuzzyquant.truth_curves(degrees), not {each!r:.60}.")
        if (batch := each.truth.shape[:-1]) and math.prod(batch) != 1:
            raise ValueError(f"These curves are a batch of shape {batch}. Pick one row, as in curves[0].")
        name = str(list(curves)[place]) if isinstance(curves, Mapping) else each._title
        named[f"{name} [{place + 1}]" if name in named else name] = each[(0,) * len(batch)] if batch else each
    return named


def _chosen(name: str, given: Iterable[str] | None, known: Sequence[str]) -> tuple[str, ...]:
    chosen = () if given is None else (given,) if isinstance(given, str) else tuple(given)
    if unknown := [each for each in chosen if each not in known]:
        raise ValueError(f"{name} has {unknown[0]!r}, but the choices are: {abridged(known)}.")
    if given is not None and not chosen:
        raise ValueError(f"{name} is empty. The choices are: {abridged(known)}.")
    return chosen


def _keyed(name: str, given: Mapping[str, Any] | None, known: Sequence[str]) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        raise TypeError(f"{name} must be a mapping, whose keys are among: {abridged(known)}.")
    keyed = {str(key): value for key, value in (given or {}).items()}
    _chosen(name, keyed or None, known)
    return keyed


def _element_names(curves: TruthCurves, names: Sequence[Any] | None) -> list[str]:
    known = curves.names if names is None else list(names)
    if known is None:
        return []
    if len(known) <= curves.order.max():
        raise ValueError(f"There are {len(known)} names, but at least {curves.order.max() + 1} elements.")
    return [shortened(known[place], 28) for place in curves.order]


def _look(place: int) -> dict[str, Any]:
    return {
        "color": _COLOURS[place % len(_COLOURS)],
        "marker": _MARKERS[place % len(_MARKERS)],
        "linestyle": _DASHES[place % len(_DASHES)],
        "markersize": 5,
        "markerfacecolor": "none",
        "linewidth": 1.3,
    }


def _line(ax: Axes, x: Any, y: Any, label: str, *styles: Mapping[str, Any]) -> Artist:
    """Draw a line in the first style, and then apply the others, which may use matplotlib's short names."""
    (line,) = ax.plot(x, y, label=label, **{"markevery": max(np.size(x) // 20, 1), **styles[0]})
    for style in styles[1:]:
        line.set(**style)
    return line


def _ring(ax: Axes, curves: TruthCurves, label: str, colour: Any, size: float, look: Any) -> Artist:
    style = {"color": colour, "marker": "o", "markersize": size, "fillstyle": "none", "mew": 1.5, "ls": ""}
    return _line(ax, [curves.rank], [curves.truth[curves.rank - 1]], label, style, look)


def _draw_alone(
    ax: Axes, curves: TruthCurves, shown: Sequence[str], words: Mapping[str, str], looks: Mapping[str, Any]
) -> list[tuple[Artist, str]]:
    ranks, entries = np.arange(1, len(curves.truth) + 1), []
    # The truth runs along the lower of the other two, so it is a broad band beneath them.
    band = {"color": "0.45", "linewidth": 4, "alpha": 0.55, "zorder": 1.5}
    for place, part in enumerate(_PARTS[:5]):
        label, look = words.get(part, part), looks.get(part, {})
        if part not in shown or (part == "chosen" and not curves.rank):
            continue
        if part == "chosen":
            line = _ring(ax, curves, label, _GREEN, 13, look)
        elif part == "confidence":
            line = ax.axhline(curves.confidence, color=_GREEN, linestyle=":", linewidth=1.2, label=label)
            line.set(**look)
        elif part != "truth":
            line = _line(ax, ranks, getattr(curves, part), label, _look(place), look)
        else:
            alone = not {"coverage", "purity"}.intersection(shown)
            line = _line(
                ax, ranks, curves.truth, label, _look(2) | {"linestyle": "-"} if alone else band, look
            )
        entries.append((line, label))
    return entries


def _draw_among(
    ax: Axes,
    curves: TruthCurves,
    place: int,
    title: str,
    shown: Sequence[str],
    words: Mapping[str, str],
    looks: Mapping[str, Any],
    name: str,
) -> list[tuple[Artist, str]]:
    ranks, entries = np.arange(1, len(curves.truth) + 1), []
    lines = [part for part in ("truth", "coverage", "purity") if part in shown]
    own, colour = looks.get(name, {}), _look(place)["color"]
    for kind, part in enumerate(lines):
        # With several lines for each curve, the marker tells the curve and the dashes tell the part.
        style = _look(place) | ({"linestyle": _DASHES[kind]} if len(lines) > 1 else {})
        label = shortened(title, 34) + f": {words.get(part, part)}" * (lines != ["truth"])
        line: Any = _line(ax, ranks, getattr(curves, part), title, style, looks.get(part, {}), own)
        entries.append((line, label))
        colour = line.get_color()
    if "confidence" in shown:
        ax.axhline(curves.confidence, color=colour, linestyle=":", linewidth=0.8).set(
            **looks.get("confidence", {})
        )
    if "chosen" in shown and curves.rank:
        _ring(ax, curves, "_chosen", colour, 12, looks.get("chosen", {}))
    return entries


def _name_the_ranks(ax: Axes, names: list[str], rank: int) -> None:
    width, height = inches(ax)
    if not names or len(names) > min(_MOST_NAMED_RANKS, 7 * width):
        ax.locator_params(axis="x", integer=True, min_n_ticks=1)
        return
    ranks = range(1, len(names) + 1)
    if len(names) * (max(map(len, names)) + 1) <= _PER_INCH * width:
        ax.set_xticks(ranks, [f"{r}\n{name}" for r, name in enumerate(names, 1)], parse_math=False)
    else:
        # Slanted names must not take the curves' room.
        limit = max(int(min(8 * height, 6 * width)) - 4, 6)
        slanted = [f"{shortened(name, limit)}  {r}" for r, name in enumerate(names, 1)]
        turn = 40 if len(names) <= 4 * width else 90
        ax.set_xticks(
            ranks, slanted, parse_math=False, rotation=turn, ha="right", rotation_mode="anchor",
            va="top" if turn < 90 else "center",
        )  # fmt: skip
    ax.tick_params(axis="x", labelsize="small")
    for label in ax.get_xticklabels()[:rank]:
        label.set_fontweight("bold")

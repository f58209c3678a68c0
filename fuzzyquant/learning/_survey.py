"""Learn what a word such as "most" means from how true people find it of various proportions."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fuzzyquant._arrays import FloatArray, as_degrees, split_missing
from fuzzyquant._tables import aligned_rows, matched
from fuzzyquant.measures._fitting._data import read_finite_floats, read_weights
from fuzzyquant.membership import Membership, gaussian, piecewise_linear, ramp, s_curve, trapezoid
from fuzzyquant.quantifiers import Quantifier

_DECIMALS = 4
#: A formula serves in place of a free curve if it departs from it by less than the answers do, up to this.
_NEAR = 0.05
_MAX_PEAKS = 200


@dataclass(frozen=True)
class _Answers:
    """The distinct proportions, the mean answer and weight at each, and the scatter about the means."""

    x: FloatArray
    y: FloatArray
    weights: FloatArray
    scatter: float

    def misses(self, fitted: Any) -> FloatArray:
        return np.asarray(np.sqrt(self.weights) * (fitted - self.y))

    def error(self, fitted: Any) -> float:
        return self.scatter + float(np.square(self.misses(fitted)).sum())


def _apart(start: float, end: float) -> tuple[float, float]:
    """Keep a slope's ends distinct."""
    width = 10.0**-_DECIMALS
    if abs(end - start) >= width / 2:
        return start, end
    return start, round(start + width if start < 0.5 else start - width, _DECIMALS)


def _trapezoid(*corners: float) -> Membership:
    a, b, c, d = sorted(corners)
    return trapezoid(a, b, c, max(d, round(a + 10.0**-_DECIMALS, _DECIMALS)))


_TENTHS = np.linspace(0, 1, 11).tolist()
# The gentlest come first, and so win where the answers are too few to tell.
_SLOPES: list[tuple[float, ...]] = sorted(permutations(_TENTHS, 2), key=lambda ends: -abs(ends[1] - ends[0]))
#: Each formula, the parameters to start from, and their bounds. Rising ones are regular within these.
_FORMULAS: dict[str, tuple[Callable[..., Membership], list[tuple[float, ...]], tuple[Any, Any]]] = {
    "ramp": (lambda *ends: ramp(*_apart(*ends)), _SLOPES, (0, 1)),
    "s_curve": (lambda *ends: s_curve(*_apart(*ends)), _SLOPES, (0, 1)),
    "power": (lambda exponent: ramp(0, 1) ** exponent, [(0.3,), (1,), (3,)], (0.01, 100)),
    "hedged_ramp": (
        lambda start, end, exponent: ramp(*_apart(start, end)) ** exponent,
        [(*ends, exponent) for ends in _SLOPES for exponent in (0.5, 2)],
        ([0, 0, 0.01], [1, 1, 100]),
    ),
    "gaussian": (gaussian, [(c, w) for c in _TENTHS for w in (0.03, 0.1, 0.3)], ([0, 0.001], 1)),
    "trapezoid": (_trapezoid, list(combinations(_TENTHS, 4)), (-1, 2)),
}
_FREE = ("monotone", "unimodal")


def fit_quantifier(
    proportions: ArrayLike,
    truths: ArrayLike,
    *,
    shape: str = "auto",
    sample_weight: ArrayLike | None = None,
    name: str | None = None,
    nan_policy: str = "raise",
) -> Quantifier:
    """Return the quantifier that comes nearest to survey answers, by least squares.

    >>> fit_quantifier([0.1, 0.3, 0.4, 0.5, 0.7, 0.8, 1], [0, 0, 0.2, 0.4, 0.8, 1, 1], name="most")
    Quantifier(ramp(0.3, 0.8), name='most')

    Parameters
    ----------
    proportions : array_like of shape (questions,)
        From 0 to 1, in any order, and with any repeats.
    truths : array_like of shape (questions,) or (people, questions)
        How true the word was found, from 0 to 1. No and yes are 0 and 1. Where the questions have labels
        both here and in `proportions`, they are matched by them.
    shape : str
        By default, the simplest shape that does the answers justice. ``"ramp"``, ``"s_curve"``, ``"power"``,
        ``"hedged_ramp"`` (a power of a ramp) and ``"monotone"`` (a free curve) give a regular quantifier
        wherever they rise. ``"gaussian"``, ``"trapezoid"`` and ``"unimodal"`` (a free curve) have one peak.
    sample_weight : array_like of the shape of `truths`, or of its first axis, optional
    name : str, optional
    nan_policy : {"raise", "omit"}
        With "omit", a question that a person skipped is left out for that person.
    """
    if shape not in ("auto", *_FORMULAS, *_FREE):
        raise ValueError(
            f"shape is {shape!r}, but it must be one of auto, {', '.join([*_FORMULAS, *_FREE])}."
        )
    answers, count = _read_answers(proportions, truths, sample_weight, nan_policy)
    if shape != "auto":
        return Quantifier((_free_curve if shape in _FREE else _formula)(answers, shape)[0], name=name)
    return Quantifier(_simplest(answers, count), name=name)


def _simplest(answers: _Answers, count: int) -> Membership:
    def information(fit: tuple[Membership, int]) -> float:
        """Return the Bayesian criterion. Errors within the parameters' rounding count as equal."""
        return count * math.log(answers.error(fit[0](answers.x)) + 1e-7) + fit[1] * math.log(count)

    formulas = {kind: _formula(answers, kind) for kind in _FORMULAS}
    # One flank of a peak can mimic a slope, but would make a monotone word turn back at its end.
    for kind in "gaussian", "trapezoid":
        if (heights := formulas[kind][0](answers.x))[[0, -1]].max() > 0.75 * heights.max():
            del formulas[kind]
    rivals = [min(formulas.values(), key=information), *(_free_curve(answers, kind) for kind in _FREE)]
    least = answers.error(min(rivals, key=information)[0](answers.x))
    # Answers stop at 0 and 1, so noise alone lifts a flat foot, which a free curve follows.
    return next(
        shape for shape, _ in rivals if answers.error(shape(answers.x)) <= least + min(least, _NEAR**2)
    )


def _read_answers(proportions: Any, truths: Any, sample_weight: Any, nan_policy: str) -> tuple[_Answers, int]:
    proportions, truths = matched({"proportions": proportions, "truths": truths}, chooser="proportions")
    x = as_degrees(read_finite_floats(proportions, "proportions"), name="proportions")
    y, skipped = split_missing(truths, nan_policy, name="truths")
    y = as_degrees(y, name="truths")
    if not x.ndim or x.shape != y.shape[-x.ndim :]:
        raise ValueError(
            f"proportions must have the shape (questions,), and truths that or (people, questions), but they "
            f"have {x.shape} and {y.shape}."
        )
    if np.ndim(sample_weight) == 2:
        sample_weight = matched({"truths": truths, "sample_weight": sample_weight}, chooser="truths")[1]
    weights = read_weights(aligned_rows(sample_weight, truths, name="sample_weight"), y.shape)
    weights = weights if skipped is None else weights * ~skipped
    x, y, weights = (each[weights > 0] for each in np.broadcast_arrays(x, y, weights))
    distinct, which = np.unique(x.round(12), return_inverse=True)
    if len(distinct) < 2:
        raise ValueError("A quantifier needs answers about at least two different proportions.")
    weights = weights / weights.sum()
    totals = np.bincount(which, weights).astype(np.float64)
    means = np.bincount(which, weights * y) / totals
    return _Answers(distinct, means, totals, float(weights @ np.square(y - means[which]))), len(y)


def _formula(answers: _Answers, kind: str) -> tuple[Membership, int]:
    """Return the best shape of a kind, and its number of parameters."""
    from scipy.optimize import least_squares

    build, starts, bounds = _FORMULAS[kind]
    # The error has kinks and hollows, so the search starts from several places.
    nearest = sorted(starts, key=lambda start: answers.error(build(*start)(answers.x)))[:4]
    found = [
        least_squares(
            lambda p: answers.misses(build(*p)(answers.x)), start, bounds=bounds, gtol=1e-12, max_nfev=60
        ).x
        for start in nearest
    ]
    shapes = [build(*(np.round(each, _DECIMALS) + 0.0).tolist()) for each in (*nearest[:1], *found)]
    return min(shapes, key=lambda shape: answers.error(shape(answers.x))), len(starts[0])


def _free_curve(answers: _Answers, kind: str) -> tuple[Membership, int]:
    """Return the best curve that rises and then falls, and how many numbers it chose."""
    from scipy.optimize import isotonic_regression

    x, y, weights = answers.x, answers.y, answers.weights

    def peaked(at: int) -> FloatArray:
        sides = (slice(None, at), True), (slice(at, None), False)
        return np.concatenate(
            [
                isotonic_regression(y[part], weights=weights[part], increasing=up).x
                for part, up in sides
                if y[part].size
            ]
        )

    peaks = np.unique(np.linspace(0, len(x), 2 if kind == "monotone" else _MAX_PEAKS).round().astype(int))
    peak = min(peaks[::-1].tolist(), key=lambda at: answers.error(peaked(at)))
    points = dict(zip(x.tolist(), peaked(peak).round(_DECIMALS).tolist(), strict=True))
    count = len(set(points.values()))
    if kind == "monotone":
        points |= {0.0: float(peak == 0), 1.0: float(peak > 0)}
    xs, levels = np.array(sorted(points.items())).T
    bends = np.pad(np.diff(levels) != 0, 1, constant_values=True)
    kept = bends[:-1] | bends[1:]
    # Each level also chooses where it ends, and a peak where it stands.
    return piecewise_linear(zip(xs[kept], levels[kept], strict=True)), 2 * count + (kind == "unimodal")

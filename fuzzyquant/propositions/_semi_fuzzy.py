"""Sentences about several sets, stated for crisp ones and extended to fuzzy ones."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fuzzyquant._arrays import FloatArray, as_floats, within
from fuzzyquant.propositions._glockner import MODELS, judged
from fuzzyquant.propositions._probabilistic import expected
from fuzzyquant.propositions._sets import read_together

#: A general function is called on 2^u outcomes, for u degrees strictly between 0 and 1.
MAX_FUZZY_DEGREES = 20
MAX_CELLS = 1 << 31
#: With `count`, the span of the possible totals times the elements, and the sets.
MAX_COUNT_STEPS = 10**9
MAX_COUNTED_SETS = 8
_BLOCK = 1 << 20
_METHODS = (*MODELS, "probabilistic")


@dataclass(frozen=True, repr=False)
class SemiFuzzyQuantifier:
    """A sentence about several sets. You say how true it is of crisp sets, and call it on fuzzy ones.

    >>> more = SemiFuzzyQuantifier(lambda a, b, p: (a & p).sum(-1) > (b & p).sum(-1))
    >>> print(more([1, 0.8, 0.1], [0.3, 0.2, 0.9], [0.9, 0.7, 0.6]).round(3))  # more A than B are P
    0.7

    A general function is tried on every crisp reading, so a sentence may have at most 20 degrees strictly
    between 0 and 1. A sentence about one total takes thousands of elements, if it is written with `count`:

    >>> more = SemiFuzzyQuantifier(lambda lead: lead > 0, count=lambda a, b, p: 1 * (a & p) - (b & p))
    >>> print(more([1, 0.8, 0.1], [0.3, 0.2, 0.9], [0.9, 0.7, 0.6]).round(3))
    0.7

    Parameters
    ----------
    function : callable
        From Boolean masks of shape (..., n), one for each set, to truths in [0, 1] of shape (...). With
        `count`, it takes the totals instead. Where it gives NaN, as for 0/0, that reading is left out.
    count : callable, optional
        From the masks to the whole number that each element adds to the total, judged by that element alone.
    """

    function: Callable[..., Any]
    _: KW_ONLY
    count: Callable[..., Any] | None = None

    def __post_init__(self) -> None:
        if not callable(self.function) or not (self.count is None or callable(self.count)):
            raise TypeError("Expected a function of Boolean masks, as in lambda a, p: (a & p).sum(-1) > 2.")

    def __repr__(self) -> str:
        return f"SemiFuzzyQuantifier({getattr(self.function, '__name__', self.function)})"

    def __call__(
        self, *sets: ArrayLike, method: str = "glockner-owa", nan_policy: str = "raise"
    ) -> FloatArray:
        """Return the truth for fuzzy sets of shape (..., n), whose leading axes are a batch.

        `method` is "glockner-owa", "glockner-cx" or "probabilistic", as in `truth`. Labelled sets are
        matched by name. With ``nan_policy="omit"``, an element that lacks a degree in any set is left out.
        """
        if method not in _METHODS:
            raise ValueError(f"Unknown method {method!r}. Choose from {', '.join(_METHODS)}.")
        if not sets:
            raise TypeError("Give the fuzzy sets, one for each mask that the function takes.")
        arrays, missing = read_together({f"sets[{i}]": each for i, each in enumerate(sets)}, nan_policy)
        stacked = np.stack(np.broadcast_arrays(*arrays), axis=-2)
        truths = np.empty(stacked.shape[:-2])
        outcomes = self._readings if self.count is None else self._totals
        for row in np.ndindex(truths.shape):
            degrees = stacked[row] if missing is None else stacked[row][:, ~missing[row]]
            if method in MODELS:
                truths[row] = judged(MODELS[method], *outcomes(degrees, np.minimum, np.maximum))
            else:
                truths[row] = expected(*outcomes(degrees, np.multiply, np.add), axis=-1)
        return truths[()]

    def _truths(self, size: int, *arguments: Any) -> FloatArray:
        name = f"The result of {self!r}"
        with np.errstate(invalid="ignore", divide="ignore"):
            values = as_floats(self.function(*arguments), name=name)
        if values.shape != (size,):
            raise ValueError(
                f"{name} has shape {values.shape} for arguments of shape {arguments[0].shape}, but it must "
                f"have shape {(size,)}. Work along the last axis, as in mask.sum(-1)."
            )
        return within(values, 0.0, 1.0, name=name, rule="a truth must lie in [0, 1]")

    def _readings(self, degrees: FloatArray, both: np.ufunc, _: np.ufunc) -> tuple[FloatArray, FloatArray]:
        """Return the fit or the probability of every crisp reading of sets of shape (k, n), and its truth."""
        which, where = np.nonzero((degrees > 0) & (degrees < 1))
        if len(which) > MAX_FUZZY_DEGREES or degrees.size << len(which) > MAX_CELLS:
            most = min(MAX_FUZZY_DEGREES, (MAX_CELLS // degrees.size).bit_length() - 1)
            raise ValueError(
                f"The sets have {len(which):,} degrees strictly between 0 and 1, and the limit for a general "
                f"function is {most}. For more, state the sentence with count=, or use truth(quantifier, …)."
            )
        weights = _weights(degrees[which, where], both)
        truths, step = np.empty(len(weights)), max(_BLOCK // max(degrees.size, 1), 1)
        for start in range(0, len(weights), step):
            codes = np.arange(start, min(start + step, len(weights)))
            masks = np.repeat((degrees == 1)[:, None], len(codes), axis=1)
            masks[which, :, where] = codes >> np.arange(len(which))[:, None] & 1
            truths[codes] = self._truths(len(codes), *masks)
        return weights, truths

    def _totals(self, degrees: FloatArray, both: np.ufunc, either: np.ufunc) -> tuple[FloatArray, FloatArray]:
        """Return the fit or the probability of every total, adding an element at a time, and its truth."""
        assert self.count is not None
        k, n = degrees.shape
        if k > MAX_COUNTED_SETS:
            raise ValueError(f"With count, a sentence may have {MAX_COUNTED_SETS} sets, and this has {k}.")
        states = np.arange(1 << k)[:, None] >> np.arange(k)[:, None, None] & 1 == 1
        gains = as_floats(self.count(*np.repeat(states, n, axis=2)), name="The result of count")
        if gains.shape != (1 << k, n) or not (np.isfinite(gains) & (gains == gains.round())).all():
            raise ValueError("count must give a whole number for each element, in the shape of its masks.")
        least = gains.min(axis=0)
        if n * (span := (gains.max(axis=0) - least).sum()) > MAX_COUNT_STEPS:
            raise ValueError(
                f"There are {n:,} elements and {span + 1:,.0f} possible totals, and the limit for their "
                f"product is {MAX_COUNT_STEPS:,}."
            )
        weights = np.ones(1)
        for shifts, chances in zip((gains - least).astype(np.intp).T, _weights(degrees, both).T, strict=True):
            own = np.zeros(shifts.max() + 1)
            either.at(own, shifts, chances)
            grown = np.zeros(len(weights) + len(own) - 1)
            for shift in np.flatnonzero(own):
                part = grown[shift : shift + len(weights)]
                either(part, both(weights, own[shift]), out=part)
            weights = grown
        totals = np.flatnonzero(weights)
        return weights[totals], self._truths(len(totals), totals + int(least.sum()))


def _weights(degrees: FloatArray, both: np.ufunc) -> FloatArray:
    """Combine μ or 1 − μ for each choice of the degrees on the first axis, indexed by bitmask."""
    weights = np.ones((1, *degrees.shape[1:]))
    for degree in degrees:
        weights = np.concatenate([both(weights, 1 - degree), both(weights, degree)])
    return weights

"""The GD method of Delgado, Sánchez and Vila: crisp proportions, averaged over the α-cuts."""

from __future__ import annotations

import numpy as np

from fuzzyquant._arrays import FloatArray
from fuzzyquant.quantifiers import Quantifier


def gd(quantifier: Quantifier, both: FloatArray, b: FloatArray) -> FloatArray:
    if quantifier.absolute:
        levels = np.sort(both, axis=-1)
        widths = np.diff(levels, axis=-1, prepend=0.0, append=1.0)
        return np.clip(widths @ quantifier(np.arange(both.shape[-1], -1, -1)), 0.0, 1.0)

    # Lower the level past every degree of both sets. Tied degrees span no width, so only the counts
    # after the last of them matter; the stable sort admits B first, to keep each ratio within [0, 1].
    degrees = np.concatenate(np.broadcast_arrays(b, both), axis=-1)
    order = np.argsort(-degrees, axis=-1, kind="stable")
    levels = np.take_along_axis(degrees, order, axis=-1)
    in_b = np.cumsum(order < b.shape[-1], axis=-1)
    in_both = np.arange(1, order.shape[-1] + 1) - in_b
    widths = np.abs(np.diff(levels / levels[..., :1], axis=-1, append=0.0))
    expected: FloatArray = (widths * quantifier(in_both / in_b)).sum(axis=-1) / widths.sum(axis=-1)
    return expected

"""How far a linear quantity can move over all the measures that fit."""

from __future__ import annotations

import numpy as np

from fuzzyquant._arrays import BoolArray, FloatArray
from fuzzyquant.measures._fitting._solvers import SLACK, Polyhedron, linear

#: Scores this close, as a share of the table's range, are equal.
_TIE = 10 * SLACK


def extent(region: Polyhedron, vector: FloatArray) -> tuple[float, float]:
    low, high = (float(vector @ linear(sign * vector, region)[0]) for sign in (1, -1))
    return low, high


def compare(
    region: Polyhedron, start: FloatArray, design: FloatArray, means: FloatArray, proved: FloatArray
) -> tuple[BoolArray, BoolArray]:
    """Say whether each row scores at least as much as each other at every point, and at some point.

    `proved` holds known lower bounds on the differences. Both answers depend only on the sign of the least
    difference, and each linear program settles far more than its own pair: its solution is a witness for
    all pairs, and its bound chains with those already proved.
    """

    def differences(point: FloatArray) -> FloatArray:
        scores = means + design @ point
        return np.asarray(scores[:, None] - scores)

    def sign(gap: FloatArray) -> FloatArray:
        return np.asarray(np.sign(gap) * (abs(gap) > _TIE))

    seen, count = differences(start), len(means)
    # Near pairs come first, since chains of them prove the far ones.
    for pair in np.argsort(abs(seen), axis=None, stable=True):
        i, j = divmod(int(pair), count)
        if seen[i, j] < -_TIE or sign(seen[i, j]) == sign(proved[i, j]):
            continue
        found = differences(linear(design[i] - design[j], region)[0])
        np.minimum(seen, found, out=seen)
        proved = np.maximum(proved, proved[:, i, None] + found[i, j] + proved[j])
    return seen >= -_TIE, seen.T <= _TIE

"""Logistic regression in which each group has its own coefficients, pulled towards shared ones.

scikit-learn could fit this as one sparse design. Here Newton's step splits into a small system for each
group, which takes a tenth of the time and does not grow with the square of the number of groups.
"""

from __future__ import annotations

import numpy as np

from textcat._util.types import BoolArray, FloatArray, IntArray

_MAX_STEPS = 50
#: A pull that leaves a group no coefficients of its own.
RIGID = 1e9


def logistic(logits: FloatArray) -> FloatArray:
    """Return 1 / (1 + exp(-x)); numpy's exp is several times as fast as scipy's expit."""
    values = np.negative(logits, dtype=np.float64)
    np.exp(np.minimum(values, 700, out=values), out=values)
    values += 1
    return np.asarray(np.reciprocal(values, out=values))


def fit_grouped(
    features: FloatArray,
    outcomes: BoolArray,
    groups: IntArray,
    traits: FloatArray,
    *,
    prior: FloatArray,
    prior_strength: float,
    pull: float,
) -> FloatArray:
    """Return (groups, k) coefficients for features of shape (k, cases).

    A group's coefficients are pulled, with an L2 penalty of ``pull``, towards a linear function of its row
    of ``traits``, whose first column is 1. That function is in turn pulled towards the constant ``prior``.
    """
    (n_groups, n_traits), k = traits.shape, len(features)
    order = np.argsort(groups.astype(np.min_scalar_type(n_groups)), kind="stable")
    features, outcomes = np.ascontiguousarray(features[:, order]), outcomes[order]
    sizes = np.bincount(groups, minlength=n_groups)
    filled, starts = sizes > 0, (np.cumsum(sizes) - sizes)[sizes > 0]
    centre = np.vstack([prior, np.zeros((n_traits - 1, k))])

    def group_sums(values: FloatArray) -> FloatArray:
        sums = np.zeros((n_groups, len(values)))
        sums[filled] = np.add.reduceat(values, starts, axis=1).T
        return sums

    def evaluate(shared: FloatArray, own: FloatArray) -> tuple[float, FloatArray]:
        logits = np.einsum("kn,kn->n", np.repeat((traits @ shared + own).T, sizes, axis=1), features)
        misfit = (np.log1p(np.exp(-np.abs(logits))) + np.maximum(logits, 0)).sum() - logits[outcomes].sum()
        return float(
            misfit + (pull * (own**2).sum() + prior_strength * ((shared - centre) ** 2).sum()) / 2
        ), logits

    shared, own = centre.copy(), np.zeros((n_groups, k))
    loss, logits = evaluate(shared, own)
    for _ in range(_MAX_STEPS):
        p = logistic(logits)
        gradient, weighted = group_sums(features * (p - outcomes)), features * (p * (1 - p))
        hessian = np.zeros((n_groups, k, k))
        for i in range(k):
            hessian[:, i, i:] = hessian[:, i:, i] = group_sums(weighted[i:] * features[i])
        # Eliminating each group's own step leaves one system for the shared step.
        inverse = np.linalg.inv(hessian + pull * np.eye(k))
        free = np.einsum("gij,gj->gi", inverse, gradient + pull * own)
        system = np.einsum("ga,gb,gij->aibj", traits, traits, pull * (inverse @ hessian))
        target = np.einsum("ga,gi->ai", traits, gradient - np.einsum("gij,gj->gi", hessian, free))
        shared_step = np.linalg.solve(
            system.reshape(shared.size, -1) + prior_strength * np.eye(shared.size),
            (target + prior_strength * (shared - centre)).ravel(),
        ).reshape(shared.shape)
        own_step = free - np.einsum("gij,gj->gi", inverse @ hessian, traits @ shared_step)
        for length in 0.5 ** np.arange(20):
            new_loss, logits = evaluate(shared - length * shared_step, own - length * own_step)
            if new_loss <= loss:
                break
        shared, own = shared - length * shared_step, own - length * own_step
        gain, loss = loss - new_loss, new_loss
        if gain <= 1e-4 * loss:
            break
    return np.asarray(traits @ shared + own)


def left_out(
    features: FloatArray, outcomes: BoolArray, groups: IntArray, logits: FloatArray, pull: float
) -> FloatArray:
    """Return how each case's fitted log-odds would change, had its group's own coefficients not seen it.

    This is one Newton step from the full fit, which costs far less than a fit for each fold.
    """
    p, k = logistic(logits), len(features)
    weights, pairs = p * (1 - p), [(i, j) for i in range(k) for j in range(i, k)]
    hessian = np.zeros((groups.max() + 1, k, k))
    for i, j in pairs:
        hessian[:, i, j] = hessian[:, j, i] = np.bincount(groups, weights * features[i] * features[j])
    inverse = np.linalg.inv(hessian + pull * np.eye(k))
    leverage = sum(
        (1 + (i < j)) * inverse[:, i, j].take(groups) * features[i] * features[j] for i, j in pairs
    )
    return np.asarray(leverage / (1 - weights * leverage) * (p - outcomes))


def fit_plain(
    features: FloatArray, outcomes: BoolArray, *, prior: FloatArray, prior_strength: float
) -> FloatArray:
    """Return the k coefficients of one logistic regression that is pulled towards ``prior``."""
    one_group = np.zeros(len(outcomes), dtype=np.intp)
    fitted = fit_grouped(
        features, outcomes, one_group, np.ones((1, 1)), prior=prior, prior_strength=prior_strength, pull=RIGID
    )
    return np.asarray(fitted[0])

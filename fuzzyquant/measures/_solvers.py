"""Constrained regression, put in the forms that SciPy's solvers take."""

from __future__ import annotations

from typing import Any

import numpy as np

from fuzzyquant._arrays import FloatArray

# Where the data are silent, rounding grows as 1 / damping², and at 1e-5 it can swamp the constraints.
_DAMPING = 1e-3
_MAX_ROUNDS = 30
#: How many constraints a solve takes on, for each unknown.
_INTAKE = 10
#: By how much a constraint may be broken; the caller mends that.
_SLACK = 1e-9


def _nnls(matrix: FloatArray) -> FloatArray:
    """Return the weights, none negative, that bring the columns nearest to the last unit vector."""
    from scipy.optimize import lsq_linear, nnls

    target = np.zeros(len(matrix))
    target[-1] = 1
    weights = nnls(matrix, target, maxiter=30 * max(matrix.shape))[0]
    slopes = matrix.T @ (target - matrix @ weights)
    # On dependent columns nnls can stop away from the optimum without a word; the slower solver does not.
    if max(slopes.max(), abs(slopes @ weights)) > 1e-11:
        weights = lsq_linear(matrix, target, (0, np.inf), method="bvls", tol=1e-15).x.clip(0)
    return np.asarray(weights)


def least_squares_mixture(design: FloatArray, target: FloatArray) -> FloatArray:
    """Return the weights, none negative and summing to 1, whose mixture of columns is nearest the target."""
    errors = np.asarray(np.linalg.qr(design - target[:, None], mode="r"))
    errors /= np.linalg.norm(errors, axis=0).max() or 1.0
    # The loss is homogeneous in the weights, so a soft constraint on their sum changes only their scale.
    weights = _nnls(np.vstack([errors, np.ones(design.shape[1])]))
    return np.asarray(weights / weights.sum())


def least_squares(design: FloatArray, target: FloatArray, rows: FloatArray, floor: FloatArray) -> FloatArray:
    """Minimise ``|design z - target|`` with ``rows z >= floor``, keeping z small where the data are silent.

    This is Lawson and Hanson's reduction to the nearest point of a polyhedron, and of that to
    non-negative least squares. It needs full rank, which damping gives; each round damps towards the
    round before, which takes the bias out again.
    """
    size = design.shape[1]
    triangle = np.zeros((size + 1, size + 1))
    factor = np.linalg.qr(np.column_stack([design, target]), mode="r")
    triangle[: len(factor)] = factor
    left, singular, right = np.linalg.svd(triangle[:size, :size])
    # A target far out of reach presses harder on the constraints, and needs more damping.
    reach = singular[0] or 1.0
    damping = _DAMPING * np.sqrt(reach * max(reach, float(np.linalg.norm(target))))
    scales = np.hypot(singular, damping)
    whitened = rows @ right.T / scales
    lengths = np.linalg.norm(whitened, axis=1)
    whitened /= lengths[:, None]
    evidence = singular * (left.T @ triangle[:size, size])
    solution, loss = np.zeros(size), np.inf
    for _ in range(_MAX_ROUNDS):
        free = (evidence + damping**2 * (right @ solution)) / scales
        point = _nearest_point(whitened, floor / lengths - whitened @ free, _SLACK / lengths)
        solution = right.T @ ((free + point) / scales)
        previous, loss = loss, float(np.linalg.norm(triangle @ np.append(solution, -1)))
        if loss >= previous * (1 - 1e-7):
            break
    if not (floor - rows @ solution).max() < 1e-5:
        raise RuntimeError("The least-squares solver lost its precision. Try loss='absolute'.")
    return solution


def _nearest_point(rows: FloatArray, floor: FloatArray, slack: FloatArray) -> FloatArray:
    """Return the shortest u with ``rows u >= floor``, for rows of length 1."""
    point, working = np.zeros(rows.shape[1]), np.zeros(len(rows), dtype=bool)
    scale, longest = floor.max(), 0.0
    # Few constraints bind. Each solve starts afresh, so the nearly broken are taken on with the broken.
    while ((gap := np.where(working, -np.inf, floor - rows @ point)) > slack).any():
        taken = working.copy()
        taken[np.argsort(-gap)[: _INTAKE * rows.shape[1]]] = True
        matrix = np.vstack([rows[taken].T, floor[taken] / scale])
        weights = _nnls(matrix)
        residual = matrix @ weights
        point = scale * residual[:-1] / (1 - residual[-1])
        # Letting the idle ones go cannot cycle while the point keeps moving out.
        advanced, longest = point @ point > longest * (1 + 1e-9), max(point @ point, longest)
        working[taken] = weights > 0 if advanced and not taken.all() else True
    return point


def least_absolute(
    design: FloatArray, target: FloatArray, rows: Any, floor: FloatArray, total: float | None = None
) -> FloatArray:
    """Minimise ``Σ|design z - target|`` with ``rows z >= floor``, and ``Σz = total`` if that is given."""
    from scipy import sparse
    from scipy.optimize import linprog

    # The dual has a constraint for each parameter, where the primal has one for each observation.
    blocks = [sparse.csr_array(design), sparse.csr_array(rows)]
    gains, bounds = [target, floor], [(-1.0, 1.0)] * len(target) + [(0.0, np.inf)] * len(floor)
    if total is not None:
        blocks.append(sparse.csr_array(np.ones((1, design.shape[1]))))
        gains.append(np.array([total]))
        bounds.append((-np.inf, np.inf))
    solution = linprog(
        -np.concatenate(gains),
        A_eq=sparse.vstack(blocks).T,
        b_eq=np.zeros(design.shape[1]),
        bounds=bounds,
        method="highs-ipm",
    )
    if not solution.success:
        raise RuntimeError(f"The linear program failed: {solution.message}")
    return np.asarray(-solution.eqlin.marginals)

"""Constrained regression, put in the forms that SciPy's solvers take."""

from __future__ import annotations

from typing import Any

import numpy as np

from fuzzyquant._arrays import FloatArray

_DAMPING = 1e-5
_ROUNDS = 3


def _nnls(matrix: FloatArray) -> FloatArray:
    """Return the weights, none negative, that bring the columns nearest to the last unit vector."""
    from scipy.optimize import nnls

    target = np.zeros(len(matrix))
    target[-1] = 1
    return np.asarray(nnls(matrix, target, maxiter=30 * max(matrix.shape))[0])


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
    damping = _DAMPING * (singular[0] or 1.0)
    scales = np.hypot(singular, damping)
    whitened = rows @ right.T / scales
    lengths = np.linalg.norm(whitened, axis=1)
    whitened /= lengths[:, None]
    evidence = singular * (left.T @ triangle[:size, size])
    solution = np.zeros(size)
    for _ in range(_ROUNDS):
        free = (evidence + damping**2 * (right @ solution)) / scales
        solution = right.T @ ((free + _nearest_point(whitened, floor / lengths - whitened @ free)) / scales)
    return solution


def _nearest_point(rows: FloatArray, floor: FloatArray) -> FloatArray:
    """Return the shortest u with ``rows u >= floor``."""
    point, working = np.zeros(rows.shape[1]), np.zeros(len(rows), dtype=bool)
    scale = floor.max()
    # Few constraints bind, so they are taken on as they are broken, the worst first.
    while len(broken := np.flatnonzero(((gap := floor - rows @ point) > 1e-14 * abs(scale)) & ~working)):
        working[broken[np.argsort(-gap[broken])[: rows.shape[1]]]] = True
        matrix = np.vstack([rows[working].T, floor[working] / scale])
        residual = matrix @ _nnls(matrix)
        point = scale * residual[:-1] / (1 - residual[-1])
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

"""scikit-learn's kinds of target as one indicator matrix."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from textcat._util.types import Sparse
from textcat.errors import TextcatError


class Targets(NamedTuple):
    """A Boolean (rows, classes) matrix, and whether it was given as one rather than as a label a row."""

    indicator: Sparse
    classes: NDArray[Any]
    multilabel: bool


def as_indicator(Y: Any) -> Sparse:
    """Return a dense or sparse 0/1 matrix as a sparse Boolean one."""
    if not issparse(Y) and np.ndim(Y) != 2:
        raise TextcatError(
            f"Y must be a 0/1 matrix with a column for each category; its shape is {np.shape(Y)}."
        )
    matrix = csr_array(Y if issparse(Y) else np.asarray(Y, dtype=np.float64), copy=True)
    matrix.eliminate_zeros()
    if (other := matrix.data != 1).any():
        raise TextcatError(f"Y must hold only 0 and 1, but holds {matrix.data[other][0]}.")
    return matrix.astype(bool)


def as_targets(y: Any) -> Targets:
    """Read a label for each row, or a 0/1 matrix of two or more columns."""
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import column_or_1d

    if y.ndim == 2 and y.shape[1] > 1:
        return Targets(as_indicator(y), np.arange(y.shape[1]), True)
    labels = column_or_1d(y.toarray() if issparse(y) else y, warn=True)
    check_classification_targets(labels)
    classes, columns = np.unique(labels, return_inverse=True)
    n = len(labels)
    indicator = csr_array((np.ones(n, dtype=bool), columns, np.arange(n + 1)), shape=(n, len(classes)))
    return Targets(indicator, classes, False)

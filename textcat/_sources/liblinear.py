"""The one call of scikit-learn's solver for linear support vector machines."""

from __future__ import annotations

import threading
import warnings

import numpy as np

from textcat._util.types import BoolArray, FloatArray, Sparse
from textcat.errors import TextcatError

#: liblinear has one stream of random numbers for the whole process, so threads must take turns.
ONE_AT_A_TIME = threading.RLock()
_MOST_ENTRIES = 2**31 - 1


def check_size(entries: int) -> None:
    """Refuse a matrix that the solver's 32-bit indices cannot hold."""
    if entries > _MOST_ENTRIES:
        raise TextcatError(
            f"The term matrix has {entries:,} entries, and the linear scorer's solver takes at most "
            f"{_MOST_ENTRIES:,}. Train on a sample, without word pairs and character n-grams, or with the "
            "correlation scorer, which has no such limit."
        )


def solve(X: Sparse, inside: BoolArray, weights: FloatArray, cost: float, seed: int) -> FloatArray:
    """Return a coefficient for each column; an intercept is a column like any other."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    machine = LinearSVC(C=cost, dual=True, tol=0.1, max_iter=200, fit_intercept=False, random_state=seed)
    with (
        ONE_AT_A_TIME,
        config_context(assume_finite=True, skip_parameter_validation=True),
        # Calibration absorbs what a last few passes of the solver would change.
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        return np.asarray(machine.fit(X, inside, sample_weight=weights).coef_[0])

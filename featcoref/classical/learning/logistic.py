"""Regularised logistic regression on indicators, by scikit-learn's stochastic average gradient."""

import warnings

import numpy as np

from featcoref.classical.mentions.columns import Bools, Floats
from featcoref.classical.templates.hashing import Slots


def fit(
    rows: Slots, labels: Bools, weights: Floats, bits: int, cost: float, tolerance: float, seed: int
) -> Floats:
    """A weight for each slot, from slots shaped (instances, templates), under an L2 penalty."""
    from scipy.sparse import csr_array
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    result = np.zeros(1 << bits, np.float32)
    if labels.all() or not labels.any():  # a fold of a tiny corpus; it gets no opinion
        return result
    is_filled = rows != 0
    slots, starts = rows[is_filled], np.append(0, is_filled.sum(axis=1).cumsum()).astype(np.int32)
    # The solver sweeps all its columns in every pass, so it gets only those in use.
    is_used = np.zeros(len(result), np.bool_)
    is_used[slots] = True
    used, column = np.flatnonzero(is_used), np.zeros(len(result), np.int32)
    column[used] = np.arange(len(used))
    ones = np.ones(len(slots), np.float32)
    matrix = csr_array((ones, column[slots], starts), (len(rows), max(len(used), 1)))
    learner = LogisticRegression(
        fit_intercept=False, solver="sag", tol=tolerance, random_state=seed
    )
    # scikit-learn 1.10 replaced C by its inverse, and Python 3.11 has only the versions before.
    learner.set_params(**{"alpha": 1 / cost} if hasattr(learner, "alpha") else {"C": cost})
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        result[used] = learner.fit(matrix, labels, weights).coef_[0, : len(used)]
    return result

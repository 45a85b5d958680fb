"""L2-regularised logistic regression on hashed indicators, through scikit-learn's LIBLINEAR."""

import warnings
from typing import Any

import numpy as np

from featcoref.classical.mentions.columns import Bools, Floats
from featcoref.classical.templates.hashing import Slots


def fit(rows: Slots, labels: Bools, bits: int, cost: float, tolerance: float, seed: int) -> Floats:
    """A weight for each slot, from slots shaped (instances, templates). There is no intercept."""
    from scipy.sparse import csr_array

    weights = np.zeros(1 << bits, np.float32)
    if labels.all() or not labels.any():  # a fold of a tiny corpus; it gets no opinion
        return weights
    flat = rows.ravel()
    starts = np.arange(0, len(flat) + 1, rows.shape[1], dtype=np.int32)
    matrix = csr_array(((flat != 0).astype(np.float32), flat, starts), (len(rows), len(weights)))
    found = liblinear(matrix, labels, C=cost, tol=tolerance, dual=True, random_state=seed)
    weights[1:] = found[1:]
    return weights


def liblinear(matrix: Any, labels: Any, **options: Any) -> Floats:
    """The coefficients of a sparse matrix's columns."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # Version 1.10 deprecates this solver. Our upper bound keeps it, so users need not know.
        warnings.simplefilter("ignore", FutureWarning)
        learner = LogisticRegression(solver="liblinear", fit_intercept=False, **options)
        return learner.fit(matrix, labels).coef_[0]

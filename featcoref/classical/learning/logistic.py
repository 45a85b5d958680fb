"""L2-regularised logistic regression on hashed indicators, through scikit-learn's LIBLINEAR."""

import warnings

import numpy as np

from featcoref.classical.mentions.columns import Bools, Floats
from featcoref.classical.templates.hashing import Slots


def fit(rows: Slots, labels: Bools, bits: int, cost: float, tolerance: float, seed: int) -> Floats:
    """A weight for each slot, from slots shaped (instances, templates). There is no intercept."""
    from scipy.sparse import csr_array
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    weights = np.zeros(1 << bits, np.float32)
    if labels.all() or not labels.any():  # a fold of a tiny corpus; it gets no opinion
        return weights
    flat = rows.ravel()
    starts = np.arange(0, len(flat) + 1, rows.shape[1], dtype=np.int32)
    matrix = csr_array(((flat != 0).astype(np.float32), flat, starts), (len(rows), len(weights)))
    learner = LogisticRegression(
        C=cost, tol=tolerance, solver="liblinear", dual=True, fit_intercept=False, random_state=seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        learner.fit(matrix, labels)
    weights[1:] = learner.coef_[0, 1:]
    return weights

"""Logistic regression on indicators under an L1 penalty, by cyclic coordinate descent.

Each Newton step stays in a trust region, as in Genkin, Lewis and Madigan (2007).
"""

from collections.abc import Sequence

import numpy as np

from featcoref.classical.learning.compiling import compiled
from featcoref.classical.mentions.columns import Bools, Doubles, Ints

_MOST_PASSES = 1000


def fit(columns: Sequence[Ints], labels: Bools, costs: Doubles, tolerance: float) -> Doubles:
    """The weights that minimise their absolute sum, plus each row's log-loss times its cost.

    A column lists the rows where its indicator is on.
    """
    rows, bounds = np.concatenate(columns), np.cumsum([0, *map(len, columns)])
    weights, reaches, scores = np.zeros(len(columns)), np.ones(len(columns)), np.zeros(len(labels))
    for _ in range(_MOST_PASSES):
        before = weights.copy()
        _descend(rows, bounds, labels, costs, weights, reaches, scores)
        if np.abs(weights - before).max() <= tolerance * np.abs(weights).max():
            break
    return weights


@compiled
def _descend(
    rows: Ints,
    bounds: Ints,
    labels: Bools,
    costs: Doubles,
    weights: Doubles,
    reaches: Doubles,
    scores: Doubles,
) -> None:
    """One pass. ``scores`` stay equal to each row's sum of weights."""
    for column, weight in enumerate(weights):
        active, slope, curvature = rows[bounds[column] : bounds[column + 1]], 0.0, 1e-12
        for row in active:
            probability = 1 / (1 + np.exp(-scores[row]))
            slope += costs[row] * (probability - labels[row])
            curvature += costs[row] * probability * (1 - probability)
        unpenalised = weight - slope / curvature
        best = np.sign(unpenalised) * max(abs(unpenalised) - 1 / curvature, 0.0)
        step = min(max(best - weight, -reaches[column]), reaches[column])
        reaches[column] = min(max(2 * abs(step), reaches[column] / 2, 0.01), 1.0)
        weights[column] += step
        for row in active:
            scores[row] += step

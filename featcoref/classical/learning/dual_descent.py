"""Logistic regression on indicators, by dual coordinate descent (Yu, Huang and Lin 2011).

It is the method of LIBLINEAR, which the 2012 system used. Here it reads rows of slots in place, so
the many folds of stacking share one copy of the data.
"""

import numpy as np

from featcoref.classical.learning.compiling import compiled
from featcoref.classical.mentions.columns import Bools, Floats
from featcoref.classical.templates.hashing import Slots

_MOST_PASSES, _MOST_STEPS = 1000, 50
_BLOCK = 1 << 14  # rows at a time, so that no copy of them all is made


def renumber(rows: Slots) -> Slots:
    """Number the slots in place, commonest first, and return the slot that each number stands for.

    Common weights then share the processor's cache lines, which halves the time of a fit. 0 stays.
    """
    counts = np.zeros(int(rows.max(initial=0)) + 1, np.int64)
    blocks = np.array_split(rows, len(rows) // _BLOCK + 1)
    for block in blocks:
        np.add.at(counts, block, 1)
    used = np.flatnonzero(counts[1:]) + 1
    slots = np.append(0, used[np.argsort(-counts[used], kind="stable")])
    number_of = np.zeros(len(counts), np.int32)
    number_of[slots] = np.arange(len(slots))
    for block in blocks:
        block[:] = number_of[block]
    return slots.astype(np.int32)


def fit(
    rows: Slots, labels: Bools, costs: Floats, start: Floats, tolerance: float, seed: int
) -> Floats:
    """Minimise half the squared distance from ``start``, plus each row's cost times its log-loss.

    ``rows`` is shaped (instances, templates). One that costs nothing is left out.
    """
    weights, kept = start.astype(np.float32), np.flatnonzero(costs)
    if labels[kept].all() or not labels[kept].any():  # a fold of a tiny corpus gets no opinion
        return weights
    duals, random = np.zeros(len(rows)), np.random.default_rng(seed)
    for _ in range(_MOST_PASSES):
        before = weights.copy()
        _descend(rows, labels, costs, random.permutation(kept), duals, weights)
        before -= weights
        if np.abs(before, out=before).max() <= tolerance * max(weights.max(), -weights.min()):
            break
    return weights


@compiled
def _descend(
    rows: Slots, labels: Bools, costs: Floats, order: np.ndarray, duals: np.ndarray, weights: Floats
) -> None:
    """One pass. The weights have moved by the sum of the rows, each times its sign and dual."""
    for row in order:
        slots, sign = rows[row], 1.0 if labels[row] else -1.0
        score, filled = np.float32(0), 0
        for slot in slots:
            score += weights[np.uint32(slot)]
            filled += slot != 0
        dual = _best_dual(sign * score - filled * duals[row], filled, float(costs[row]))
        step, duals[row] = np.float32(sign * (dual - duals[row])), dual
        for slot in slots:
            weights[np.uint32(slot)] += step
        weights[0] = 0


@compiled
def _best_dual(margin: float, filled: int, cost: float) -> float:
    """The z with z = cost * sigmoid(-(margin + filled * z)); ``margin`` is that without the row.

    Newton's method on the new margin. From 0, where the curve turns, it cannot overshoot.
    """
    reach, new = filled * cost, max(margin, min(margin + filled * cost, 0.0))
    for _ in range(_MOST_STEPS):
        error = 1 / (1 + np.exp(min(new, 60.0)))
        step = (margin + reach * error - new) / (1 + reach * error * (1 - error))
        new += step
        if abs(step) < 1e-3:
            break
    return float(cost / (1 + np.exp(min(new, 60.0))))

"""Tuning thresholds on scores from documents that the model did not train on."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from featcoref.classical.learning.gold import Gold
from featcoref.classical.mentions.columns import Ints
from featcoref.evaluation import metrics

Thresholds = tuple[float, ...]


def hill_climb(
    value: Callable[[Thresholds], float], start: Thresholds, step: float = 0.5, singly: bool = True
) -> Thresholds:
    """Move all thresholds together while that raises ``value``, then each alone in half steps."""
    value, best = cache(value), start
    for direction in [np.ones(len(start)), *(np.eye(len(start)) / 2 if singly else ())]:
        for move in (-step * direction, step * direction):
            while value(moved := tuple((best + move).round(6).tolist())) > value(best):
                best = moved
    return best


def tune(
    clusters: Callable[[int, Thresholds], Ints], golds: Sequence[Gold], start: Thresholds
) -> Thresholds:
    """Climb the CoNLL score. ``clusters`` takes a document's index and the thresholds."""

    def conll(thresholds: Thresholds) -> float:
        counts = [gold.counts(clusters(i, thresholds)) for i, gold in enumerate(golds)]
        return float(metrics.f1(np.sum(counts, axis=0)))

    return hill_climb(conll, start)

"""Tuning thresholds on scores from documents that the model did not train on."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from featcoref.classical.learning.decoders import Decoded
from featcoref.classical.learning.gold import Gold
from featcoref.evaluation import metrics

Thresholds = tuple[float, ...]


def tune(
    decode: Callable[[int, Thresholds], Decoded],
    golds: Sequence[Gold],
    start: Thresholds,
    step: float,
) -> Thresholds:
    """Climb the CoNLL score: first all thresholds together, then each alone in smaller steps.

    ``decode`` takes a document's index and the thresholds.
    """

    @cache
    def conll(thresholds: Thresholds) -> float:
        counts = [gold.counts(decode(i, thresholds).clusters) for i, gold in enumerate(golds)]
        return float(metrics.f1(np.sum(counts, axis=0)))

    best = start
    for direction in [np.ones(len(start)), *np.eye(len(start)) / 2]:
        for sign in (-1, 1):
            while conll(moved := tuple((best + sign * step * direction).round(6).tolist())) > conll(
                best
            ):
                best = moved
    return best

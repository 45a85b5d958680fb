"""Tuning thresholds on scores from documents that the model did not train on."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from featcoref import storage
from featcoref.classical.learning.gold import Gold
from featcoref.classical.mentions.columns import Ints
from featcoref.core.errors import InputError
from featcoref.evaluation import metrics

Thresholds = tuple[float, ...]


def climb(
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

    return climb(conll, start)


def read_thresholds(path: Path, sizes: dict[str, int]) -> list[tuple[float, ...]]:
    """Named lists of numbers, each of the size expected."""
    fields = storage.read_json(path)
    for name, size in sizes.items():
        values = fields.get(name)
        if not isinstance(values, list) or [type(value) for value in values] != [float] * size:
            raise InputError(path, None, f"{name!r} should list {size} numbers; {storage.RESTORE}")
    return [tuple(fields[name]) for name in sizes]

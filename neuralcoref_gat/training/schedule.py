"""Which document each step takes, and how fast it learns."""

from collections.abc import Sequence

import numpy as np

from neuralcoref_gat.inputs.windows import Ints

ENCODER_WARM_UP = 0.1  # the share of the steps


def visits_an_epoch(weights: Sequence[float]) -> int:
    """An epoch's steps. A weight is a number of visits: clipping would undo one on a loss."""
    return max(round(sum(weights)), 1)


def epoch_order(weights: Sequence[float], seed: int, epoch: int) -> Ints:
    """The documents of one epoch. A weight of 1.25 is one visit, and every fourth time another."""
    random, count = np.random.default_rng([seed, epoch]), visits_an_epoch(weights)
    order, ends = random.permutation(count), np.cumsum(weights)
    return ends.searchsorted((order + random.random()) * ends[-1] / count, "right")


def rate_factor(step: int, steps: int, warm_up: float) -> float:
    """The learning rate at a step, as a share of its peak: a linear rise, then a linear fall."""
    reached = (step + 1) / steps
    return reached / warm_up if reached < warm_up else 1 - step / steps

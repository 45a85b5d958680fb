"""Which document each step takes, and how fast it learns."""

from collections.abc import Sequence

import numpy as np

from neuralcoref_gat.windows import Ints

_WARM_UP = 0.1


def visits_an_epoch(weights: Sequence[float]) -> int:
    """A document's weight is how often it is visited: clipping would undo a weight on its loss."""
    return max(round(sum(weights)), 1)


def epoch_order(weights: Sequence[float], seed: int, epoch: int) -> Ints:
    """The documents of one epoch. A weight of 1.25 is one visit, and every fourth time another."""
    random, count = np.random.default_rng([seed, epoch]), visits_an_epoch(weights)
    order, ends = random.permutation(count), np.cumsum(weights)
    return ends.searchsorted((order + random.random()) * ends[-1] / count, "right")


def rate_factors(step: int, steps: int) -> tuple[float, float]:
    """The share of its peak that the head's rate has at a step, and the encoder's."""
    done = step / steps
    return 1 - done, (step + 1) / steps / _WARM_UP if done + 1 / steps < _WARM_UP else 1 - done

"""The small log-linear models that choose entities and speakers, and trust edits."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from featcoref.core.coreference import Mention

Features = dict[str, float]


class Option(NamedTuple):
    """One answer to a question about a mention: an entity's mentions, or none."""

    mentions: Sequence[Mention]
    features: Features


Chooser = Callable[[Mention, Sequence[Option]], list[float]]  # each option's probability


@dataclass(frozen=True, slots=True)
class LogLinear:
    """A softmax over options. ``experiments/shipped/fit_entities.py`` learns the weights."""

    weights: Mapping[str, float]

    def __call__(self, _: Mention, options: Sequence[Option], /) -> list[float]:
        weights = self.weights
        scores = [sum([weights.get(k, 0) * v for k, v in one.features.items()]) for one in options]
        top = max(scores)
        odds = [math.exp(score - top) for score in scores]
        total = sum(odds)
        return [one / total for one in odds]


class Choosers(NamedTuple):
    """The four models, as a shipped model's manifest has them under ``entities``."""

    links: Chooser
    speakers: Chooser
    addressees: Chooser
    edits: Chooser

    @classmethod
    def of(cls, weights: Mapping[str, Mapping[str, float]]) -> "Choosers":
        """From each one's weights, by name."""
        return cls(*(LogLinear(weights[name]) for name in cls._fields))


def log_odds(probability: float) -> float:
    """A probability as a feature."""
    clipped = min(max(probability, 0.005), 0.995)
    return math.log(clipped / (1 - clipped))

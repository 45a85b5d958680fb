"""What every decoder takes and gives. Scores and thresholds are log-odds: 0 means even odds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from featcoref.classical.learning.constraints import Constraints
from featcoref.classical.learning.thresholds import Thresholds
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Floats, Ints


class Decodable(Protocol):
    """All that a decoder needs to know of some pairs: their ends, and two facts of each mention."""

    @property
    def antecedent(self) -> Ints: ...
    @property
    def anaphor(self) -> Ints: ...
    @property
    def kind(self) -> Ints: ...
    @property
    def container(self) -> Ints: ...


@dataclass(frozen=True, slots=True)
class Decoded:
    """The chosen pairs, in order of anaphor; their probabilities; each mention's cluster or -1."""

    rows: list[int]
    probabilities: list[float]
    clusters: Ints

    @classmethod
    def of(
        cls, rows: list[int], probabilities: list[float], cluster_of: Sequence[int] | Ints
    ) -> "Decoded":
        """Build it from a cluster for every mention. Clusters of one become -1."""
        clusters = np.array(cluster_of, np.int64)
        return cls(rows, probabilities, np.where(np.bincount(clusters)[clusters] > 1, clusters, -1))


Decode = Callable[[Thresholds], Decoded]  # the thresholds are by kind of anaphor


class Decoder(Protocol):
    """How a system turns scores into links: in training, in feature selection and in use.

    Selection sends it to its workers, so it holds only settings.
    """

    def constraints(self, mentions: Mentions) -> Constraints:
        """What the links between these mentions must respect."""

    def bind(self, pairs: Decodable, scores: Floats, constraints: Constraints) -> Decode:
        """The function from thresholds to these pairs' links. Tuning calls it many times."""


def sigmoid(scores: Floats) -> Floats:
    """Probabilities from log-odds."""
    return np.asarray(np.exp(-np.logaddexp(0, -scores)))


def softmax(pairs: Decodable, scores: Floats) -> Floats:
    """Each pair's share of its anaphor's probability. The rest goes to the null antecedent."""
    odds = np.exp(np.minimum(scores, 60), dtype=np.float64)
    totals = np.bincount(pairs.anaphor, odds, len(pairs.kind)) + 1
    return (odds / totals[pairs.anaphor]).astype(np.float32)

"""The rankers' decoder: an anaphor joins the cluster that holds most of its probability."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featcoref.classical.learning import constraints
from featcoref.classical.learning.constraints import Constraints
from featcoref.classical.learning.decoding import Decodable, Decode, Decoded, sigmoid, softmax
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Floats, Ints
from featcoref.core.linking import join_by_mass
from featcoref.languages.language import Kind

FIRST_THRESHOLDS = (-1.0,) * len(Kind)  # before any tuning


@dataclass(frozen=True, slots=True)
class MassDecoder:
    """The ``Decoder`` of ``ranker`` and ``boosted``. Its fields are two of their settings."""

    agreement: bool
    guards: bool

    def constraints(self, mentions: Mentions) -> Constraints:
        """The hard constraints that the settings ask for."""
        size = len(mentions)
        marks = constraints.marks(mentions) if self.agreement else np.zeros((0, size), np.int64)
        if not (self.guards and size):
            return Constraints(marks, np.zeros(size, np.bool_))
        guards = constraints.guards(mentions)
        return Constraints(np.vstack([marks, guards.marks]), guards.barred)

    def bind(self, pairs: Decodable, scores: Floats, constraints: Constraints) -> Decode:
        """The function from thresholds to these pairs' links."""
        shares, barred = softmax(pairs, scores), constraints.barred
        if barred.any():
            shares[barred[pairs.antecedent] | barred[pairs.anaphor]] = 0
        return lambda thresholds: link_by_mass(pairs, shares, thresholds, constraints.marks)


def link_by_mass(
    pairs: Decodable, shares: Floats, thresholds: Sequence[float], marks: Ints | None = None
) -> Decoded:
    """Join the cluster that holds the most probability, if that passes the kind's threshold."""
    limits = sigmoid(np.array(thresholds))[pairs.kind]
    return Decoded.of(*join_by_mass(pairs.antecedent, pairs.anaphor, shares, limits, marks))

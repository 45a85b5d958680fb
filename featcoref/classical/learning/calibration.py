"""From a link's probability under the model to the chance that it is right (Platt scaling)."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from featcoref import storage
from featcoref.classical.features import agreement
from featcoref.classical.learning.decoders import Decoded, sigmoid
from featcoref.classical.learning.gold import Labelled
from featcoref.classical.learning.thresholds import read_thresholds
from featcoref.classical.mentions.columns import Floats, Ints
from featcoref.classical.mentions.pairs import Pairs
from featcoref.languages.language import Kind

_GROUPS = len(Kind) + 1  # the kinds of anaphor, with first and second person apart
_FEWEST = 10  # right links, and wrong ones, that a group needs for a curve of its own


def _evidence(pairs: Pairs, decoded: Decoded) -> tuple[Ints, Floats]:
    anaphor, person = pairs.anaphor[decoded.rows], agreement.person(pairs.mentions).values
    probabilities = np.clip(decoded.probabilities, 0.002, 0.998)
    groups = np.where(person[anaphor] < 3, len(Kind), pairs.kind[anaphor])
    return groups, np.log(probabilities / (1 - probabilities))


@dataclass(frozen=True, slots=True)
class Calibration:
    """A line in log-odds for each group of anaphors. By default it changes nothing."""

    slopes: tuple[float, ...] = (1.0,) * _GROUPS
    intercepts: tuple[float, ...] = (0.0,) * _GROUPS

    @classmethod
    def fit(cls, held_out: Iterable[tuple[Labelled, Decoded]]) -> "Calibration":
        """Learn from the links of models that never saw those documents."""
        from sklearn.linear_model import LogisticRegression

        parts = [(*_evidence(d.pairs, own), d.labels[own.rows]) for d, own in held_out]
        groups, odds, right = map(np.concatenate, zip(*parts, strict=True))
        slopes, intercepts = [1.0] * _GROUPS, [0.0] * _GROUPS
        for group in range(_GROUPS):
            own = groups == group
            if np.bincount(right[own], minlength=2).min() >= _FEWEST:
                line = LogisticRegression().fit(odds[own, None], right[own])
                slopes[group], intercepts[group] = line.coef_.item(), line.intercept_.item()
        return cls(tuple(slopes), tuple(intercepts))

    def __call__(self, pairs: Pairs, decoded: Decoded) -> list[float]:
        """The confidence of each link."""
        groups, odds = _evidence(pairs, decoded)
        return sigmoid(
            np.take(self.slopes, groups) * odds + np.take(self.intercepts, groups)
        ).tolist()

    def save(self, path: Path) -> None:
        """Write the lines."""
        storage.write_json(path, {"slopes": self.slopes, "intercepts": self.intercepts})

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        """Read what ``save`` wrote."""
        return cls(*read_thresholds(path, {"slopes": _GROUPS, "intercepts": _GROUPS}))

"""From a link's probability under a model to the chance that it is right (Platt scaling)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_FEWEST = 10  # right links, and wrong ones, that a group needs for a line of its own


def _log_odds(probabilities: ArrayLike) -> NDArray[Any]:
    clipped = np.clip(probabilities, 0.002, 0.998)
    return np.log(clipped / (1 - clipped))


@dataclass(frozen=True, slots=True)
class Calibration:
    """Platt scaling: a slope and an intercept in log-odds, for each group of anaphors."""

    slopes: tuple[float, ...]
    intercepts: tuple[float, ...]

    @classmethod
    def none(cls, groups: int) -> "Calibration":
        """The calibration that changes nothing."""
        return cls((1.0,) * groups, (0.0,) * groups)

    @classmethod
    def fit(
        cls, count: int, groups: ArrayLike, probabilities: ArrayLike, right: ArrayLike
    ) -> "Calibration":
        """Learn ``count`` lines, from links in documents that the model never saw."""
        from sklearn.linear_model import LogisticRegression

        odds, labels = _log_odds(probabilities), np.asarray(right, np.bool_)
        slopes, intercepts = [1.0] * count, [0.0] * count
        for group in range(count):
            members = np.asarray(groups) == group
            if np.bincount(labels[members], minlength=2).min() >= _FEWEST:
                line = LogisticRegression().fit(odds[members, None], labels[members])
                slopes[group], intercepts[group] = line.coef_.item(), line.intercept_.item()
        return cls(tuple(slopes), tuple(intercepts))

    def __call__(self, groups: ArrayLike, probabilities: ArrayLike) -> list[float]:
        """The confidence of each link."""
        rows = np.asarray(groups, np.int64)
        odds = np.take(self.slopes, rows) * _log_odds(probabilities) + np.take(
            self.intercepts, rows
        )
        return np.exp(-np.logaddexp(0, -odds)).tolist()

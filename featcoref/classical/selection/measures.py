"""Judging held-out scores: by the metric, under their own thresholds, and by their likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from featcoref.classical.learning.gold import Gold
from featcoref.classical.learning.online import Numbering
from featcoref.classical.learning.thresholds import Thresholds, climb
from featcoref.classical.mentions.columns import Floats, Ints
from featcoref.classical.selection.columns import Columns
from featcoref.classical.systems.base import StandIn
from featcoref.evaluation import metrics
from featcoref.evaluation.comparison import accuracy
from featcoref.evaluation.significance import Counts, resampled
from featcoref.languages.language import Kind

METRICS = ("conll", *metrics.METRICS, "pronouns")
_RESAMPLES = 400
_NEGLIGIBLE = 10  # in log-odds, below an anaphor's best option


class Fall(NamedTuple):
    """How much of the held-out loss a change removes, in percent, and the standard error."""

    fall: float
    error: float


class Outcome(NamedTuple):
    """A set's score, its gain over the current set with the standard error, and its ``Fall``."""

    score: float
    gain: float
    error: float
    fall: float
    fall_error: float


@dataclass(frozen=True, slots=True)
class Yardstick:
    """The answers of the held-out documents, and how a system links."""

    columns: Columns
    numbering: Numbering
    golds: Sequence[Gold]
    folds: Ints
    stand_in: StandIn
    metric: str

    def counts(self, scores: Floats, thresholds: Thresholds) -> Counts:
        """The metric's counts for each held-out document."""
        decoded = self.stand_in.link(self.columns, scores, thresholds)
        clusters = np.split(decoded.clusters, self.numbering.document_starts[1:-1])
        judged = [(self.golds[i], clusters[i]) for i in np.flatnonzero(self.folds >= 0).tolist()]
        if self.metric == "pronouns":
            return np.array([gold.pronoun_counts(found) for gold, found in judged], np.float64)
        names = metrics.CONLL if self.metric == "conll" else (self.metric,)
        return np.array([gold.counts(found, names) for gold, found in judged])

    def value(self, summed: Counts) -> NDArray[np.float64]:
        """The metric, from summed counts."""
        return accuracy(summed) if self.metric == "pronouns" else metrics.f1(summed, self.metric)

    def losses(self, scores: Floats) -> NDArray[np.float64]:
        """For each held-out document, minus the log of the probability of the right antecedents.

        A scale, and a shift for each kind of anaphor, are fitted first. Thresholds would make up
        for those, so a template that only lends the model a bias or more speed gains nothing.
        """
        from scipy.optimize import minimize

        anaphor, kind, size = self.columns.anaphor, self.columns.kind, len(self.columns.kind)
        document = np.repeat(np.arange(len(self.folds)), np.diff(self.numbering.document_starts))
        counted = self.folds[document] >= 0
        if self.metric == "pronouns":
            counted &= kind == Kind.PRONOUN
        best = np.zeros(size, np.float32)
        np.maximum.at(best, anaphor, scores)
        matters = counted[anaphor] & (
            self.numbering.labels | (scores > best[anaphor] - _NEGLIGIBLE)
        )
        anaphor, values, labels = anaphor[matters], scores[matters], self.numbering.labels[matters]
        is_null, kinds = np.bincount(anaphor, labels, size) == 0, kind[anaphor]

        def each(line: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
            odds = np.exp(np.clip(line[0] * values + line[1:][kinds], -60, 60))
            total = np.bincount(anaphor, odds, size) + 1
            right = np.bincount(anaphor, odds * labels, size) + is_null
            return np.log(total / right), odds / total[anaphor] - odds * labels / right[anaphor]

        def objective(line: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            losses, slopes = each(line)
            gradient = np.append((slopes * values).sum(), np.bincount(kinds, slopes, len(Kind)))
            return losses.sum() / size, gradient / size

        start = np.array([1.0, *[0.0] * len(Kind)])
        line = minimize(objective, start, jac=True, method="L-BFGS-B", tol=1e-6).x
        by_document = np.bincount(document, each(line)[0], len(self.folds))
        return np.asarray(by_document[self.folds >= 0], np.float64)


class Measured:
    """One set's held-out scores. Each measure of them is taken when it is first needed."""

    def __init__(self, scores: Floats, yardstick: Yardstick) -> None:
        self.scores, self._yardstick = scores, yardstick
        self.losses = yardstick.losses(scores)
        self._counts: Counts | None = None

    @property
    def counts(self) -> Counts:
        """Under the thresholds that the system would choose for these scores."""
        if self._counts is None:
            yardstick, thresholds = self._yardstick, self._yardstick.stand_in.thresholds
            counts = cache(partial(yardstick.counts, self.scores))
            if yardstick.stand_in.tunes:
                thresholds = climb(
                    lambda tried: float(yardstick.value(counts(tried).sum(0))), thresholds
                )
            self._counts = counts(thresholds)
        return self._counts

    def fall_from(self, before: "Measured") -> Fall:
        """The documents are the sample."""
        falls, percent = before.losses - self.losses, 100 / max(before.losses.sum(), 1e-9)
        error = np.sqrt(len(falls)) * falls.std(ddof=1) if len(falls) > 1 else 0.0
        return Fall(float(percent * falls.sum()), float(percent * error))

    def outcome_from(self, before: "Measured") -> Outcome:
        """The gain's error is from a paired bootstrap over the documents."""
        value, seed = self._yardstick.value, self._yardstick.stand_in.learner.seed
        old, new = (float(value(one.counts.sum(axis=0))) for one in (before, self))
        samples = [resampled(one.counts, value, _RESAMPLES, seed) for one in (before, self)]
        error = float(np.std(samples[1] - samples[0]))
        return Outcome(new, new - old, error, *self.fall_from(before))

"""Judging held-out scores: by the metric, under their own thresholds, and by their likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from featcoref.classical.learning.decoding import Decoded
from featcoref.classical.learning.gold import Gold
from featcoref.classical.learning.online import CorpusIndex
from featcoref.classical.learning.thresholds import hill_climb
from featcoref.classical.mentions.columns import Doubles, Floats, Ints
from featcoref.classical.selection.columns import Columns
from featcoref.classical.system import TrialSetup
from featcoref.evaluation import metrics
from featcoref.evaluation.comparison import accuracy
from featcoref.evaluation.significance import Counts, resampled
from featcoref.languages.language import Kind

METRICS = ("conll", *metrics.METRICS, "pronouns")
_RESAMPLES = 400
_NEGLIGIBLE = 10  # in log-odds, below an anaphor's best option


class LossReduction(NamedTuple):
    """How much of the held-out loss a change removes, in percent, and the standard error."""

    fall: float
    error: float


class Outcome(NamedTuple):
    """A set's score; its gain over the current set; its reduction in loss; and their errors."""

    score: float
    gain: float
    error: float
    fall: float
    fall_error: float


def _odds(log_odds: Doubles) -> Doubles:
    odds = np.clip(log_odds, -60, 60)
    return np.exp(odds, out=odds)


class _Odds:
    """The scores of some pairs, in order of anaphor. A trial sums millions of them many times."""

    def __init__(self, anaphor: Ints, scores: Floats, size: int) -> None:
        self._scores, self._size = scores.astype(np.float64), size
        self._starts = np.flatnonzero(np.diff(anaphor, prepend=-1))
        self._anaphors = anaphor[self._starts]

    def summed(self, scale: float) -> Doubles:
        """Two rows: the sum of each anaphor's odds at this scale, and its derivative."""
        odds, sums = _odds(scale * self._scores), np.zeros((2, self._size))
        sums[0, self._anaphors] = np.add.reduceat(odds, self._starts)
        odds *= self._scores
        sums[1, self._anaphors] = np.add.reduceat(odds, self._starts)
        return sums


@dataclass(frozen=True, slots=True)
class Evaluator:
    """Scores a trial against the gold clusters of the held-out documents."""

    columns: Columns
    index: CorpusIndex
    golds: Sequence[Gold]
    folds: Ints
    setup: TrialSetup
    metric: str

    def counts(self, decoded: Decoded) -> Counts:
        """The metric's counts for each held-out document."""
        clusters = np.split(decoded.clusters, self.index.document_starts[1:-1])
        judged = [(self.golds[i], clusters[i]) for i in np.flatnonzero(self.folds >= 0).tolist()]
        if self.metric == "pronouns":
            return np.array([gold.pronoun_counts(found) for gold, found in judged], np.float64)
        names = metrics.CONLL if self.metric == "conll" else (self.metric,)
        return np.array([gold.counts(found, names) for gold, found in judged])

    def value(self, summed: Counts) -> Doubles:
        """The metric, from summed counts."""
        return accuracy(summed) if self.metric == "pronouns" else metrics.f1(summed, self.metric)

    def losses(self, scores: Floats) -> Doubles:
        """For each held-out document, minus the log of the probability of the right antecedents.

        A scale, and a shift for each kind of anaphor, are fitted first. Thresholds would make up
        for those, so a template that only lends the model a bias or more speed gains nothing.
        """
        from scipy.optimize import minimize

        anaphor, kind, size = self.columns.anaphor, self.columns.kind, len(self.columns.kind)
        document = np.repeat(np.arange(len(self.folds)), np.diff(self.index.document_starts))
        counted = self.folds[document] >= 0
        if self.metric == "pronouns":
            counted &= kind == Kind.PRONOUN
        best = np.zeros(size, np.float32)
        np.maximum.at(best, anaphor, scores)
        matters = counted[anaphor] & (self.index.labels | (scores > best[anaphor] - _NEGLIGIBLE))
        is_right = self.index.labels & matters
        options, right = (_Odds(anaphor[kept], scores[kept], size) for kept in (matters, is_right))
        is_null = np.bincount(anaphor[is_right], minlength=size) == 0

        def each(line: Doubles) -> tuple[Doubles, Doubles, Doubles]:
            """Each anaphor's loss, and its slopes by the scale and by the shift."""
            shift = _odds(line[1:])[kind]
            total, total_slope = shift * options.summed(line[0])
            good, good_slope = shift * right.summed(line[0])
            whole, part = total + 1, good + is_null
            by_scale = total_slope / whole - good_slope / part
            by_shift = total / whole - good / part
            return np.log(whole / part), by_scale, by_shift

        def objective(line: Doubles) -> tuple[float, Doubles]:
            losses, by_scale, by_shift = each(line)
            gradient = np.append(by_scale.sum(), np.bincount(kind, by_shift, len(Kind)))
            return losses.sum() / size, gradient / size

        start = np.array([1.0, *[0.0] * len(Kind)])
        line = minimize(objective, start, jac=True, method="L-BFGS-B", tol=1e-6).x
        by_document = np.bincount(document, each(line)[0], len(self.folds))
        return np.asarray(by_document[self.folds >= 0], np.float64)


class Evaluation:
    """One set's held-out scores. Each measure of them is taken when it is first needed."""

    def __init__(self, scores: Floats, evaluator: Evaluator) -> None:
        self.scores, self._evaluator = scores, evaluator
        self.losses = evaluator.losses(scores)
        self._counts: Counts | None = None

    @property
    def counts(self) -> Counts:
        """The metric's counts, under the thresholds that the system would choose."""
        if self._counts is None:
            evaluator, thresholds = self._evaluator, self._evaluator.setup.thresholds
            columns = evaluator.columns
            decode = evaluator.setup.decoder.bind(columns, self.scores, columns.constraints)
            counts = cache(lambda tried: evaluator.counts(decode(tried)))
            if evaluator.setup.tunes:
                thresholds = hill_climb(
                    lambda tried: float(evaluator.value(counts(tried).sum(0))), thresholds
                )
            self._counts = counts(thresholds)
        return self._counts

    def reduction_since(self, before: "Evaluation") -> LossReduction:
        """The reduction in loss since ``before``, with its standard error over the documents."""
        falls, percent = before.losses - self.losses, 100 / max(before.losses.sum(), 1e-9)
        error = np.sqrt(len(falls)) * falls.std(ddof=1) if len(falls) > 1 else 0.0
        return LossReduction(float(percent * falls.sum()), float(percent * error))

    def gain_since(self, before: "Evaluation") -> Outcome:
        """The gain over ``before``, with its error from a paired bootstrap over the documents."""
        value, seed = self._evaluator.value, self._evaluator.setup.learner.seed
        old, new = (float(value(one.counts.sum(axis=0))) for one in (before, self))
        samples = [resampled(one.counts, value, _RESAMPLES, seed) for one in (before, self)]
        error = float(np.std(samples[1] - samples[0]))
        return Outcome(new, new - old, error, *self.reduction_since(before))

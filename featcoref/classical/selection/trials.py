"""Trials of template sets: a cheap screen, and a full retraining scored on held-out documents."""

import hashlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from featcoref.classical.learning.decoders import sigmoid, softmax
from featcoref.classical.learning.gold import Gold
from featcoref.classical.learning.online import Encoded, Layout
from featcoref.classical.learning.thresholds import Thresholds, climb
from featcoref.classical.mentions.columns import Floats, Ints
from featcoref.classical.selection.columns import Columns, sees_only_anaphor
from featcoref.classical.systems.base import StandIn
from featcoref.classical.templates.hashing import drop_rare
from featcoref.classical.templates.template import Template
from featcoref.evaluation import metrics
from featcoref.evaluation.comparison import accuracy
from featcoref.evaluation.significance import resampled

Templates = tuple[Template, ...]
Counts = NDArray[np.float64]

METRICS = ("conll", *metrics.METRICS, "pronouns")
_RESAMPLES = 400
_SETTLED = 0.003  # a pair less likely than this has nothing to teach the screen
_SCREEN_BITS = 18


class Outcome(NamedTuple):
    """A set's score, its gain over the current set, and that gain's standard error."""

    score: float
    gain: float
    error: float


class _Encoder:
    """Keeps the rows of the last set that it encoded, as the next set shares nearly all."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.tables = [
            np.empty((0, len(rows)), np.int32) for rows in (columns.anaphor, columns.kind)
        ]
        self.held: list[dict[Template, int]] = [{}, {}]

    def __call__(self, templates: Templates) -> Encoded:
        rows = [
            self._rows(side, [t for t in templates if sees_only_anaphor(t) == side])
            for side in (0, 1)
        ]
        return Encoded(self.tables[0], rows[0], self.tables[1], rows[1])

    def _rows(self, side: int, templates: list[Template]) -> Ints:
        if len(templates) > len(self.tables[side]):
            shape = len(templates) + 8, self.tables[side].shape[1]
            self.tables[side], self.held[side] = np.empty(shape, np.int32), {}
        table = self.tables[side]
        held = self.held[side] = {t: row for t, row in self.held[side].items() if t in templates}
        free = iter(sorted(set(range(len(table))) - set(held.values())))
        for template in templates:
            if template not in held:
                row = held[template] = next(free)
                table[row] = self.columns.slots(template)
                drop_rare([template], table[row : row + 1])
        return np.array([held[template] for template in templates], np.int64)


@dataclass(frozen=True, slots=True)
class _Baseline:
    """What the trials of one round share."""

    templates: Templates
    thresholds: Thresholds
    counts: Counts
    open_columns: Columns  # the pairs that the current set has not settled
    open_layout: Layout
    open_scores: Floats


class Trials:
    """Everything that a worker needs. Its results depend on nothing but its data and the task."""

    def __init__(
        self,
        columns: Columns,
        layout: Layout,
        golds: Sequence[Gold],
        folds: Ints,
        stand_in: StandIn,
        metric: str,
    ) -> None:
        self.columns, self.layout, self.golds, self.folds = columns, layout, golds, folds
        self.stand_in, self.metric = stand_in, metric
        self.__setstate__({})

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._lock, self._idle = threading.Lock(), list[list[_Encoder]]()
        self._baseline: _Baseline | None = None
        chosen = self.stand_in.instances
        self._training = (
            None if chosen is None else (self.columns.only(chosen), self.layout.only(chosen))
        )

    def fingerprint(self) -> str:
        """A hash of all that a result depends on."""
        s, digest = self.stand_in, hashlib.sha256(self.columns.fingerprint().encode())
        how = s.learner, getattr(s.link, "keywords", None), s.thresholds, s.tunes, self.metric
        digest.update(repr((how, [gold.sizes for gold in self.golds])).encode())
        for array in (self.folds, s.instances, *(gold.entity for gold in self.golds)):
            digest.update(b"" if array is None else array.tobytes())
        if (self.layout.weights != 1).any():
            digest.update(self.layout.weights.tobytes())
        return digest.hexdigest()[:16]

    def _scores(self, templates: Templates) -> Floats:
        """Each pair's score under a model that did not train on its document."""
        try:
            encoders = self._idle.pop()
        except IndexError:
            encoders = [
                _Encoder(self.columns),
                *([_Encoder(self._training[0])] if self._training else []),
            ]
        training = (encoders[1](templates), self._training[1]) if self._training else None
        learner, encoded = self.stand_in.learner, encoders[0](templates)
        scores = learner.held_out_scores(encoded, self.layout, self.folds, training=training)
        self._idle.append(encoders)
        return scores

    def _counts(self, scores: Floats, thresholds: Thresholds) -> Counts:
        """The metric's counts for each held-out document."""
        decoded = self.stand_in.link(self.columns, scores, thresholds)
        clusters = np.split(decoded.clusters, self.layout.document_starts[1:-1])
        judged = [(self.golds[i], clusters[i]) for i in np.flatnonzero(self.folds >= 0).tolist()]
        if self.metric == "pronouns":
            return np.array([gold.pronoun_counts(own) for gold, own in judged], np.float64)
        names = metrics.CONLL if self.metric == "conll" else (self.metric,)
        return np.array([gold.counts(own, names) for gold, own in judged])

    def _value(self, summed: Counts) -> NDArray[np.float64]:
        if self.metric == "pronouns":
            return accuracy(summed)
        return metrics.f1(summed, self.metric)

    def _round(self, current: Templates) -> _Baseline:
        with self._lock:
            if self._baseline is None or self._baseline.templates != current:
                self._baseline = self._measure(current)
            return self._baseline

    def _measure(self, current: Templates) -> _Baseline:
        scores, thresholds = self._scores(current), self.stand_in.thresholds
        if self.stand_in.tunes:
            thresholds = climb(
                lambda limits: float(self._value(self._counts(scores, limits).sum(axis=0))),
                thresholds,
                step=0.25,
                singly=False,
            )
        shares = softmax(self.columns, scores) if self.stand_in.learner.ranking else sigmoid(scores)
        is_open = (shares > _SETTLED) | self.layout.labels
        if self.stand_in.instances is not None:
            is_open &= self.stand_in.instances
        opened = self.columns.only(is_open), self.layout.only(is_open), scores[is_open]
        return _Baseline(current, thresholds, self._counts(scores, thresholds), *opened)

    def compare(self, task: tuple[Templates, Templates]) -> Outcome:
        """Retrain with the second set, and compare it with the first, document by document."""
        baseline = self._round(task[0])
        counts = baseline.counts
        if task[1] != task[0]:
            counts = self._counts(self._scores(task[1]), baseline.thresholds)
        both, seed = (baseline.counts, counts), self.stand_in.learner.seed
        before, after = (float(self._value(own.sum(axis=0))) for own in both)
        samples = [resampled(own, self._value, _RESAMPLES, seed) for own in both]
        return Outcome(after, after - before, float(np.std(samples[1] - samples[0])))

    def screen(self, task: tuple[Templates, Templates]) -> list[float]:
        """For each candidate, how far its weights alone cut the held-out loss of the current set.

        The fall is measured against a lone bias weight, which any template could imitate.
        """
        from featcoref.classical.learning.adagrad import losses

        baseline = self._round(task[0])
        layout, encode = baseline.open_layout, _Encoder(baseline.open_columns)
        learner = replace(self.stand_in.learner, bits=_SCREEN_BITS)

        def loss(encoded: Encoded) -> float:
            scores = learner.held_out_scores(encoded, layout, self.folds, baseline.open_scores)
            own = losses(scores, layout.offsets, layout.labels, learner.ranking)
            return float(own.sum(dtype=np.float64))

        def narrowed(template: Template) -> Encoded:
            encoded = encode((template,))
            for table, rows in (
                (encoded.pair, encoded.pair_rows),
                (encoded.anaphor, encoded.anaphor_rows),
            ):
                table[rows] &= (1 << _SCREEN_BITS) - 1
            return encoded

        ones = np.ones((1, len(layout.offsets) - 1), np.int32)
        bias = loss(replace(encode(()), anaphor=ones, anaphor_rows=np.zeros(1, np.int64)))
        return [bias - loss(narrowed(template)) for template in task[1]]

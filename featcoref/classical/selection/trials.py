"""Trials of template sets: a cheap screen, and a full retraining scored on held-out documents."""

import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from featcoref.classical.learning.decoding import sigmoid, softmax
from featcoref.classical.learning.online import Encoded, Numbering
from featcoref.classical.mentions.columns import Floats, Ints
from featcoref.classical.selection.columns import Columns, sees_only_anaphor
from featcoref.classical.selection.measures import Fall, Measured, Outcome, Yardstick
from featcoref.classical.templates.hashing import drop_rare
from featcoref.classical.templates.template import Template

Templates = tuple[Template, ...]
Change = tuple[Templates, Templates]  # the current set, and another

_METHOD = 2  # which makes the trials of older journals stale
_SETTLED = 0.003  # a pair less likely than this has nothing to teach the screen
_SCREEN_BITS = 18
_REMEMBERED = 12  # sets: a shortlist, and the one that it is compared with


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


class Retrainer:
    """Compares sets by ``held_out_scores``, and remembers the last few."""

    def __init__(
        self, held_out_scores: Callable[[Templates], Floats], yardstick: Yardstick
    ) -> None:
        self._scores, self._yardstick = held_out_scores, yardstick
        self._lock, self._known = threading.Lock(), dict[Templates, Measured]()

    def _measured(self, templates: Templates) -> Measured:
        found = self._known.get(templates) or Measured(self._scores(templates), self._yardstick)
        known = {other: one for other, one in self._known.copy().items() if other != templates}
        self._known = dict([*known.items(), (templates, found)][-_REMEMBERED:])
        return found

    def baseline(self, templates: Templates) -> Measured:
        """The set that all of a round's trials need, and that only one thread should train."""
        with self._lock:
            return self._measured(templates)

    def weigh(self, change: Change) -> Fall:
        """Retrain with the second set, and compare its likelihood with the first's."""
        before = self.baseline(change[0])
        return self._measured(change[1]).fall_from(before)

    def compare(self, change: Change) -> Outcome:
        """The same, and their scores, which takes twice as long."""
        before = self.baseline(change[0])
        return self._measured(change[1]).outcome_from(before)


@dataclass(frozen=True, slots=True)
class _Open:
    """The pairs that a set has not settled."""

    templates: Templates
    columns: Columns
    numbering: Numbering
    scores: Floats


class Trials:
    """Everything that a worker needs. Its results depend on nothing but its data and the task."""

    def __init__(self, yardstick: Yardstick) -> None:
        self.yardstick, self.stand_in = yardstick, yardstick.stand_in
        self.columns, self.numbering, self.folds = (
            yardstick.columns,
            yardstick.numbering,
            yardstick.folds,
        )
        self._retrainer = Retrainer(self._scores, yardstick)
        self._lock, self._idle = threading.Lock(), list[list[_Encoder]]()
        self._open: _Open | None = None
        chosen = self.stand_in.instances
        self._training = (
            None if chosen is None else (self.columns.only(chosen), self.numbering.only(chosen))
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Trials, (self.yardstick,)

    def fingerprint(self) -> str:
        """A hash of all that a result depends on."""
        s, golds = self.stand_in, self.yardstick.golds
        digest = hashlib.sha256(self.columns.fingerprint().encode())
        how = _METHOD, s.learner, getattr(s.link, "keywords", None), s.thresholds, s.tunes
        digest.update(repr((how, self.yardstick.metric, [gold.sizes for gold in golds])).encode())
        for array in (self.folds, s.instances, self.numbering.weights, *(g.entity for g in golds)):
            digest.update(b"" if array is None else array.tobytes())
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
        scores = learner.held_out_scores(encoded, self.numbering, self.folds, training=training)
        self._idle.append(encoders)
        return scores

    def weigh(self, change: Change) -> Fall:
        """By the likelihood alone."""
        return self._retrainer.weigh(change)

    def compare(self, change: Change) -> Outcome:
        """By the metric too."""
        return self._retrainer.compare(change)

    def _unsettled(self, current: Templates) -> _Open:
        with self._lock:
            if self._open is None or self._open.templates != current:
                scores, is_ranking = (
                    self._retrainer.baseline(current).scores,
                    self.stand_in.learner.ranking,
                )
                shares = softmax(self.columns, scores) if is_ranking else sigmoid(scores)
                is_open = (shares > _SETTLED) | self.numbering.labels
                if self.stand_in.instances is not None:
                    is_open &= self.stand_in.instances
                opened = self.columns.only(is_open), self.numbering.only(is_open), scores[is_open]
                self._open = _Open(current, *opened)
            return self._open

    def screen(self, task: Change) -> list[float]:
        """For each template, how far its weights alone cut the held-out loss of the current set.

        The fall is measured against a lone bias weight, which any template could imitate.
        """
        from featcoref.classical.learning.adagrad import losses

        unsettled = self._unsettled(task[0])
        numbering, encode = unsettled.numbering, _Encoder(unsettled.columns)
        learner = replace(self.stand_in.learner, bits=_SCREEN_BITS, epochs=1)

        def loss(encoded: Encoded) -> float:
            scores = learner.held_out_scores(encoded, numbering, self.folds, unsettled.scores)
            each = losses(scores, numbering.offsets, numbering.labels, learner.ranking)
            return float(each.sum(dtype=np.float64))

        def narrowed(template: Template) -> Encoded:
            encoded = encode((template,))
            for table, rows in (
                (encoded.pair, encoded.pair_rows),
                (encoded.anaphor, encoded.anaphor_rows),
            ):
                table[rows] &= (1 << _SCREEN_BITS) - 1
            return encoded

        ones = np.ones((1, len(numbering.offsets) - 1), np.int32)
        bias = loss(replace(encode(()), anaphor=ones, anaphor_rows=np.zeros(1, np.int64)))
        return [bias - loss(narrowed(template)) for template in task[1]]

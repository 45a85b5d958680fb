"""Trials of template sets: a cheap screen, and a full retraining scored on held-out documents."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from featcoref.classical.learning.decoding import sigmoid, softmax
from featcoref.classical.learning.online import CorpusIndex, Encoded
from featcoref.classical.mentions.columns import Floats, Ints
from featcoref.classical.selection.columns import Columns, sees_only_anaphor
from featcoref.classical.selection.measures import Evaluation, Evaluator, LossReduction, Outcome
from featcoref.classical.templates.hashing import drop_rare
from featcoref.classical.templates.template import Template

Templates = tuple[Template, ...]
Change = tuple[Templates, Templates]  # the current set, and another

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
        sides = ([t for t in templates if sees_only_anaphor(t) == side] for side in (False, True))
        rows = list(map(self._rows, (0, 1), sides))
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
        self, held_out_scores: Callable[[Templates], Floats], evaluator: Evaluator
    ) -> None:
        self._scores, self._evaluator = held_out_scores, evaluator
        self._lock, self._known = threading.Lock(), dict[Templates, Evaluation]()

    def _evaluate(self, templates: Templates) -> Evaluation:
        found = self._known.get(templates) or Evaluation(self._scores(templates), self._evaluator)
        known = {other: one for other, one in self._known.copy().items() if other != templates}
        self._known = dict([*known.items(), (templates, found)][-_REMEMBERED:])
        return found

    def baseline(self, templates: Templates) -> Evaluation:
        """Evaluate the set that all of a round's trials need. Only one thread trains it."""
        with self._lock:
            return self._evaluate(templates)

    def compare_losses(self, change: Change) -> LossReduction:
        """Retrain with the second set, and compare its likelihood with the first's."""
        before = self.baseline(change[0])
        return self._evaluate(change[1]).reduction_since(before)

    def compare(self, change: Change) -> Outcome:
        """Retrain with the second set, and compare both its likelihood and its score."""
        before = self.baseline(change[0])
        return self._evaluate(change[1]).gain_since(before)


@dataclass(frozen=True, slots=True)
class _Unsettled:
    """The pairs that are gold or still probable under a set. Only these are screened."""

    templates: Templates
    columns: Columns
    index: CorpusIndex
    scores: Floats


class Trials:
    """Runs trials in a worker. A result depends on nothing but the data and the task."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.setup = evaluator, evaluator.setup
        self.columns = evaluator.columns
        self.index = evaluator.index
        self.folds = evaluator.folds
        self._retrainer = Retrainer(self._scores, evaluator)
        self._lock, self._idle = threading.Lock(), list[list[_Encoder]]()
        self._last_unsettled: _Unsettled | None = None
        chosen = self.setup.instances
        self._training = (
            None if chosen is None else (self.columns.only(chosen), self.index.only(chosen))
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Trials, (self.evaluator,)

    def _scores(self, templates: Templates) -> Floats:
        """Each pair's score under a model that did not train on its document."""
        try:
            encoders = self._idle.pop()
        except IndexError:
            encoders = [_Encoder(self.columns)]
            encoders += [_Encoder(self._training[0])] if self._training else []
        learner, encoded, few = self.setup.learner, encoders[0](templates), self._training
        fit = partial(learner.fit, encoders[1](templates), few[1]) if few else None
        scores = learner.held_out_scores(encoded, self.index, self.folds, fit=fit)
        self._idle.append(encoders)
        return scores

    def compare_losses(self, change: Change) -> LossReduction:
        """Compare two sets by their held-out likelihood."""
        return self._retrainer.compare_losses(change)

    def compare(self, change: Change) -> Outcome:
        """Compare two sets by their held-out likelihood and score, which takes twice as long."""
        return self._retrainer.compare(change)

    def _unsettled(self, current: Templates) -> _Unsettled:
        with self._lock:
            if self._last_unsettled is None or self._last_unsettled.templates != current:
                scores = self._retrainer.baseline(current).scores
                is_ranking = self.setup.learner.ranking
                shares = softmax(self.columns, scores) if is_ranking else sigmoid(scores)
                is_open = (shares > _SETTLED) | self.index.labels
                if self.setup.instances is not None:
                    is_open &= self.setup.instances
                opened = self.columns.only(is_open), self.index.only(is_open), scores[is_open]
                self._last_unsettled = _Unsettled(current, *opened)
            return self._last_unsettled

    def screen(self, task: Change) -> list[float]:
        """For each template, how far its weights alone cut the held-out loss of the current set.

        The fall is measured against a lone bias weight, which any template could imitate.
        """
        from featcoref.classical.learning.adagrad import losses

        unsettled = self._unsettled(task[0])
        index, encode = unsettled.index, _Encoder(unsettled.columns)
        learner = replace(self.setup.learner, bits=_SCREEN_BITS, epochs=1)

        def loss(encoded: Encoded) -> float:
            scores = learner.held_out_scores(encoded, index, self.folds, unsettled.scores)
            each = losses(scores, index.offsets, index.labels, learner.ranking)
            return float(each.sum(dtype=np.float64))

        def narrowed(template: Template) -> Encoded:
            encoded = encode((template,))
            for table, rows in (
                (encoded.pair, encoded.pair_rows),
                (encoded.anaphor, encoded.anaphor_rows),
            ):
                table[rows] &= (1 << _SCREEN_BITS) - 1
            return encoded

        ones = np.ones((1, len(index.offsets) - 1), np.int32)
        bias = loss(replace(encode(()), anaphor=ones, anaphor_rows=np.zeros(1, np.int64)))
        return [bias - loss(narrowed(template)) for template in task[1]]

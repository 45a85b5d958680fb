"""Fitting the ranker, which borrows from a parent and from other schemes as far as that helps."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from featcoref.classical.learning.decoding import softmax
from featcoref.classical.learning.gold import Labelled
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.learning.online import CorpusIndex, Encoded, OnlineLearner
from featcoref.classical.mentions.columns import Bools, Floats, Ints

log = logging.getLogger(__name__)

_SHARES, _PACES = (1.0, 0.75, 0.5, 0.25, 0.0), (1.0, 0.5, 0.25)


@dataclass(frozen=True, slots=True)
class Borrowing:
    """The shares of other weights that training starts from."""

    parent: float = 1.0
    partial: float | None = None  # of those that partial annotation gives; None mixes it in
    pace: float = 1.0  # and the share of the usual learning rate, with which it goes on


class Fitting:
    """A corpus, encoded once, and perhaps the model that training goes on from."""

    def __init__(
        self,
        learner: OnlineLearner,
        corpus: Sequence[Labelled],
        encoded: Encoded,
        folds: Ints,
        parent: LinearModel | None,
    ) -> None:
        self._learner, self._corpus, self._encoded, self._folds = learner, corpus, encoded, folds
        self.index, self._parent = CorpusIndex.of(corpus), parent
        self._is_whole = np.array([document.gold.is_whole for document in corpus])
        self._inherited = np.hstack([parent.score(d.pairs) for d in corpus]) if parent else None
        self._taught: dict[tuple[bytes, float], Floats] = {}

    def _base(self, how: Borrowing) -> Floats | None:
        return None if self._inherited is None else np.float32(how.parent) * self._inherited

    def _state(self, documents: Bools, how: Borrowing) -> Floats:
        data, base = (self._encoded, self.index), self._base(how)
        learner = replace(self._learner, rate=how.pace * self._learner.rate)
        if how.partial is None:
            return learner.fit(*data, documents, base)
        partial = documents & ~self._is_whole
        if (key := (partial.tobytes(), how.parent)) not in self._taught:
            self._taught[key] = self._learner.fit(*data, partial, base)[:, 0].copy()
        start = np.float32(how.partial) * self._taught[key]
        return learner.fit(*data, documents & self._is_whole, base, start)

    def weights(self, how: Borrowing) -> Floats:
        """The weights that all the documents give."""
        own = self._state(np.ones_like(self._is_whole), how)[:, 0]
        return own + np.float32(how.parent) * self._parent.weights if self._parent else own

    def held_out(self, how: Borrowing) -> list[Floats]:
        """Each document's scores, from weights that never saw it."""
        data = self._encoded, self.index, self._folds, self._base(how)
        scores = self._learner.held_out_scores(*data, fit=lambda kept: self._state(kept, how))
        return self.index.split(scores)

    def _loss(self, how: Borrowing) -> float:
        """The ranking loss on the wholly annotated documents, each held out."""
        total = 0.0
        for document, scores in zip(self._corpus, self.held_out(how), strict=True):
            if document.gold.is_whole:
                pairs, shares = document.pairs, softmax(document.pairs, scores)
                parts = shares * document.labels, shares, document.labels
                right, linked, can_link = (np.bincount(pairs.anaphor, part) for part in parts)
                total -= np.log(np.where(can_link, right, 1 - linked).clip(1e-6)).sum()
        return total

    def best(self) -> Borrowing:
        """The shares with the lowest held-out loss."""
        how = Borrowing(partial=None if self._is_whole.all() else 0.0)
        if self._parent:
            how = min((replace(how, parent=share) for share in _SHARES), key=self._loss)
            log.info("On held-out documents, %s of the parent's weights does best", how.parent)
        if not self._is_whole.all():
            how = min((replace(how, partial=share) for share in (None, *_SHARES)), key=self._loss)
            use = (
                "to mix them in" if how.partial is None else f"to start from {how.partial} of that"
            )
            log.info("Other documents teach only links; on held-out ones, it is best %s", use)
        if self._parent or how.partial:
            how = min((replace(how, pace=pace) for pace in _PACES), key=self._loss)
        return how

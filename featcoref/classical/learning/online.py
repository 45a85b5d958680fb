"""A whole corpus as one table of slots, and online learning on any of its documents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from featcoref.classical.learning.gold import Labelled
from featcoref.classical.mentions.columns import Bools, Floats, Ints
from featcoref.classical.templates.hashing import Slots, drop_rare, encode
from featcoref.classical.templates.template import Template
from featcoref.core.folds import cross_fit
from featcoref.core.progress import track


@dataclass(frozen=True, slots=True)
class CorpusIndex:
    """The mentions and pairs of all documents, numbered straight through."""

    offsets: Ints  # each mention's first pair, and then the end
    labels: Bools  # for each pair
    document_starts: Ints  # each document's first mention, and then the end
    weights: Floats  # for each mention: how much it counts, and 0 if it cannot be learnt from

    @classmethod
    def of(cls, corpus: Sequence[Labelled]) -> "CorpusIndex":
        """Join the documents."""
        sizes = np.concatenate([[0], *(np.diff(d.pairs.offsets) for d in corpus)])
        starts = np.cumsum([0, *(len(d.pairs.mentions) for d in corpus)])
        weights = np.concatenate([d.gold.judged * d.weight for d in corpus]).astype(np.float32)
        return cls(np.cumsum(sizes), np.concatenate([d.labels for d in corpus]), starts, weights)

    def only(self, kept: Bools) -> "CorpusIndex":
        """A copy with the same mentions, and only the ``kept`` pairs."""
        before = np.concatenate([[0], np.cumsum(kept)])
        return CorpusIndex(
            before[self.offsets], self.labels[kept], self.document_starts, self.weights
        )

    def mentions_of(self, documents: Bools) -> Ints:
        """The mentions of some documents."""
        return np.flatnonzero(np.repeat(documents, np.diff(self.document_starts)))

    def split(self, scores: Floats) -> list[Floats]:
        """Split all the pairs' scores into each document's."""
        return np.split(scores, self.offsets[self.document_starts[1:-1]])


@dataclass(frozen=True, slots=True)
class Encoded:
    """Slots for the pairs and for the anaphors, and which of their rows (templates) are in use."""

    pair: Slots
    pair_rows: Ints
    anaphor: Slots
    anaphor_rows: Ints

    @classmethod
    def of(cls, templates: Sequence[Template], corpus: Sequence[Labelled], bits: int) -> "Encoded":
        """Encode every pair. A template that sees only the anaphor is stored once for it."""
        of_anaphor = [template for template in templates if template.side == "anaphor"]
        shared = [template for template in templates if template.side != "anaphor"]
        pair = np.empty((len(shared), sum(len(d.pairs) for d in corpus)), np.int32)
        anaphor, done = [], 0
        for document in track(corpus, "Features"):
            pair[:, done : done + len(document.pairs)] = encode(shared, document.pairs, bits)
            anaphor.append(encode(of_anaphor, document.pairs.mentions, bits))
            document.pairs.mentions.cache.clear()
            done += len(document.pairs)
        encoded = cls(pair, np.arange(len(shared)), np.hstack(anaphor), np.arange(len(of_anaphor)))
        drop_rare(shared, encoded.pair)
        drop_rare(of_anaphor, encoded.anaphor)
        return encoded

    def by_template(
        self, templates: Sequence[Template], index: CorpusIndex
    ) -> Iterator[tuple[Template, Slots]]:
        """The templates that were encoded, each with its slot for every pair."""
        pair, anaphor = iter(self.pair), iter(self.anaphor)
        for template in templates:
            if template.side == "anaphor":
                yield template, np.repeat(next(anaphor), np.diff(index.offsets))
            else:
                yield template, next(pair)

    @property
    def arrays(self) -> tuple[Slots, Ints, Slots, Ints]:
        """The fields, as the compiled loops take them."""
        return self.pair, self.pair_rows, self.anaphor, self.anaphor_rows


@dataclass(frozen=True, slots=True)
class OnlineLearner:
    """AdaGrad, on a ranking loss or on a logistic loss for each pair."""

    bits: int
    ranking: bool
    epochs: int
    rate: float
    damping: float
    seed: int

    def fit(
        self,
        encoded: Encoded,
        index: CorpusIndex,
        documents: Bools,
        base: Floats | None = None,
        start: Floats | float = 0.0,
    ) -> Floats:
        """Train on some documents. Column 0 of the result holds the weights."""
        from featcoref.classical.learning import adagrad

        state = np.zeros((1 << self.bits, 2), np.float32)
        state[:, 0], state[:, 1] = start, self.damping
        base = np.zeros(len(index.labels), np.float32) if base is None else base
        random, mentions = np.random.default_rng(self.seed), index.mentions_of(documents)
        mentions = mentions[index.weights[mentions] > 0]
        for _ in range(self.epochs):
            order = _shuffled(mentions, random)
            gold, how = (index.labels, index.weights), (self.ranking, self.rate)
            adagrad.train(state, *encoded.arrays, index.offsets, base, order, *gold, *how)
        return state

    def held_out_scores(
        self,
        encoded: Encoded,
        index: CorpusIndex,
        folds: Ints,
        base: Floats | None = None,
        fit: Callable[[Bools], Floats] | None = None,
    ) -> Floats:
        """Every pair's score, from a model trained without its document's fold.

        Documents never held out keep ``base``. ``fit`` may train on some documents otherwise.
        """
        from featcoref.classical.learning import adagrad

        scores = np.zeros(len(index.labels), np.float32) if base is None else base.copy()

        def add_scores(state: Floats, document: int) -> None:
            first, last = index.document_starts[document : document + 2]
            adagrad.add_scores(state, *encoded.arrays, index.offsets, scores, first, last)

        cross_fit(folds, fit or partial(self.fit, encoded, index, base=base), add_scores)
        return scores


def _shuffled(mentions: Ints, random: np.random.Generator, run: int = 8) -> Ints:
    """Shuffle mentions in short runs, which keeps memory reads nearly sequential."""
    starts = random.permutation(np.arange(0, len(mentions), run))
    places = (starts[:, None] + np.arange(run)).ravel()
    return mentions[places[places < len(mentions)]]

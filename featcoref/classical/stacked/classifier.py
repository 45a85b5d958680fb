"""The pair classifier: L2-regularised logistic regression on the templates' values."""

from collections.abc import Sequence

import numpy as np

from featcoref.classical.learning import inspection
from featcoref.classical.learning.gold import Labelled
from featcoref.classical.learning.inspection import Inspection
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.mentions.columns import Bools, Floats, Ints
from featcoref.classical.mentions.pairs import Pairs
from featcoref.classical.stacked.settings import StackedSettings
from featcoref.classical.templates.hashing import drop_rare, encode
from featcoref.classical.templates.template import Template
from featcoref.core.folds import cross_fit
from featcoref.core.progress import track


class PairClassifier:
    """A corpus's training instances, encoded once, and fitted on any subset of its documents.

    ``pairs`` are the corpus's own, or for the second pass those that see the first one's clusters.
    """

    def __init__(
        self,
        templates: Sequence[Template],
        corpus: Sequence[Labelled],
        pairs: Sequence[Pairs],
        instances: Sequence[Bools],
        settings: StackedSettings,
        seed: int,
        parent: LinearModel | None = None,
    ) -> None:
        from featcoref.classical.learning import dual_descent

        self.templates, self.pairs, self.settings, self.seed = templates, pairs, settings, seed
        self.start = parent.weights if parent else np.zeros(1 << settings.hash_bits, np.float32)
        self.chosen = list(map(np.flatnonzero, instances))
        self.starts = np.cumsum([0, *map(len, self.chosen)])  # of each document's instances
        self.owner = np.repeat(np.arange(len(corpus)), np.diff(self.starts))
        self.weights = np.array([document.weight for document in corpus])[self.owner]
        self.labels = np.concatenate([d.labels[i] for d, i in zip(corpus, instances, strict=True)])
        self.rows = np.empty((len(self.labels), len(templates)), np.int32)
        for index in track(range(len(corpus)), "Features"):
            encoded = encode(templates, self._instances(index), settings.hash_bits)
            self.rows[self.starts[index] : self.starts[index + 1]] = encoded.T
        drop_rare(templates, self.rows.T)
        self.slots = dual_descent.renumber(self.rows)

    def _instances(self, document: int) -> Pairs:
        return self.pairs[document].select(self.chosen[document])

    def fit(self, documents: Bools | None = None) -> LinearModel:
        """Train on some documents, by default all."""
        from featcoref.classical.learning import dual_descent

        s, kept = self.settings, True if documents is None else documents[self.owner]
        costs, weights = s.c * self.weights * kept, self.start.copy()
        weights[self.slots] = dual_descent.fit(
            self.rows, self.labels, costs, weights[self.slots], s.tolerance, self.seed
        )
        return LinearModel(self.templates, weights)

    def held_out_scores(self, folds: Sequence[int] | Ints) -> list[Floats]:
        """Each held-out document's scores, from a model trained without its fold."""
        pairs = self.pairs
        return cross_fit(folds, self.fit, lambda model, i: model.score(pairs[i]), "Second pass")

    def inspect(self, model: LinearModel) -> Inspection:
        """The values of each template that have the largest weights in a model."""
        slots = zip(self.templates, map(self.slots.take, self.rows.T), strict=True)
        kept = self.settings.kept_values, self.settings.keep_names
        return inspection.of_templates(
            model, slots, self.labels, self._instances, self.starts, *kept
        )

"""Growing the two stages of boosted trees on any of a corpus's documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from featcoref.classical.boosted.dense import Named, Vocabulary, joined, rows_of
from featcoref.classical.boosted.stages import Stage, TreeInputs, both_sides, document_slices
from featcoref.classical.boosted.tree_columns import MENTION_SCORE
from featcoref.classical.boosted.trees import grow
from featcoref.classical.learning.gold import Labelled
from featcoref.classical.mentions.columns import Bools, Floats, Ints

_MENTION_ROUNDS = 200


class _Rows:
    """The rows of a whole corpus, for one stage."""

    def __init__(
        self,
        corpus: Sequence[Labelled],
        tables: Sequence[TreeInputs],
        labels: Sequence[Bools],
        known: Sequence[Bools],
    ) -> None:
        self.table = TreeInputs(joined(t.atoms for t in tables), joined(t.evidence for t in tables))
        self.labels, self._known = np.concatenate(labels), np.concatenate(known)
        self._sizes = list(map(len, labels))
        self.slices = document_slices(self._sizes)
        self.weights = np.repeat(np.array([d.weight for d in corpus], np.float32), self._sizes)

    def to_learn(self, documents: Bools) -> Bools:
        """Which rows belong to some documents, and have a known label."""
        return self._known & np.repeat(documents, self._sizes)


class MentionTrees(_Rows):
    """Learns which candidates are mentions."""

    def __init__(self, corpus: Sequence[Labelled], tables: Sequence[TreeInputs], seed: int) -> None:
        known = [np.full(len(d.gold.entity), d.gold.is_whole) for d in corpus]
        super().__init__(corpus, tables, [d.gold.entity >= 0 for d in corpus], known)
        self.options = {"learning_rate": 0.08, "min_data_in_leaf": 50, "seed": seed}

    def vocabulary(self, documents: Bools) -> Vocabulary:
        """The label rates of some documents."""
        rows = self.to_learn(documents)
        return Vocabulary.fit(rows_of(self.table.atoms, rows), self.labels[rows])

    def fit(self, documents: Bools) -> Stage | None:
        """The stage, unless these documents have nothing to teach."""
        rows = self.to_learn(documents)
        labels, weights = self.labels[rows], self.weights[rows]

        def trees(matrix: Floats) -> Any:
            return grow(matrix, labels, _MENTION_ROUNDS, None, weights, **self.options)

        return Stage.fit(self.table.rows(rows), labels, trees) if rows.any() else None

    def predict(self, stage: Stage | None, document: int) -> Floats:
        """The log-odds of one document's candidates."""
        rows = self.slices[document]
        if stage is None:  # a fold of a tiny corpus
            return np.zeros(rows.stop - rows.start, np.float32)
        return stage.predict(self.table.rows(rows).columns(stage.vocabulary))


class PairTrees(_Rows):
    """Learns corrections to the ranker's scores, under its loss."""

    def __init__(
        self,
        corpus: Sequence[Labelled],
        tables: Sequence[TreeInputs],
        ranker_scores: Sequence[Floats],
        mentions: MentionTrees,
        mention_scores: Sequence[Floats],
        rounds: int,
        options: Mapping[str, Any],
    ) -> None:
        known = [d.gold.judged[d.pairs.anaphor] for d in corpus]
        super().__init__(corpus, tables, [d.labels for d in corpus], known)
        self.mentions, self.mention_scores = mentions, np.concatenate(mention_scores)
        placed = [(d.pairs, rows.start) for d, rows in zip(corpus, mentions.slices, strict=True)]
        self.antecedent = np.concatenate([pairs.antecedent + start for pairs, start in placed])
        self.anaphor = np.concatenate([pairs.anaphor + start for pairs, start in placed])
        self.base, self.rounds = np.concatenate(ranker_scores), rounds
        self.options = {"min_data_in_leaf": 200, **options}

    def _table(self, rows: Bools, mentions: Named) -> TreeInputs:
        table = self.table.rows(rows)
        for side in both_sides(mentions, self.antecedent[rows], self.anaphor[rows]):
            table = replace(table, evidence=table.evidence | rows_of(*side))
        return table

    def fit(self, documents: Bools) -> tuple[Stage, Named] | None:
        """The stage, and every mention's columns under the label rates of the same documents."""
        if not (rows := self.to_learn(documents)).any():
            return None
        mentions = self.mentions.table.columns(self.mentions.vocabulary(documents))
        mentions[MENTION_SCORE], labels = self.mention_scores, self.labels[rows]
        loss = _RankingLoss(self.anaphor[rows], labels, self.base[rows])
        weights = self.weights[rows]

        def trees(matrix: Floats) -> Any:
            return grow(matrix, labels, self.rounds, loss, weights, **self.options)

        return Stage.fit(self._table(rows, mentions), labels, trees), mentions

    def predict(self, fitted: tuple[Stage, Named] | None, document: int) -> Floats:
        """The corrected scores of one document's pairs."""
        rows = self.slices[document]
        if fitted is None:
            return self.base[rows]
        stage, mentions = fitted
        columns = self.table.rows(rows).columns(stage.vocabulary)
        first, last = self.mentions.slices[document].start, self.mentions.slices[document].stop
        ends = self.antecedent[rows] - first, self.anaphor[rows] - first
        sides = both_sides(rows_of(mentions, slice(first, last)), *ends)
        return self.base[rows] + stage.predict(columns, *sides)


@dataclass(frozen=True, slots=True)
class _RankingLoss:
    """The ranker's softmax with a null antecedent, for scores added to ``base``."""

    anaphors: Ints
    labels: Bools
    base: Floats

    def __call__(self, scores: Floats) -> tuple[Floats, Floats]:
        odds = np.exp(np.minimum(scores + self.base, 60))
        right = odds * self.labels
        shares = odds / (np.bincount(self.anaphors, odds) + 1)[self.anaphors]
        wanted = right / (np.bincount(self.anaphors, right) + 1e-30)[self.anaphors]
        return shares - wanted, np.maximum(shares * (1 - shares), 1e-4)

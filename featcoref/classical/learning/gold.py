"""Gold clusters over a document's candidates: the labels to learn from, and a quick score."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from featcoref.classical.mentions.candidates import Mentions, covering_node
from featcoref.classical.mentions.columns import Bools, Ints
from featcoref.classical.mentions.pairs import Pairs
from featcoref.core.coreference import Clustering, Mention, text_order
from featcoref.evaluation import metrics


@dataclass(frozen=True, slots=True)
class Gold:
    """The candidates' gold labels, kept apart from ``Mentions`` so that no feature reads them."""

    entity: Ints  # each candidate's gold cluster, or -1
    anaphoric: Bools  # whether that cluster has an earlier nominal mention, extracted or not
    sizes: tuple[int, ...]  # of the gold clusters, in full
    pronouns: Ints  # shaped (2, judged pronouns): the candidate or -1, and the gold cluster or -1
    judged: Bools  # the candidates whose antecedents are known: all, unless annotation is partial
    is_whole: bool

    @classmethod
    def of(
        cls, mentions: Mentions, clusters: Clustering, judged: Collection[Mention] | None = None
    ) -> "Gold":
        """Label the candidates."""
        placed = mentions.placed([*(m for cluster in clusters for m in cluster), *(judged or ())])
        clusters = tuple(tuple(placed[mention] for mention in cluster) for cluster in clusters)
        judged = judged and {placed[mention] for mention in judged}
        index_of = {span: index for index, span in enumerate(mentions.spans)}
        entity, anaphoric = np.full(len(mentions), -1), np.zeros(len(mentions), np.bool_)
        for number, cluster in enumerate(clusters):
            has_antecedent = False
            for mention in sorted(cluster, key=text_order):
                index = None if mention.gaps else index_of.get((mention.start, mention.end))
                if index is not None:
                    entity[index], anaphoric[index] = number, has_antecedent
                has_antecedent = has_antecedent or not _is_verbal(mention, mentions)
        known = [judged is None or Mention(*span) in judged for span in mentions.spans]
        pronouns = _pronouns(mentions, clusters)
        sizes, is_whole = tuple(map(len, clusters)), judged is None
        return cls(entity, anaphoric, sizes, pronouns, np.array(known, np.bool_), is_whole)

    def corefer(self, antecedent: Ints, anaphor: Ints) -> Bools:
        """Which pairs share a gold cluster."""
        entity = self.entity[anaphor]
        return np.asarray((entity >= 0) & (entity == self.entity[antecedent]))

    def counts(self, clusters: Ints, names: tuple[str, ...] = metrics.CONLL) -> NDArray[np.float64]:
        """The scorer's counts for each candidate's predicted cluster (-1 for none)."""
        linked = clusters >= 0
        _, labels, sizes = np.unique(clusters[linked], return_inverse=True, return_counts=True)
        entity = self.entity[linked]
        shared = Counter(
            zip(entity[entity >= 0].tolist(), labels[entity >= 0].tolist(), strict=True)
        )
        return metrics.count(metrics.Overlap(self.sizes, sizes.tolist(), shared), names)

    def pronoun_counts(self, clusters: Ints) -> tuple[int, int]:
        """Pronouns resolved rightly, and pronouns judged (Björkelund and Kuhn 2012).

        One with a gold antecedent is right if the nearest earlier mention of its predicted cluster
        is in its gold cluster. One that is no gold mention is right if it is in no cluster.
        """
        order = np.argsort(clusters, kind="stable")
        follows = (clusters[order[1:]] == clusters[order[:-1]]) & (clusters[order[1:]] >= 0)
        found = np.full(len(clusters) + 1, -1)  # the last entry serves pronouns that were filtered
        found[order[1:][follows]] = self.entity[order[:-1][follows]]
        index, entity = self.pronouns
        right = np.where(entity >= 0, found[index] == entity, np.append(clusters, -1)[index] < 0)
        return int(right.sum()), len(right)


@dataclass(frozen=True, slots=True)
class Labelled:
    """A training document: its candidate pairs, and their gold labels."""

    pairs: Pairs
    gold: Gold
    weight: float = 1.0

    @property
    def labels(self) -> Bools:
        """Which of the pairs corefer."""
        return self.gold.corefer(self.pairs.antecedent, self.pairs.anaphor)


def _pronouns(mentions: Mentions, clusters: Clustering) -> Ints:
    """Every pronoun but those that begin a gold cluster."""
    index_of = {span: index for index, span in enumerate(mentions.spans)}
    entity_of = {(m.start, m.end): number for number, c in enumerate(clusters) for m in c}
    first = {(m.start, m.end) for m in (min(cluster, key=text_order) for cluster in clusters)}
    tokens = np.flatnonzero(mentions.tokens.tagged(mentions.language.tags.pronoun)).tolist()
    spans = [(token, token + 1) for token in tokens if (token, token + 1) not in first]
    return np.array(
        [[table.get(s, -1) for s in spans] for table in (index_of, entity_of)], np.int64
    )


def _is_verbal(mention: Mention, mentions: Mentions) -> bool:
    if mentions.language.is_universal:
        return mentions.text.tags[mention.head or mention.start] in mentions.language.tags.verb
    if mention.start == mention.end:
        return True
    node = covering_node(mentions.tokens, (mention.start, mention.end))
    trees = mentions.tokens.trees
    exact = (trees.starts[node], trees.ends[node]) == (mention.start, mention.end)
    head = mentions.node_heads[node] if exact else mention.end - 1
    return mentions.text.tags[head] in mentions.language.tags.verb

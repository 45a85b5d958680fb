"""The paper's decoders: average-max-probability for the first pass, best-first for the second."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from featcoref.classical.learning import constraints
from featcoref.classical.learning.constraints import Constraints
from featcoref.classical.learning.decoding import Decodable, Decode, Decoded, sigmoid
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Floats, Ints
from featcoref.classical.mentions.pairs import Pairs
from featcoref.languages.language import Kind

Strategy = Literal["best-first", "closest-first", "pronouns-closest-first"]
Order = Literal["by-kind", "names-first", "text"]
# The kinds of anaphor that take their closest antecedent. The others take their best.
_CLOSEST_FIRST = {
    "best-first": [],
    "closest-first": [*Kind],
    "pronouns-closest-first": [Kind.PRONOUN],
}


def link_by_clusters(pairs: Decodable, scores: Floats, lone: float, larger: float) -> Decoded:
    """Average-max-probability (AMP): join the cluster whose pairs have the best geometric mean.

    One improbable pair vetoes a cluster. ``lone`` and ``larger`` are the thresholds for joining a
    single mention and a cluster. Where pairs are pruned, the mean is over those that are left.
    """
    logs = -np.logaddexp(0, -scores)
    limits = -np.logaddexp(0, -np.array([lone, larger], np.float32))
    cluster_of, sizes = np.arange(len(pairs.kind)), np.ones(len(pairs.kind), np.int64)
    starts = np.flatnonzero(np.diff(pairs.anaphor, prepend=-1))
    hopeful = np.maximum.reduceat(logs, starts) >= limits.min()
    ends, chosen = np.append(starts[1:], len(scores))[: len(starts)], []
    for start, end in zip(starts[hopeful].tolist(), ends[hopeful].tolist(), strict=True):
        clusters, row_logs = cluster_of[pairs.antecedent[start:end]], logs[start:end]
        best, best_mean = -1, -np.inf
        for cluster in dict.fromkeys(clusters[row_logs >= limits.min()].tolist()):
            members = row_logs[clusters == cluster]
            mean = members.sum() / len(members)
            if mean > best_mean and mean >= limits[int(sizes[cluster] > 1)]:
                best, best_mean = cluster, mean
        if best >= 0:
            cluster_of[pairs.anaphor[start]] = best
            sizes[best] += 1
            chosen.append(start + int(np.where(clusters == best, row_logs, -np.inf).argmax()))
    return Decoded.of(chosen, sigmoid(scores[chosen]).tolist(), cluster_of)


def reordered(pairs: Pairs, order: Order) -> Pairs:
    """The pairs as AMP meets them: the mention processed earlier plays the antecedent."""
    if order == "text":
        return pairs
    turn = _turns(pairs.mentions, order)
    swap = turn[pairs.antecedent] > turn[pairs.anaphor]
    antecedent = np.where(swap, pairs.anaphor, pairs.antecedent)
    anaphor = np.where(swap, pairs.antecedent, pairs.anaphor)
    rows = np.lexsort((-turn[antecedent], turn[anaphor]))
    return Pairs(pairs.mentions, antecedent[rows], anaphor[rows])


def _turns(mentions: Mentions, order: Order) -> Ints:
    """When each mention is processed: names, then (by kind) nominals, then pronouns."""
    group = np.array([0, 1, 2 if order == "by-kind" else 1, 1])[mentions.kind]
    return np.asarray(group * len(mentions) + np.arange(len(mentions)))


@dataclass(frozen=True, slots=True)
class PairDecoder:
    """The second pass's ``Decoder``: each anaphor links to one antecedent, judged by itself."""

    strategy: Strategy
    nesting: bool

    def constraints(self, mentions: Mentions) -> Constraints:
        """Only the pronouns that the corpus never joins. The 2012 system has no constraints."""
        return Constraints(constraints.clashes(mentions), np.zeros(len(mentions), np.bool_))

    def bind(self, pairs: Decodable, scores: Floats, constraints: Constraints) -> Decode:
        """The function from thresholds to these pairs' links."""
        options = self.strategy, self.nesting, constraints.marks
        return lambda thresholds: link_by_pairs(pairs, scores, thresholds, *options)


def link_by_pairs(
    pairs: Decodable,
    scores: Floats,
    thresholds: Sequence[float],
    strategy: Strategy,
    nesting: bool,
    marks: Ints | None = None,
) -> Decoded:
    """Link each anaphor to its best or its closest antecedent above the threshold for its kind.

    With ``nesting``, a mention cannot join the cluster of one that contains it by way of some
    earlier member: *his* in *[his sister] ... [[his] sister]*. No cluster gets two values of one
    of the ``marks``, which are shaped (attributes, mentions).
    """
    kind = pairs.kind[pairs.anaphor]
    closest = np.isin(kind, _CLOSEST_FIRST[strategy])
    margin = scores - np.asarray(thresholds, np.float32)[kind]
    rows = np.flatnonzero(np.where(closest, margin > 0, margin >= 0))
    # The sort is stable, so the nearest of equally good antecedents comes first.
    rows = rows[np.lexsort((np.where(closest, 0, -scores)[rows], pairs.anaphor[rows]))]
    cluster_of = list(range(len(pairs.kind)))
    container = pairs.container.tolist() if nesting else [-1] * len(cluster_of)
    chosen, linked, attributes = [], -1, [] if marks is None else marks.tolist()
    ends = pairs.antecedent[rows].tolist(), pairs.anaphor[rows].tolist()
    for row, antecedent, anaphor in zip(rows.tolist(), *ends, strict=True):
        if anaphor == linked or _nests(antecedent, anaphor, container, cluster_of):
            continue
        cluster = cluster_of[antecedent]
        if all(not mark[anaphor] or mark[cluster] in (0, mark[anaphor]) for mark in attributes):
            cluster_of[anaphor], linked = cluster, anaphor
            chosen.append(row)
            for mark in attributes:  # a cluster's marks are kept at its first mention
                mark[cluster] = mark[cluster] or mark[anaphor]
    return Decoded.of(chosen, sigmoid(scores[chosen]).tolist(), cluster_of)


def _nests(antecedent: int, anaphor: int, container: list[int], cluster_of: list[int]) -> bool:
    """Whether the scan passed a container of the anaphor that is in the antecedent's cluster."""
    outer, passed = container[anaphor], False
    while outer > antecedent:
        passed = passed or cluster_of[outer] == cluster_of[antecedent]
        outer = container[outer]
    return passed and outer != antecedent

"""What a ranker's first pass says about mentions, pairs and entities, as dense numbers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from featcoref.classical.boosted.dense import Named
from featcoref.classical.features import agreement, strings
from featcoref.classical.learning.decoding import softmax
from featcoref.classical.mentions.columns import Floats, Ints, occurrences
from featcoref.classical.mentions.pairs import Pairs
from featcoref.classical.mentions.ranges import sums_before
from featcoref.classical.ranker.decoder import FIRST_THRESHOLDS, link_by_mass
from featcoref.languages.language import Animacy, Gender, Kind, Number


@dataclass(frozen=True, slots=True)
class FirstPass:
    """A ranker's best candidates, with its scores and clusters."""

    pairs: Pairs
    scores: Floats
    shares: Floats
    ranks: Ints  # of each pair among its anaphor's, from 0
    entity: Ints  # each mention's cluster, named by its first member; a lone mention is its own

    @classmethod
    def of(cls, pairs: Pairs, scores: Floats, most: int, least_share: float) -> "FirstPass":
        """Keep each anaphor's ``most`` likeliest antecedents, of those with ``least_share``."""
        shares = softmax(pairs, scores)
        clusters = link_by_mass(pairs, shares, FIRST_THRESHOLDS).clusters
        rows = np.flatnonzero(shares >= least_share)
        order, ranks = np.lexsort((-shares[rows], pairs.anaphor[rows])), np.empty_like(rows)
        ranks[order] = occurrences(pairs.anaphor[rows][order])[0]
        rows, ranks = rows[ranks < most], ranks[ranks < most]
        entity = np.where(clusters >= 0, clusters, np.arange(len(clusters)))
        return cls(pairs.select(rows).after(clusters), scores[rows], shares[rows], ranks, entity)

    def total(self, groups: Ints, values: Floats) -> Floats:
        """Sums by mention or entity."""
        return np.asarray(np.bincount(groups, values, len(self.entity)), np.float32)

    def greatest(self, groups: Ints, values: NDArray[np.generic]) -> Floats:
        """Maxima by group, or 0."""
        result = np.zeros(max(len(self.entity), len(groups)), np.float32)
        np.maximum.at(result, groups, values.astype(np.float32))
        return result


def mention_evidence(first: FirstPass) -> Named:
    """How strongly each mention, its like and its rivals are linked, backwards and forwards."""
    pairs, m, size = first.pairs, first.pairs.mentions, len(first.entity)
    backward = first.total(pairs.anaphor, first.shares)
    forward = first.total(pairs.antecedent, first.shares)
    linked = np.maximum(backward, np.minimum(forward, 1))
    before, after = occurrences(first.entity)
    stems = np.unique(strings.head_codes(m), return_inverse=True)[1]
    heads = np.unique(m.head, return_inverse=True)[1]
    earlier, later = strings.head_occurrences(m)
    pronominal = m.kind[pairs.anaphor] >= Kind.PRONOUN
    return {
        "anaphoricity": backward,
        "best share": first.greatest(pairs.anaphor, first.shares)[:size],
        "share as antecedent": forward,
        "best share as antecedent": first.greatest(pairs.antecedent, first.shares)[:size],
        "share from pronouns": first.total(pairs.antecedent, first.shares * pronominal),
        "earlier in entity": before,
        "later in entity": after,
        "head's linking rate": (first.total(stems, linked)[stems] - linked + 0.1)
        / (earlier + later + 0.5),
        "rival spans' linking": first.total(heads, linked)[heads] - linked,
        "container's linking": np.where(m.container >= 0, linked[m.container], -1),
        "earlier heads": earlier,
        "later heads": later,
        "tokens": m.end - m.start,
        "tokens after head": m.end - m.head - 1,
        "place in document": np.minimum(m.start - np.take(m.tokens.document_bounds, m.owner), 1000),
    }


def pair_evidence(first: FirstPass) -> Named:
    """How the anaphor relates to the antecedent's whole entity, as the first pass built it."""
    pairs, m, entity = first.pairs, first.pairs.mentions, first.entity
    a, anaphor = pairs.antecedent, pairs.anaphor
    option = np.unique(anaphor * len(m) + entity[a], return_inverse=True)[1]
    mass = np.bincount(option, first.shares)[option]
    # The entity's members before the anaphor, which is the state in which the anaphor meets it.
    members = np.sort(entity * len(m) + np.arange(len(m)))
    start, end = (np.searchsorted(members, entity[a] * len(m) + edge) for edge in (0, anaphor))
    members %= len(m)
    latest = members[end - 1]

    def share_of_entity(values: NDArray[np.bool_]) -> Floats:
        running = sums_before(values[members])
        return (running[end] - running[start]) / (end - start)

    def clash(values: Ints, choices: int) -> Floats:
        """The share of the entity whose value is known and not the anaphor's."""
        shares = np.stack([share_of_entity(values == value) for value in range(1, choices)])
        agreeing = shares[values[anaphor] - 1, np.arange(len(anaphor))]
        return np.where(values[anaphor] > 0, shares.sum(axis=0) - agreeing, -1)

    stems, genders = agreement.stem(m).values, agreement.gender(m).values
    return {
        "ranker score": first.scores,
        "ranker share": first.shares,
        "ranker rank": first.ranks,
        "share of entity": mass,
        "lead of entity": mass - first.greatest(anaphor, mass)[anaphor],
        "entity size": end - start,
        "mentions since entity": anaphor - latest,
        "sentences since entity": m.sentence[anaphor] - m.sentence[latest],
        "is entity's latest": a == latest,
        "entity's names": share_of_entity(m.kind == Kind.NAME),
        "entity's pronouns": share_of_entity(m.kind == Kind.PRONOUN),
        "entity's first kind": m.kind[entity[a]],
        "entity's first head matches": stems[entity[a]] == stems[anaphor],
        "entity's best match": first.greatest(option, strings.match(pairs).values)[option],
        "entity's gender clash": clash(genders, len(Gender)),
        "entity's number clash": clash(agreement.number(m).values, len(Number)),
        "entity's animacy clash": clash(agreement.animacy(m).values, len(Animacy)),
        "entity's person clash": clash(agreement.person(m).values, 4),
        "entity holds container": (m.container[anaphor] >= 0)
        & (entity[m.container[anaphor]] == entity[a]),
        "mentions apart": anaphor - a,
        "tokens apart": m.start[anaphor] - m.end[a],
        "sentences apart": m.sentence[anaphor] - m.sentence[a],
    }

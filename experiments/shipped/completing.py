"""Completing a partly annotated text with a model's chains, held to the links that are known."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from data import ENGLISH, is_third_person, pronoun_of, tokens_in

from featcoref import Document, Example, Mention
from featcoref.core.coreference import Clustering, in_text_order
from featcoref.core.linking import join_by_mass
from neuralcoref_gat.decoding import SpanScores

THRESHOLD, OF_KNOWN = 0.3, 0.5  # a wrong link from a known mention would spoil a known chain
_LEAST_ADVICE = 0.001


@dataclass(frozen=True)
class Known:
    """A mention whose entity is known. A scheme may draw its edges otherwise, around ``heads``."""

    mention: Mention
    heads: range
    entity: int  # from 1


def head_of(document: Document, mention: Mention) -> int:
    governors = document.dependencies.governors
    return next(t for t in mention.tokens if not mention.start <= governors[t] < mention.end)


def _has(document: Document, head: int, relation: str, among: range) -> bool:
    arcs = document.dependencies
    return any(arcs.governors[t] == head and arcs.relations[t] == relation for t in among)


def known_in_gap(record: dict, document: Document) -> Iterator[Known]:
    """The pronoun, and the two names."""
    spans = [record["pronoun"], *record["names"]]
    for number, span in enumerate(spans, 1):
        first, last = (tokens_in(document, span)[edge] for edge in (0, -1))
        is_possessive = number > 1 and document.tags[last + 1 : last + 2] == ("POS",)
        mention = Mention(first, last + 1 + is_possessive)
        yield Known(mention, range(first, last + 1), 1 if span.get("corefers") else number)


def known_in_litbank(example: Example) -> Iterator[Known]:
    """Its mentions, less the predicates and later indefinites that OntoGUM does not link."""
    document = example.document
    for entity, chain in enumerate(example.clusters, 1):
        for mention in chain:
            head = head_of(document, mention)
            before = range(max(mention.start - 4, 0), head)
            is_indefinite = document.words[mention.start].lower() in ("a", "an")
            if not pronoun_of(document, mention) and (
                _has(document, head, "cop", before) or (is_indefinite and mention != chain[0])
            ):
                continue
            yield Known(mention, range(head, head + 1), entity)


def _redrawn(known: Known, document: Document, scores: SpanScores) -> Mention:
    """The likeliest kept span with the same head, which coordinates as the known one does."""

    def coordinates(mention: Mention) -> bool:
        inside = range(mention.start, mention.end)
        return _has(document, head_of(document, mention), "conj", inside)

    if pronoun_of(document, known.mention):
        return known.mention
    around = (scores.first_word < known.heads.stop) & (scores.last_word >= known.heads.start)
    options = [
        (scores.of_mentions[row], mention)
        for row in np.flatnonzero(around)
        if head_of(document, mention := scores.mentions[row]) in known.heads
        and coordinates(mention) == coordinates(known.mention)
    ]
    return max(options)[1] if options else known.mention


def _advised(document: Document, scores: SpanScores, advice: SpanScores) -> np.ndarray:
    """Each span's shares of its antecedents. For a pronoun, ``advice`` has half the say in which.

    It comes from a model that also learnt from partial annotation, which shows only pronouns that
    have an antecedent. So that model is the better at choosing one, and the worse at all else.
    """
    shares, row_of = scores.shares[:, 1:].copy(), {m: i for i, m in enumerate(advice.mentions)}
    advised = np.array([row_of.get(mention, -1) for mention in scores.mentions])
    for row, (mention, at) in enumerate(zip(scores.mentions, advised, strict=True)):
        if at >= 0 and is_third_person(document, mention):
            of_span = np.bincount(
                advice.antecedents[at], advice.shares[at, 1:], len(advice.mentions) + 1
            )
            theirs = of_span[advised[scores.antecedents[row]]] * (shares[row] > 0)
            if theirs.sum() > _LEAST_ADVICE:
                shares[row] = (shares[row] + theirs * shares[row].sum() / theirs.sum()) / 2
    return shares


def completed(
    document: Document, scores: SpanScores, advice: SpanScores, known: list[Known]
) -> Clustering:
    """Known mentions join their own entity, and no chain holds two. The models link the rest."""
    entity_of = {_redrawn(one, document, scores): one.entity for one in known}
    first_of = {entity: m for m, entity in sorted(entity_of.items(), reverse=True)}
    mentions, shares = scores.mentions, _advised(document, scores, advice)
    guards = ENGLISH.guards(ENGLISH.text_of(document), [(m.start, m.end) for m in mentions])
    is_allowed, entities = ~np.array(guards.barred), [entity_of.get(m, 0) for m in mentions]
    is_free = np.array([first_of.get(entity_of.get(m), m) == m for m in mentions])
    shares *= (is_free & is_allowed)[:, None] * is_allowed[scores.antecedents]
    anaphors = np.repeat(np.arange(len(mentions)), shares.shape[1])
    limits, marks = np.where(entities, OF_KNOWN, THRESHOLD), np.array([entities, *guards.marks])
    *_, cluster_of = join_by_mass(
        scores.antecedents.ravel(), anaphors, shares.ravel(), limits, marks
    )
    placed = list(zip(mentions, cluster_of, strict=True))
    entity_in = {cluster: entity_of[m] for m, cluster in placed if m in entity_of}
    chains = defaultdict(set)
    for mention, cluster in placed:
        chains[entity_in.get(cluster, -cluster)].add(mention)
    for mention, entity in entity_of.items():
        chains[entity].add(mention)
    return in_text_order(chain for chain in chains.values() if len(chain) > 1)

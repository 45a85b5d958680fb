"""A teacher's chains and types for texts, held to the links that are known. All model-labelled."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from data import ENGLISH, WORK, head_of, pronoun_of
from known_links import Known, Partial, has_dependent

import featcoref
from featcoref import Document, Example, Mention, storage
from featcoref.core.coreference import Clustering, in_text_order
from featcoref.core.digests import digest
from featcoref.core.linking import join_by_mass
from featcoref.core.progress import track
from featcoref.pipeline.folder import read_manifest
from neuralcoref_gat.decoding import SpanScores
from neuralcoref_gat.devices import keeps_to_cpu

THRESHOLD, OF_KNOWN = 0.3, 0.5  # a wrong link from a known mention would spoil a known chain


def _redrawn(known: Known, document: Document, scores: SpanScores) -> Mention:
    """The likeliest kept span with the same head, which coordinates as the known one does."""

    def coordinates(mention: Mention) -> bool:
        inside = range(mention.start, mention.end)
        return has_dependent(document, head_of(document, mention), "conj", inside)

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


def _shared(sexes: Sequence[int], entities: Sequence[int]) -> list[int]:
    """Give all the mentions of a known entity its sex, since they are joined only at the end."""
    of_entity = {e: sex for e, sex in zip(entities, sexes, strict=True) if e and sex}
    return [of_entity.get(e, sex) for e, sex in zip(entities, sexes, strict=True)]


def _chains(text: Partial, scores: SpanScores) -> Clustering:
    """Known mentions join their own entity, and no chain holds two. The model links the rest."""
    document, known, breaks = text
    entity_of = {_redrawn(one, document, scores): one.entity for one in known}
    first_of = {entity: m for m, entity in sorted(entity_of.items(), reverse=True)}
    mentions, shares = scores.mentions, scores.shares[:, 1:].copy()
    guards = ENGLISH.guards(ENGLISH.text_of(document), [(m.start, m.end) for m in mentions])
    given_names, _, sexes = guards.marks  # numbers are left open, for singular they
    is_allowed, entities = ~np.array(guards.barred), [entity_of.get(m, 0) for m in mentions]
    is_free = np.array([first_of.get(entity_of.get(m), m) == m for m in mentions])
    shares *= (is_free & is_allowed)[:, None] * is_allowed[scores.antecedents]
    part = np.searchsorted(breaks, scores.first_word, "right")
    shares *= part[:, None] == part[scores.antecedents]
    anaphors = np.repeat(np.arange(len(mentions)), shares.shape[1])
    limits = np.where(entities, OF_KNOWN, THRESHOLD)
    marks = np.array([entities, given_names, _shared(sexes, entities)])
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


def _labels(teacher: featcoref.Model, text: Partial) -> dict:
    scores = teacher._resolver.scores(text.document)
    chains, kept = _chains(text, scores), set(scores.mentions)
    types = scores.types(in_text_order(kept.intersection(chain) for chain in chains))
    return {
        "chains": [[(m.start, m.end) for m in chain] for chain in chains],
        "types": [(m.start, m.end, kind) for m, kind in types.items()],
    }


@cache
def _fastest(teacher: Path, folder: Path) -> featcoref.Model:
    """The teacher; or without a GPU its export, which labels about twice as fast."""
    if not keeps_to_cpu():
        return featcoref.load(teacher)
    if not (exported := folder.with_suffix(".exported")).exists():
        featcoref.load(teacher).export(exported)
    return featcoref.load(exported)


def labelled(teacher: Path, texts: Sequence[Partial]) -> list[Example]:
    """Each text's labels are kept on disk, so that a stopped run goes on."""
    folder, examples = WORK / "labels" / digest(files=read_manifest(teacher)["files"]), []
    for text in track(texts, "Labelling"):
        path = folder / f"{digest(words=text.document.words, known=text.known)}.json"
        if not path.exists():
            storage.write_json(path, _labels(_fastest(teacher, folder), text), indent=None)
        found = storage.read_json(path, dict[str, list])
        chains = in_text_order([Mention(*span) for span in chain] for chain in found["chains"])
        types = {Mention(start, end): kind for start, end, kind in found["types"]}
        examples.append(Example(text.document, chains, types=types))
    return examples

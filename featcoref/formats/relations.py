"""Chains from the labelled links of annotation tools. Only some labels mean identity."""

import logging
import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from featcoref.core.coreference import Clustering, Mention
from featcoref.core.errors import InputError, short_list
from featcoref.formats.chains import Bracket, ChainReader
from featcoref.formats.layers import Chunk

log = logging.getLogger(__name__)

UNLABELLED = "*"
_BETWEEN_WORDS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_NOT_IDENTITY = re.compile(
    r"\b(bridg|split|meronym|element|aggr|associ|quasi|non(?!e\b))"
    r"|\b(part(s|ial|of|whole)?|member(s|ship|of)?|(sub|super)?set|near|not?)\b"
)
# GUM's chains also hold its predications (pred) and its discourse deixis (disc).
_IDENTITY = re.compile(
    r"[ck]o ?r[eé]f|^ident|anaph|cataph|anteced|^appos|^equiv|^alias"
    r"|^same ?(as|entity|referent|event|person)?$|^(ana|cata|pred|disc)$"
)


def _words(label: str) -> str:
    return _BETWEEN_WORDS.sub(" ", label).strip().lower()


def denies_identity(label: str) -> bool:
    """Whether a label, or a layer's name, is like *bridging*, *part-of* or *NotCoref*."""
    return bool(_NOT_IDENTITY.search(_words(label)))


def means_identity(label: str) -> bool:
    """Whether a label is like *coref*, or absent. See also ``denies_identity``."""
    return label == UNLABELLED or bool(_IDENTITY.search(_words(label)))


class Marked(NamedTuple):
    """A mention, and the line that marks it."""

    mention: Mention
    line: int


class Relation(NamedTuple):
    """A link between two marked spans, by the file's names for them."""

    first: Hashable
    second: Hashable
    label: str
    line: int


def _chosen(labels: Collection[str], chunk: Chunk) -> set[str]:
    """The labels that the user named. A file may lack one, so a typo shows only as a near miss."""
    named = {name.strip().lower() for name in re.split("[+,]", chunk.reading.relations)}
    kept = {label for label in labels if label.lower() in named}
    if labels and not kept:
        log.warning(
            "%s: none of its relations is chosen; it has %s", chunk.path, short_list(labels, 20)
        )
        return kept
    absent = sorted(named - {label.lower() for label in kept})
    for label in labels:
        if label not in kept and (near := get_close_matches(label.lower(), absent, 1, 0.8)):
            log.warning("%s: it has no relation %s; did you mean %s?", chunk.path, near[0], label)
    return kept


def identities(relations: Sequence[Relation], chunk: Chunk) -> list[Relation]:
    """The links that join one entity. A label that we don't know is for the user to judge."""
    labels = dict.fromkeys(relation.label for relation in relations)
    if chunk.reading.relations:
        kept = _chosen(labels, chunk)
    else:
        kept = {label for label in labels if not denies_identity(label)}
        unclear = {label for label in kept if not means_identity(label)}
        if first := next((one for one in relations if one.label in unclear), None):
            problem = f"whether {first.label} means coreference is unclear"
            example = "+".join(label for label in labels if label in kept - unclear) or first.label
            fix = f"choose from {short_list(labels, 20)}, as in PATH,relations={example}"
            raise InputError(chunk.path, first.line, f"{problem}; {fix}")
    return [relation for relation in relations if relation.label in kept]


def clusters(
    marked: Mapping[Hashable, Marked], links: Sequence[Relation], words: Sequence[str], chunk: Chunk
) -> Clustering:
    """Close the links transitively. A span that none touches is a singleton."""
    from scipy.cluster.hierarchy import DisjointSet

    entities = DisjointSet(marked)
    for link in links:
        for name in (link.first, link.second):
            if name not in entities:
                problem = f"a relation leads to {name}, which is no marked span"
                chunk.reading.fault(chunk.path, link.line, problem, "restore the span")
                entities.add(name)  # its neighbours are still one entity
        entities.merge(link.first, link.second)
    chains = ChainReader(chunk.path, chunk.reading)
    # Of a span with two annotations, the one in a chain comes first, and so is kept.
    for name, (mention, line) in sorted(
        marked.items(), key=lambda item: entities.subset_size(item[0]) == 1
    ):
        chains.add(str(entities[name]), mention, [Bracket(line, "")])
    return chains.finish(words)

"""Matching zero mentions by their dependencies, as the CRAC shared tasks do since 2024.

A system that restores dropped words cannot know where among its neighbours the key puts each.
"""

from bisect import bisect
from collections.abc import Iterable, Set
from typing import Literal

from featcoref.core.coreference import Mention
from featcoref.core.document import Document
from featcoref.evaluation.assignment import best_assignment

Zeros = Literal["position", "dependency"]
Arcs = frozenset[tuple[float, str]]

_LABELLED_WEIGHT = 10  # of an arc with its relation, against its governor alone


def _arcs(mentions: Iterable[Mention], document: Document) -> list[tuple[Mention, Arcs]]:
    """The mentions that an empty node heads, each with that node's arcs."""
    arcs_at = {node.position: frozenset(node.arcs) for node in document.empty_nodes}
    for node in (node for node in document.empty_nodes if node.root_relation):
        root = -bisect(document.sentence_starts, node.neighbour)  # each sentence has its own
        arcs_at[node.position] |= {(root, node.root_relation)}
    found = []
    for mention in mentions:
        is_bare = mention.start == mention.end and mention.empty_nodes
        head = mention.empty_head or (mention.empty_nodes[0] if is_bare else None)
        if head in arcs_at:
            found.append((mention, arcs_at[head]))
    return sorted(found, key=lambda pair: _edges(pair[0]))  # which decides between equals


def _edges(mention: Mention) -> tuple[float, float]:
    nodes = [*mention.tokens, *mention.empty_nodes]
    return min(nodes), max(nodes)


def _f1(key: Set[object], response: Set[object]) -> float:
    return 2 * len(key & response) / (len(key) + len(response))


def align_zeros(
    key: Iterable[Mention], gold: Document, response: Iterable[Mention], predicted: Document
) -> dict[Mention, Mention]:
    """For each zero of the response that shares a governor with one of the key, the best such."""
    keys, responses = _arcs(key, gold), _arcs(response, predicted)
    governed: dict[float, list[int]] = {}
    for k, (_, arcs) in enumerate(keys):
        for governor, _ in arcs:
            governed.setdefault(governor, []).append(k)
    weights = {}
    for r, (_, arcs) in enumerate(responses):
        governors = {governor for governor, _ in arcs}
        for k in (k for governor in governors for k in governed.get(governor, ())):
            unlabelled = _f1({governor for governor, _ in keys[k][1]}, governors)
            weights[k, r] = _LABELLED_WEIGHT * _f1(keys[k][1], arcs) + unlabelled
    return {responses[r][0]: keys[k][0] for k, r in best_assignment(weights)}

"""Trees as graphs: the nodes, and the edge sets that attention runs over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from featcoref.core.document import Document
from neuralcoref_gat.inputs.windows import Ints
from neuralcoref_gat.settings import Settings


@dataclass(frozen=True, slots=True)
class Nodes:
    """A document's trees of either kind. Node ``i`` covers the words ``starts[i]:ends[i]``."""

    labels: Ints
    parents: Ints
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, document: Document, kind: str, vocabulary: Mapping[str, int]) -> "Nodes":
        """Every phrase and tag; or for dependencies every word, labelled with its relation."""
        labels = np.array([vocabulary.get(label, 0) for label in labels_of(document, kind)])
        if kind == "constituents":
            trees = document.trees
            assert trees
            return cls(labels, *map(np.array, (trees.parents, trees.starts, trees.ends)))
        assert document.dependencies
        words = np.arange(len(document.words))
        return cls(labels, np.array(document.dependencies.governors), words, words + 1)


def labels_of(document: Document, kind: str) -> Sequence[str]:
    """The label of each node."""
    if kind == "constituents":
        assert document.trees
        return document.trees.labels
    assert document.dependencies
    return document.dependencies.relations


@dataclass(frozen=True, slots=True)
class Graph:
    """A passage's nodes and edge sets. Edges are shaped (2, edges): sources above targets."""

    labels: Tensor
    first: Tensor  # each node's first token
    last: Tensor
    # By direction (down, up), then by order (parent, grandparent). A plain tree has one of each.
    edges: tuple[tuple[Tensor, ...], ...]
    to_tokens: Tensor

    @classmethod
    def of(cls, nodes: Nodes, first_word: int, word_edges: Ints, settings: Settings) -> "Graph":
        """The nodes over some words, of which word ``w`` starts at token ``word_edges[w]``."""
        size = len(word_edges) - 1
        starts, ends = ((edge - first_word).clip(0, size) for edge in (nodes.starts, nodes.ends))
        kept = np.flatnonzero(starts < ends)
        renumbered = np.full(len(starts) + 1, -1)  # the extra entry leaves a root's parent at -1
        renumbered[kept] = numbers = np.arange(len(kept))
        parents = renumbered[nodes.parents[kept]]
        parent_pairs, grandparent_pairs = (
            np.stack([above, numbers])[:, above >= 0]
            for above in (parents, np.append(parents, -1)[parents])
        )
        if settings.root_edges:
            roots = np.flatnonzero(nodes.parents[kept] < 0)
            parent_pairs = np.hstack([parent_pairs, np.stack([roots[:-1], roots[1:]])])
        if settings.plain_tree:
            sets = [[np.hstack([parent_pairs, parent_pairs[::-1]])]]
        else:
            downward = [parent_pairs, grandparent_pairs]
            sets = [downward, [pairs[::-1] for pairs in downward]]
        loops = np.stack([numbers, numbers])
        first, last = word_edges[starts[kept]], word_edges[ends[kept]] - 1
        return cls(
            torch.from_numpy(nodes.labels[kept]),
            torch.from_numpy(first),
            torch.from_numpy(last),
            tuple(tuple(torch.from_numpy(np.hstack([e, loops])) for e in row) for row in sets),
            torch.from_numpy(np.stack([np.tile(numbers, 2), np.append(first, last)])),
        )

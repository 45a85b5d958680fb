"""Phrase structure to labelled dependencies, one production at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from featcoref.core.document import Dependencies, Trees
from featcoref.syntax.trees import leaf_nodes, productions


@dataclass(frozen=True, slots=True)
class Analysis:
    """How the children of one phrase attach to each other.

    ``category`` is what the phrase's parent sees: its label, refined by whatever the parent's
    rules need to know. Each arc is (dependent child, governing child, relation).
    """

    category: str
    head: int
    arcs: tuple[tuple[int, int, str], ...]


@dataclass(frozen=True, slots=True)
class RelationRules:
    """A language's conversion. ``analyse`` sees no words, so a language can cache it."""

    word_categories: Callable[[Sequence[str], Sequence[str]], list[str]]  # from tags and words
    analyse: Callable[[str, tuple[str, ...]], Analysis]  # from a label and its children's
    # A word with the first relation, under one with the second, moves up a level as the third.
    raised: Mapping[tuple[str, str], str]


def to_dependencies(trees: Trees, words: Sequence[str], rules: RelationRules) -> Dependencies:
    """Convert bottom-up: a phrase's analysis links the head words of its children."""
    governors, relations = [-1] * len(words), ["root"] * len(words)
    heads, categories, leaves = list(trees.starts), list(trees.labels), leaf_nodes(trees)
    tags = [categories[leaf] for leaf in leaves]
    for leaf, category in zip(leaves, rules.word_categories(tags, words), strict=True):
        categories[leaf] = category
    analyse, category_of = rules.analyse, categories.__getitem__
    for node, below in productions(trees):
        analysis = analyse(categories[node], tuple(map(category_of, below)))
        categories[node], heads[node] = analysis.category, heads[below[analysis.head]]
        for dependent, governor, relation in analysis.arcs:
            token = heads[below[dependent]]
            governors[token], relations[token] = heads[below[governor]], relation
    raisable = {relation for relation, _ in rules.raised}
    for token in [token for token, relation in enumerate(relations) if relation in raisable]:
        governor = governors[token]
        if lifted := rules.raised.get((relations[token], relations[governor])):
            governors[token], relations[token] = governors[governor], lifted
    return Dependencies(tuple(governors), tuple(relations), "converted")

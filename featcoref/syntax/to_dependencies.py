"""Phrase structure to labelled dependencies, one production at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from featcoref.core.document import Dependencies, Trees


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
    heads, categories, children = list(trees.starts), list(trees.labels), trees.children()
    tags = [label for label, below in zip(categories, children, strict=True) if not below]
    leaves, analyse = rules.word_categories(tags, words), rules.analyse
    for node in range(len(heads) - 1, -1, -1):
        below = children[node]
        if not below:
            categories[node] = leaves[heads[node]]
            continue
        analysis = analyse(categories[node], tuple([categories[child] for child in below]))
        categories[node], heads[node] = analysis.category, heads[below[analysis.head]]
        for dependent, governor, relation in analysis.arcs:
            token = heads[below[dependent]]
            governors[token], relations[token] = heads[below[governor]], relation
    for token, governor in enumerate(governors):
        if lifted := rules.raised.get((relations[token], relations[governor])):
            governors[token], relations[token] = governors[governor], lifted
    return Dependencies(tuple(governors), tuple(relations), "converted")

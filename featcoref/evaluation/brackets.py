"""Comparing two parses by their labelled brackets, as PARSEVAL does."""

from collections import Counter

from featcoref.core.document import Trees


def _phrases(trees: Trees) -> Counter[tuple[str, int, int]]:
    """The labelled spans of some trees, without roots and tags."""
    nodes = zip(trees.labels, trees.starts, trees.ends, strict=True)
    inner = zip(nodes, trees.parents, trees.children(), strict=True)
    return Counter(node for node, parent, children in inner if children and parent >= 0)


def count(gold: Trees, parsed: Trees) -> list[int]:
    """The brackets that both have, the gold ones and the parsed ones."""
    ours, theirs = _phrases(gold), _phrases(parsed)
    return [(ours & theirs).total(), ours.total(), theirs.total()]

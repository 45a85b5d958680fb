"""How far one parse's phrases are another's: labelled brackets, as PARSEVAL counts them."""

from collections import Counter

from featcoref.core.document import Trees


def _phrases(trees: Trees) -> Counter[tuple[str, int, int]]:
    """Without roots and tags."""
    nodes = zip(trees.labels, trees.starts, trees.ends, strict=True)
    inner = zip(nodes, trees.parents, trees.children(), strict=True)
    return Counter(node for node, parent, children in inner if children and parent >= 0)


def count(gold: Trees, parsed: Trees) -> list[int]:
    """The brackets that both have, the gold ones and the parsed ones."""
    ours, theirs = _phrases(gold), _phrases(parsed)
    return [(ours & theirs).total(), ours.total(), theirs.total()]

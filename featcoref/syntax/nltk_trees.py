"""A document's trees as NLTK's: for users' tgrep patterns, and for drawing."""

from typing import Any

from featcoref.core.coreference import Mention
from featcoref.core.document import Document
from featcoref.core.errors import FeatcorefError
from featcoref.syntax.trees import leaf_nodes


class _Forest:
    """Every node as a ``ParentedTree``, and the way from a span to its node."""

    def __init__(self, document: Document) -> None:
        from nltk.tree import ParentedTree

        if not (trees := document.trees):
            raise FeatcorefError(f"document {document.id!r} has no trees; parse it first")
        self.document, self.trees, children = document, trees, trees.children()
        self.leaves = leaf_nodes(trees)
        self.nodes: list[Any] = [None] * len(children)
        for node in reversed(range(len(children))):
            below = [self.nodes[child] for child in children[node]]
            word = document.words[trees.starts[node]]
            self.nodes[node] = ParentedTree(trees.labels[node], below or [word])

    def node_of(self, mention: Mention) -> int:
        """The lowest node over a span; for a word that is a phrase by itself, that phrase."""
        trees, node = self.trees, self.leaves[min(mention.start, len(self.leaves) - 1)]
        above = trees.parents[node]
        is_phrase = trees.ends[above] - trees.starts[above] == 1 and trees.parents[above] >= 0
        node = above if is_phrase else node
        while trees.ends[node] < mention.end and trees.parents[node] >= 0:
            node = trees.parents[node]
        return node


_last: list[_Forest] = []  # features ask about one document many times in a row


def _forest(document: Document) -> _Forest:
    forest = next((known for known in _last if known.document is document), None)
    _last[:] = [forest := forest or _Forest(document)]
    return forest


def tree_node(document: Document, mention: Mention) -> Any:
    """A mention's node, as an NLTK ``ParentedTree``. Its ``root()`` is the sentence's tree."""
    forest = _forest(document)
    return forest.nodes[forest.node_of(mention)]


def drawing(document: Document, antecedent: Mention, anaphor: Mention) -> str:
    """The two mentions in their trees, with the nodes of the path between them in brackets.

    A phrase that the path does not enter is one leaf, of its first and last words.
    """
    from nltk.tree import Tree, TreePrettyPrinter

    forest = _forest(document)
    trees, children = forest.trees, forest.trees.children()
    roles = {forest.node_of(antecedent): "antecedent", forest.node_of(anaphor): "anaphor"}
    down, up = (_from_root(forest.node_of(one), trees.parents) for one in (antecedent, anaphor))
    shared = [node for node in down if node in up]
    path = [*reversed(up[len(shared) :]), *shared[-1:], *down[len(shared) :]]

    def drawn(node: int) -> Any:
        label = f"[{trees.labels[node]}]" if node in path else trees.labels[node]
        label += f" {roles[node]}" if node in roles else ""
        if not set(children[node]).isdisjoint([*down, *up]):
            return Tree(label, list(map(drawn, children[node])))
        words = document.words[trees.starts[node] : trees.ends[node]]
        return Tree(label, [" ".join(words) if len(words) <= 3 else f"{words[0]} … {words[-1]}"])

    tops = shared[-1:] or [down[0], up[0]]
    pictures = [TreePrettyPrinter(drawn(top)).text(unicodelines=True, maxwidth=24) for top in tops]
    rising = "↑".join(
        trees.labels[node] for node in path[: len(up) - len(shared) + len(shared[-1:])]
    )
    falling = "".join(f"↓{trees.labels[node]}" for node in down[len(shared) :])
    return "\n".join([*pictures, f"Path: {rising}{falling}"])


def _from_root(node: int, parents: tuple[int, ...]) -> list[int]:
    nodes = [node]
    while parents[nodes[-1]] >= 0:
        nodes.append(parents[nodes[-1]])
    return nodes[::-1]

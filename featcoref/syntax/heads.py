"""Head rules: which child of a phrase, and so which word, heads it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import itemgetter

from featcoref.core.document import Dependencies, Trees
from featcoref.syntax.trees import productions


class HeadRules:
    """A table from a phrase label to a rule such as ``"right: NN* NML > NX > PRP"``.

    The rule names the side to scan from, then groups of labels in falling priority; ``*`` matches
    any ending, and ``~`` makes a group scan from the other side. With no match the first child
    scanned wins, and with no rule the last child.
    """

    def __init__(self, table: Mapping[str, str]) -> None:
        self._rules = {}
        for labels, rule in table.items():
            side, _, groups = rule.partition(":")
            for label in labels.split():
                self._rules[label] = side == "right", [g.split() for g in groups.split(">")]
        # A treebank has few distinct productions, so most lookups are repeats.
        self.head_child = lru_cache(maxsize=1 << 13)(self._head_child)

    def _head_child(self, label: str, children: tuple[str, ...]) -> int:
        from_right, groups = self._rules.get(label, (True, []))
        order = range(len(children))[:: -1 if from_right else 1]
        for group in groups:
            for index in reversed(order) if "~" in group else order:
                if any(_matches(children[index], pattern) for pattern in group):
                    return index
        return order[0]

    def head_words(self, trees: Trees) -> list[int]:
        """The position of each node's head word."""
        heads, labels, head_child = list(trees.starts), trees.labels, self.head_child
        for node, children in productions(trees):
            if len(children) == 1:
                heads[node] = heads[children[0]]
            else:
                place = head_child(labels[node], itemgetter(*children)(labels))
                heads[node] = heads[children[place]]
        return heads


def _matches(label: str, pattern: str) -> bool:
    return label.startswith(pattern[:-1]) if pattern.endswith("*") else label == pattern


def dependency_head(tokens: Sequence[int], dependencies: Dependencies) -> int:
    """The token nearest the root, of those governed from outside; punctuation comes last."""
    inside, governors = set(tokens), dependencies.governors

    def rank(token: int) -> tuple[bool, int]:
        depth, above = 0, governors[token]
        while above >= 0:
            depth, above = depth + 1, governors[above]
        return dependencies.relations[token] == "punct", depth

    return min((token for token in tokens if governors[token] not in inside), key=rank)

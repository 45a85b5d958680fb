"""Which response mention counts as which key mention: exact, partial or head match (CorefUD)."""

from bisect import bisect
from collections.abc import Sequence
from operator import attrgetter
from typing import Literal, NamedTuple

from featcoref.core.coreference import Mention
from featcoref.core.document import Document
from featcoref.evaluation.assignment import best_assignment
from featcoref.languages import fitting_language
from featcoref.syntax.heads import dependency_head
from featcoref.syntax.to_dependencies import to_dependencies

Match = Literal["exact", "partial", "head"]


def heads_of(mentions: Sequence[Mention], document: Document, language: str) -> list[float]:
    """Each mention's head: as marked, else by the document's syntax, else its first word."""
    dependencies = document.dependencies
    if dependencies is None and document.trees:
        rules = fitting_language(document.words, language).phrase_rules
        if rules:
            dependencies = to_dependencies(document.trees, document.words, rules.relations)

    def head(mention: Mention) -> float:
        if mention.marked_head is not None:
            return mention.marked_head
        if dependencies and mention.start < mention.end:
            return dependency_head(mention.tokens, dependencies)
        return min([*mention.tokens, *mention.empty_nodes], default=mention.start)

    return [head(mention) for mention in mentions]


class Side(NamedTuple):
    """The mentions of a key or a response, with their heads."""

    mentions: Sequence[Mention]
    heads: Sequence[float]
    document: Document

    def nodes(self, mention: Mention) -> frozenset[float]:
        """A mention's tokens, and the empty nodes at its edges and inside it."""
        empty, inner = self.document.empty_nodes, list[float]()
        for start, end in mention.spans if empty else ():
            first, last = (bisect(empty, at, key=attrgetter("position")) for at in (start, end - 1))
            inner += [node.position for node in empty[first:last]]
        return frozenset([*mention.tokens, *mention.empty_nodes, *inner])


def align(key: Side, response: Side, match: Match) -> dict[Mention, Mention]:
    """For each response mention that matches, its key mention.

    Identical mentions pair off first. The rest are assigned so as to cover the most key words.
    """
    key_head = dict(zip(key.mentions, key.heads, strict=True))
    response_head = dict(zip(response.mentions, response.heads, strict=True))
    aligned = {
        mention: mention
        for mention, head in response_head.items()
        if mention in key_head and (match != "head" or key_head[mention] == head)
    }

    def remaining(mentions: Sequence[Mention]) -> list[Mention]:
        rest = (mention for mention in mentions if mention not in aligned)
        return sorted(rest, key=lambda m: (m.start, m.end, len(m.tokens)))

    keys, responses = remaining(key.mentions), remaining(response.mentions)
    headed_by: dict[float, list[int]] = {}
    for k, mention in enumerate(keys):
        headed_by.setdefault(key_head[mention], []).append(k)
    weights = {}
    for r, mention in enumerate(responses):
        words = response.nodes(mention)
        for head in [response_head[mention]] if match == "head" else words:
            for k in headed_by.get(head, ()):
                key_words = key.nodes(keys[k])
                if match == "head" or words <= key_words:
                    weights[k, r] = len(words & key_words) / len(key_words)
    return aligned | {responses[r]: keys[k] for k, r in best_assignment(weights)}

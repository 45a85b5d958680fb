"""Candidate mentions from UD trees: a word with some of its subtree, as a ``Scheme`` says."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.scheme import Cues, edge_cues, head_cues, joining_cues
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.coreference import Mention
from featcoref.core.document import Span
from featcoref.languages.universal.profiles import ZERO, head_word
from featcoref.syntax.heads import dependency_head

_LEAST_ODDS = math.log(0.03 / 0.97)  # that a word heads a mention


class Anchor(NamedTuple):
    """What identifies a mention, wherever its edges lie. *Anna and Bo* and *Anna* share a root."""

    root: int
    with_conjuncts: bool


class Subtrees:
    """A document's dependency trees, as spans."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.text, relations = tokens, tokens.text, tokens.dependencies.relations
        self._dependents = tokens.dependencies.dependents()
        self.conjuncts = [
            [d for d in below if d > token and relations[d].startswith("conj")]
            for token, below in enumerate(self._dependents)
        ]
        self.extents = [(token, token + 1) for token in range(len(relations))]
        for token in (-tokens.arcs.depth[:-1]).argsort(kind="stable").tolist():
            for dependent in self._adjoining(token):
                self.extents[token] = _union(self.extents[token], self.extents[dependent])

    def _side(self, root: int, to_left: bool) -> Iterator[int]:
        """The dependents on one side, going out, until another word's cuts them off."""
        below, edge = self._dependents[root], root + (not to_left)
        for dependent in reversed(below) if to_left else below:
            if (dependent < root) == to_left:
                near, far = self.extents[dependent][:: -1 if to_left else 1]
                if near != edge:
                    return
                edge = far
                yield dependent

    def _adjoining(self, root: int) -> list[int]:
        if not self._dependents[root]:
            return []
        return [*self._side(root, True), *self._side(root, False)]

    def anchors(self) -> Iterator[Anchor]:
        """The anchor of every possible mention."""
        for token, conjuncts in enumerate(self.conjuncts):
            yield Anchor(token, False)
            if conjuncts:
                yield Anchor(token, True)

    def anchor_of(self, span: Span, head: int | None = None) -> Anchor:
        """The anchor of a span, whose head may be marked."""
        root = dependency_head(range(*span), self.tokens.dependencies) if head is None else head
        return Anchor(root, any(conjunct < span[1] for conjunct in self.conjuncts[root]))

    def gold(self, mention: Mention) -> tuple[Span, Anchor]:
        """A mention of the original document, among these tokens."""
        overt, head = self.tokens.overt, mention.marked_head
        span = overt.span(mention)
        return span, self.anchor_of(span, None if head is None else overt.token(head))

    def span(self, anchor: Anchor, includes: Callable[[Cues, int], bool]) -> Span:
        """Grow a mention from its root. ``includes`` judges a dependent, or a mark at the edge."""
        (root, with_conjuncts), text, tags = anchor, self.text, self.text.tags
        conjuncts, span = self.conjuncts[root], (root, root + 1)
        for to_left in (True, False):
            for dependent in self._side(root, to_left):
                start, end = self.extents[dependent]
                if dependent in conjuncts and not with_conjuncts:
                    break
                is_between = with_conjuncts and root < dependent <= conjuncts[-1]
                if not is_between and tags[dependent] != "PUNCT":
                    is_marked = "PUNCT" in (
                        tags[end - 1 : end + 1] if to_left else tags[start - 1 : start + 1]
                    )
                    if not includes(joining_cues(text, root, dependent, is_marked), dependent):
                        break
                span = _union(span, (start, end))

        def is_shed(mark: int) -> bool:
            is_mark = tags[mark] == "PUNCT" and mark != root
            return is_mark and not includes(edge_cues(text, mark, *span), mark)

        while is_shed(span[1] - 1):
            span = span[0], span[1] - 1
        while is_shed(span[0]):
            span = span[0] + 1, span[1]
        return span


def _union(first: Span, second: Span) -> Span:
    return min(first[0], second[0]), max(first[1], second[1])


class SubtreeMentions(Mentions):
    """Candidates that are known by their heads, so that a slip at an edge costs no link."""

    def __init__(self, subtrees: Subtrees, anchors: Mapping[Span, Anchor]) -> None:
        spans, text = sorted(anchors, key=lambda span: (span[0], -span[1])), subtrees.text
        self._subtrees, self._anchors = subtrees, [anchors[span] for span in spans]
        rows = (
            (start, end, head_word(text, anchor.root, end), _rule(anchor, text.words), -1)
            for (start, end), anchor in zip(spans, self._anchors, strict=True)
        )
        super().__init__(subtrees.tokens, list(rows))

    def mention(self, index: int) -> Mention:
        """A candidate as a mention of the original document, where a zero is no token."""
        return self.tokens.overt.mention(*self.spans[index], self._anchors[index].root)

    def placed(self, mentions: Collection[Mention]) -> Mapping[Mention, Mention]:
        """Map each gold mention to a candidate with its head: by its span, or its anchor."""
        gold = {mention: self._subtrees.gold(mention) for mention in mentions}
        headed_by: dict[int, list[int]] = {}
        for index, anchor in enumerate(self._anchors):
            headed_by.setdefault(anchor.root, []).append(index)
        options = sorted(
            (self.spans[index] != span, self._anchors[index] != anchor, index, mention)
            for mention, (span, anchor) in gold.items()
            for index in headed_by.get(anchor.root, ())
        )
        taken, used = dict[Mention, Span](), set[int]()
        for _, _, index, mention in options:
            if mention not in taken and index not in used:
                taken[mention] = self.spans[index]
                used.add(index)
        return {
            mention: Mention(*taken.get(mention, span), head=anchor.root)
            for mention, (span, anchor) in gold.items()
        }


def _rule(anchor: Anchor, words: Sequence[str]) -> str:
    if anchor.with_conjuncts:
        return "coordination"
    return "zero" if words[anchor.root] == ZERO else "subtree"


def subtree_mentions(tokens: Tokens) -> Mentions:
    """The subtrees that the scheme makes at all likely, or else the mentions that are given."""
    subtrees, scheme, anchors = Subtrees(tokens), tokens.scheme, dict[Span, Anchor]()
    if (given := tokens.document.mentions) is not None:
        return SubtreeMentions(subtrees, {span: subtrees.anchor_of(span) for span in given})
    for anchor in subtrees.anchors():
        if scheme.log_odds(head_cues(tokens.text, *anchor)) > _LEAST_ODDS:
            anchors.setdefault(
                subtrees.span(anchor, lambda cues, _: scheme.log_odds(cues) > 0), anchor
            )
    return SubtreeMentions(subtrees, anchors)

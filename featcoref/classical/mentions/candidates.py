"""Extracting candidate mentions (Björkelund and Farkas 2012), as a table in text order."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from featcoref.classical.mentions import variants
from featcoref.classical.mentions.columns import Ints
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.coreference import Mention
from featcoref.core.document import Span
from featcoref.core.settings import setting
from featcoref.languages.language import Candidate, Profile


@dataclass(frozen=True)
class CandidateSettings:
    """Which mentions and pairs a classical system considers."""

    candidates: Literal["extended", "published"] = setting(
        "extended", "`published`: NPs, pronouns and entities. `extended` trims and adds to them"
    )
    widest_only: bool = setting(True, "Of candidates with one head word, keep only the widest")
    variants: str = setting(
        "auto", "More kinds of candidate: none, or some of possessor,name,modifier,pointer"
    )
    window: int = setting(40, "Nearest antecedents tried for a pronoun; 0 tries all pairs", least=0)
    noun_window: int = setting(20, "Nearest antecedents tried for other mentions", least=1)
    matches: int = setting(6, "Further antecedents tried for each kind of match", least=0)


class _Row(NamedTuple):
    start: int
    end: int
    head: int
    node: int
    rule: str


class Mentions:
    """A document's candidates: by first token, a containing mention before what it contains.

    ``start``, ``end`` and ``head`` are arrays of token positions. ``node`` is the lowest tree node
    with the mention's span, or -1.
    """

    def __init__(self, tokens: Tokens, rows: Sequence[_Row], node_heads: list[int]) -> None:
        self.tokens, self.node_heads = tokens, node_heads
        self.document, self.language, self.text = tokens.document, tokens.language, tokens.text
        table = np.array([row[:4] for row in rows], np.int64).reshape(-1, 4)
        self.start, self.end, self.head, self.node = table.T.copy()
        self.spans = [(row.start, row.end) for row in rows]
        self.rules = [row.rule for row in rows]
        self.sentence: Ints = tokens.sentence[self.start]
        self.cache: dict[object, Any] = {}

    def __len__(self) -> int:
        return len(self.spans)

    def mention(self, index: int) -> Mention:
        """One row, as the rest of the package knows it."""
        return Mention(*self.spans[index])

    @cached_property
    def profiles(self) -> list[Profile]:
        """What each mention's own words say about it."""
        profile, text, heads = self.language.profile, self.text, self.head.tolist()
        return [profile(text, s, e, head) for (s, e), head in zip(self.spans, heads, strict=True)]

    @cached_property
    def kind(self) -> Ints:
        """Each mention's ``Kind``."""
        return np.array([profile.kind for profile in self.profiles], np.int64)

    @cached_property
    def container(self) -> Ints:
        """For each mention, the nearest one before it that contains it, or -1."""
        containers, enclosing = [], list[int]()
        for index, (_, end) in enumerate(self.spans):
            while enclosing and self.spans[enclosing[-1]][1] < end:
                enclosing.pop()
            containers.append(enclosing[-1] if enclosing else -1)
            enclosing.append(index)
        return np.array(containers, np.int64)


def extract(tokens: Tokens, settings: CandidateSettings, dropped: Collection[int] = ()) -> Mentions:
    """A document's candidates, less the one-word ones at the ``dropped`` positions.

    If the document gives its mentions, they are exactly those.
    """
    language, trees, children = tokens.language, tokens.trees, tokens.children
    published = settings.candidates == "published"
    if published:
        labels = language.tags.noun_phrase | language.tags.lone_mention
        found = {
            (trees.starts[node], trees.ends[node]): Candidate("phrase", node)
            for node, label in enumerate(trees.labels)
            if label in labels
        }
    else:
        found = language.phrase_candidates(tokens.text, trees, children)
    for token in np.flatnonzero(tokens.tagged(language.tags.pronoun)).tolist():
        found[token, token + 1] = Candidate("pronoun")
    given = tokens.document.mentions
    entities = tokens.document.entities if language.entities_are_candidates else None
    named = [(entity.start, entity.end) for entity in entities or ()]
    for span in named if given is None else given:
        if span not in found:
            node = covering_node(tokens, span)
            exact = (trees.starts[node], trees.ends[node]) == span
            found[span] = Candidate("entity", node if exact else -1)
    if given is not None:
        found, dropped = {span: found[span] for span in given}, ()
    for token in dropped:
        found.pop((token, token + 1), None)

    rules = language.published_heads if published else language.heads
    heads, rows = rules.head_words(trees, children), []
    for (start, end), (rule, node) in sorted(found.items(), key=lambda item: _order(item[0])):
        node = tokens.leaves[start] if end - start == 1 else node
        while node >= 0 and len(children[node]) == 1:
            node = children[node][0]
        head = heads[node] if node >= 0 and start <= heads[node] < end else end - 1
        rows.append(_Row(start, end, head, node, rule))
    if settings.widest_only and given is None:
        rows = _widest(rows, tokens, spare_parts=not published)
    if given is None and (names := variants.named(settings.variants)):
        rows = _with_variants(rows, tokens, names)
    return Mentions(tokens, rows, heads)


def _order(span: Sequence[Any]) -> tuple[int, int]:
    return span[0], -span[1]


def _with_variants(rows: Sequence[_Row], tokens: Tokens, names: Sequence[str]) -> list[_Row]:
    found = {(row.start, row.end): row for row in rows}
    usual = list(found)
    for name in names:
        for start, end in variants.RULES[name](tokens, usual):
            node = tokens.leaves[start] if end - start == 1 else -1
            found.setdefault((start, end), _Row(start, end, end - 1, node, f"{name} variant"))
    return sorted(found.values(), key=_order)


def covering_node(tokens: Tokens, span: Span) -> int:
    """The lowest tree node that covers a span, or the root of its first sentence."""
    node, parents = tokens.leaves[span[0]], tokens.trees.parents
    while tokens.trees.ends[node] < span[1] and parents[node] >= 0:
        node = parents[node]
    return node


def _widest(rows: Sequence[_Row], tokens: Tokens, spare_parts: bool) -> list[_Row]:
    """The widest candidate of each head; a first conjunct or appositive may be spared too."""
    joiners, tags = tokens.language.tags.joiner, tokens.text.tags
    kept, widest_end = [], dict[int, int]()
    for row in rows:
        is_part = spare_parts and row.end < widest_end.get(row.head, 0) and tags[row.end] in joiners
        if row.head not in widest_end or is_part or (spare_parts and row.rule == "pronoun"):
            widest_end.setdefault(row.head, row.end)
            kept.append(row)
    return kept

"""Candidate mentions from a treebank's phrases (Björkelund and Farkas 2012)."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from featcoref.classical.mentions import variants
from featcoref.classical.mentions.candidates import CandidateSettings, Mentions, Row, covering_node
from featcoref.classical.mentions.tokens import Tokens
from featcoref.languages.language import Candidate, PhraseRules


class PhraseMentions(Mentions):
    """Candidates that stand for tree nodes."""

    def __init__(self, tokens: Tokens, rows: Sequence[Row], node_heads: list[int]) -> None:
        super().__init__(tokens, rows)
        self.node, self.node_heads = np.array([row[-1] for row in rows], np.int64), node_heads


def phrase_mentions(
    tokens: Tokens, rules: PhraseRules, settings: CandidateSettings, dropped: Collection[int]
) -> Mentions:
    """Noun phrases, pronouns and named entities."""
    language, trees = tokens.language, tokens.trees
    published = settings.candidates == "published"
    if published:
        labels = language.tags.noun_phrase | language.tags.lone_mention
        found = {
            (trees.starts[node], trees.ends[node]): Candidate("phrase", node)
            for node, label in enumerate(trees.labels)
            if label in labels
        }
    else:
        found = rules.candidates(tokens.text, trees)
    pronouns, pronoun = language.tags.pronoun, Candidate("pronoun")
    found |= {(i, i + 1): pronoun for i, tag in enumerate(tokens.text.tags) if tag in pronouns}
    given = tokens.document.mentions
    entities = tokens.document.entities if rules.entities_are_candidates else None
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

    head_rules = rules.published_heads if published else rules.heads
    heads, rows, leaves, ends = head_rules.head_words(trees), list[Row](), tokens.leaves, trees.ends
    for start, end in sorted(found, key=_order):
        rule, node = found[start, end]
        if end - start == 1:
            node = leaves[start]
        while end - start > 1 and node >= 0 and ends[node + 1] == ends[node]:
            node += 1  # an only child
        head = heads[node] if node >= 0 and start <= heads[node] < end else end - 1
        rows.append((start, end, head, rule, node))
    if settings.widest_only and given is None:
        rows = _widest(rows, tokens, spare_parts=not published)
    if given is None and (names := variants.named(settings.variants)):
        rows = _with_variants(rows, tokens, names)
    return PhraseMentions(tokens, rows, heads)


def _order(span: Sequence[Any]) -> tuple[int, int]:
    return span[0], -span[1]


def _with_variants(rows: Sequence[Row], tokens: Tokens, names: Sequence[str]) -> list[Row]:
    found = {row[:2]: row for row in rows}
    usual = list(found)
    for name in names:
        known = list(found) if name == variants.LEARNT else usual  # it adds to all the others
        for start, end in variants.RULES[name](tokens, known):
            node = tokens.leaves[start] if end - start == 1 else -1
            found.setdefault((start, end), (start, end, end - 1, f"{name} variant", node))
    return sorted(found.values(), key=_order)


def _widest(rows: Sequence[Row], tokens: Tokens, spare_parts: bool) -> list[Row]:
    """The widest candidate of each head; a first conjunct or appositive may be spared too."""
    joiners, tags = tokens.language.tags.joiner, tokens.text.tags
    kept, widest_end = [], dict[int, int]()
    for row in rows:
        _, end, head, rule, _ = row
        if head not in widest_end:
            widest_end[head] = end
            kept.append(row)
        elif spare_parts and (
            rule == "pronoun" or (end < widest_end[head] and tags[end] in joiners)
        ):
            kept.append(row)
    return kept

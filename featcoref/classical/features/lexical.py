"""Words in and around a mention. A token atom is ``POSITION.TRAIT``, such as ``head.form``."""

from collections.abc import Callable

import numpy as np

from featcoref.classical.features.registry import ATOMS, cached, mention_atom
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import MISSING, Bools, Buckets, Column, Ints, Values
from featcoref.classical.mentions.ranges import sums_before

TRAITS = {
    "form": "word",
    "lower": "lower-case word",
    "pos": "tag",
    "lemma": "lemma",
    "relation": "dependency label",
}
_LENGTHS = Buckets(0, 1, 2, 3, 4, 6, 9, 14, 22)


def token_position(name: str, where: str, group: str, find: Callable[[Mentions], Ints]) -> None:
    """Register every trait of the token that ``find`` gives for each mention (-1 for none)."""
    positions = cached(find)
    for trait, what in TRAITS.items():

        def column(m: Mentions, trait: str = trait) -> Column:
            values: Column = getattr(m.tokens, trait)
            return values.take(positions(m))

        trait_group = "dependency" if trait == "relation" else group
        mention_atom(trait_group, f"{name}.{trait}", f"The {what} of {where}.")(column)


def token_trait(m: Mentions, position: str, trait: str) -> Column:
    """The column of a token atom, for other features to build on."""
    return ATOMS[f"anaphor.{position}.{trait}"].column(m)


def _in_sentence(m: Mentions, tokens: Ints) -> Ints:
    bounds = m.tokens.sentence_bounds
    return np.where((bounds[m.sentence] <= tokens) & (tokens < bounds[m.sentence + 1]), tokens, -1)


def _in_mention(m: Mentions, tokens: Ints) -> Ints:
    return np.where((m.start <= tokens) & (tokens < m.end) & (tokens != m.head), tokens, -1)


@cached
def _verbs(m: Mentions) -> Ints:
    return np.append(np.flatnonzero(m.tokens.tagged(m.language.tags.verb)), -1)


def _verb_near(m: Mentions, tokens: Ints, offset: int) -> Ints:
    return _in_sentence(m, _verbs(m)[np.searchsorted(_verbs(m)[:-1], tokens) + offset])


_POSITIONS: dict[str, tuple[str, Callable[[Mentions], Ints]]] = {
    "head": ("the head", lambda m: m.head),
    "first": ("the first token, unless it is the head", lambda m: _in_mention(m, m.start)),
    "last": ("the last token, unless it is the head", lambda m: _in_mention(m, m.end - 1)),
    "before": ("the token before the mention", lambda m: _in_sentence(m, m.start - 1)),
    "after": ("the token after the mention", lambda m: _in_sentence(m, m.end)),
    "before-1": ("the second token before the mention", lambda m: _in_sentence(m, m.start - 2)),
    "after+1": ("the second token after the mention", lambda m: _in_sentence(m, m.end + 1)),
    "head-1": ("the mention's token before its head", lambda m: _in_mention(m, m.head - 1)),
    "head+1": ("the mention's token after its head", lambda m: _in_mention(m, m.head + 1)),
    "head-2": ("the mention's token two before its head", lambda m: _in_mention(m, m.head - 2)),
    "head+2": ("the mention's token two after its head", lambda m: _in_mention(m, m.head + 2)),
    "previous_verb": ("the last verb before the mention", lambda m: _verb_near(m, m.start, -1)),
    "next_verb": ("the first verb after the mention", lambda m: _verb_near(m, m.end, 0)),
}
for _name, (_where, _find) in _POSITIONS.items():
    token_position(_name, _where, "lexical", _find)


def count_inside(m: Mentions, wanted: Bools) -> Ints:
    """How many of each mention's tokens are wanted."""
    before = sums_before(wanted)
    return np.asarray(before[m.end] - before[m.start])


@mention_atom("lexical")
def text(m: Mentions) -> Values:
    """All the words."""
    words = m.text.words
    return [" ".join(words[start:end]) for start, end in m.spans]


@mention_atom("lexical")
def length(m: Mentions) -> Values:
    """The number of tokens."""
    return _LENGTHS(m.end - m.start)


@mention_atom("lexical")
def entity_type(m: Mentions) -> Values:
    """The type of a named entity with exactly this span."""
    types = {
        (first + entity.start, first + entity.end): entity.label
        for part, first in m.tokens.placed_parts()
        for entity in part.document.entities or ()
    }
    return [types.get(span, MISSING) for span in m.spans]


@mention_atom("lexical")
def proper(m: Mentions) -> Values:
    """Whether all tokens are proper nouns, a final possessive marker aside."""
    marker = m.tokens.tagged(m.language.tags.possessive)[m.end - 1]
    names = count_inside(m, m.tokens.tagged(m.language.tags.proper))
    return (names > 0) & (names == m.end - m.start - marker)


@mention_atom("lexical")
def demonstrative(m: Mentions) -> Values:
    """Whether it has several tokens and starts with a demonstrative."""
    words, lower = m.language.demonstratives, m.text.lower
    return [end - start > 1 and lower[start] in words for start, end in m.spans]


@mention_atom("lexical")
def candidate_rule(m: Mentions) -> Values:
    """The rule that proposed the candidate."""
    return Column.labelled(m.rules)

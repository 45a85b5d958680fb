"""Who is speaking, in what genre, and inside which quotation."""

import re

import numpy as np

from featcoref.classical.features import agreement
from featcoref.classical.features.position import membership
from featcoref.classical.features.registry import cached, mention_feature, pair_feature
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import MISSING, Buckets, Ints, Values, codes_of
from featcoref.classical.mentions.pairs import Pairs
from featcoref.languages.language import Kind

_TURNS = Buckets(0, 1, 2, 3, 5)


@cached
def speakers(m: Mentions) -> Ints:
    """A code for each mention's speaker, or 0 if that is unknown."""
    names = m.document.speakers
    return codes_of([names[start] if names else "" for start, _ in m.spans])


@mention_feature("speaker")
def genre(m: Mentions) -> Values:
    """The document's genre."""
    return [m.document.genre or MISSING] * len(m)


@mention_feature("speaker")
def has_speaker(m: Mentions) -> Values:
    """Whether its speaker is known."""
    return speakers(m) != 0


@pair_feature("speaker")
def same_speaker(p: Pairs) -> Values:
    """Whether one speaker says both; so it is too where no speaker is known."""
    return p.same(speakers(p.mentions))


@pair_feature("speaker")
def turn_distance(p: Pairs) -> Values:
    """How often the speaker changes between them."""
    own = speakers(p.mentions)
    antecedent, anaphor = p.both(np.cumsum(np.diff(own, prepend=own[:1]) != 0))
    return _TURNS(np.abs(anaphor - antecedent))


@cached
def _named_speaker(m: Mentions) -> Ints:
    """For each name, the speaker whose label contains its head, or -1."""
    labels = sorted(set(m.document.speakers or ()) - {""})
    words = r"[A-Z]?[a-z]+|[^\W_]+?(?=[A-Z][a-z]|[\W_]|$)"
    owner = {word.lower(): label for label in labels for word in re.findall(words, label)}
    stem = agreement.stem(m).show
    named = np.full(len(m), -1)
    for index in np.flatnonzero(m.kind == Kind.NAME).tolist() if owner else ():
        if stem(index) in owner:
            named[index] = codes_of([owner[stem(index)]])[0]
    return named


@pair_feature("speaker")
def names_speaker(p: Pairs) -> Values:
    """Whether one of them is the name of the other's speaker."""
    named, own = _named_speaker(p.mentions), speakers(p.mentions)
    return (named[p.antecedent] == own[p.anaphor]) | (named[p.anaphor] == own[p.antecedent])


@mention_feature("speaker")
def quoted(m: Mentions) -> Values:
    """Whether it lies between an opening and a closing quote of its sentence."""
    opens, closes = (marks[m.head] for marks in m.tokens.quotation)
    return (opens >= 0) & (m.tokens.sentence[opens] == m.tokens.sentence[closes])


@pair_feature("speaker")
def quotation(p: Pairs) -> Values:
    """Which of them is inside a quotation, of any length, and whether it is the same one."""
    return membership(p, p.mentions.tokens.quotation[0][p.mentions.head])

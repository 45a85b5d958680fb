"""Who is speaking, in what genre, and inside which quotation."""

import re

import numpy as np

from featcoref.classical.features import agreement
from featcoref.classical.features.position import membership
from featcoref.classical.features.registry import cached, mention_atom, pair_atom
from featcoref.classical.mentions import columns
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Buckets, Column, Ints, Values, code_of, codes_of
from featcoref.classical.mentions.pairs import Pairs
from featcoref.languages.language import Kind

_TURNS = Buckets(0, 1, 2, 3, 5)
_LABEL_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W_]+?(?=[A-Z][a-z]|[\W_]|$)")


@cached
def speakers(m: Mentions) -> Ints:
    """A code for each mention's speaker, or 0 if that is unknown."""
    names = m.tokens.layer("speakers")
    return codes_of([names[start] for start in m.start.tolist()])


@mention_atom("speaker")
def genre(m: Mentions) -> Values:
    """The document's genre."""
    return Column.of([part.document.genre or columns.MISSING for part in m.tokens.parts]).take(
        m.owner
    )


@mention_atom("speaker")
def has_speaker(m: Mentions) -> Values:
    """Whether its speaker is known."""
    return speakers(m) != 0


@pair_atom("speaker")
def same_speaker(p: Pairs) -> Values:
    """Whether one speaker says both; so it is too where no speaker is known."""
    return p.same(speakers(p.mentions))


@cached
def _turns(m: Mentions) -> Ints:
    return np.cumsum(np.diff(speakers(m), prepend=speakers(m)[:1]) != 0)


@pair_atom("speaker")
def turn_distance(p: Pairs) -> Values:
    """How often the speaker changes between them."""
    antecedent, anaphor = p.both(_turns(p.mentions))
    return _TURNS(np.abs(anaphor - antecedent))


@cached
def _named_speaker(m: Mentions) -> Ints:
    """For each name, the speaker whose label contains its head, or -1."""
    speaker_of = {
        (number, word.lower()): code_of(label)
        for number, part in enumerate(m.tokens.parts)
        for label in sorted(set(part.document.speakers or ()))
        for word in _LABEL_WORD.findall(label)
    }
    named, stem = np.full(len(m), -1), agreement.stem(m).show
    for index in np.flatnonzero(m.kind == Kind.NAME).tolist() if speaker_of else ():
        named[index] = speaker_of.get((int(m.owner[index]), stem(index)), -1)
    return named


@pair_atom("speaker")
def names_speaker(p: Pairs) -> Values:
    """Whether one of them is the name of the other's speaker."""
    named, saying = _named_speaker(p.mentions), speakers(p.mentions)
    return (named[p.antecedent] == saying[p.anaphor]) | (named[p.anaphor] == saying[p.antecedent])


@mention_atom("speaker")
def quoted(m: Mentions) -> Values:
    """Whether it lies between an opening and a closing quote of its sentence."""
    opens, closes = (marks[m.head] for marks in m.tokens.quotation)
    return (opens >= 0) & (m.tokens.sentence[opens] == m.tokens.sentence[closes])


@pair_atom("speaker")
def quotation(p: Pairs) -> Values:
    """Which of them is inside a quotation, of any length, and whether it is the same one."""
    return membership(p, p.mentions.tokens.quotation[0][p.mentions.head])

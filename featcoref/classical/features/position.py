"""Where mentions are: in the document, in their sentence, and relative to each other."""

import numpy as np

from featcoref.classical.features.registry import mention_atom, pair_atom
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Buckets, Column, Ints, Values, occurrences
from featcoref.classical.mentions.pairs import Pairs

_DISTANCES = Buckets(0, 1, 2, 3, 4, 5, 8, 12, 20)
_WIDE_DISTANCES = Buckets(0, 1, 2, 3, 4, 5, 8, 12, 16, 20, 30, 40, 50)
_TOKEN_DISTANCES = Buckets(0, 1, 2, 3, 5, 8, 12, 20, 35, 60, 120, 300)
_PLACES = Buckets(0, 1, 2, 3, 5, 9)


@pair_atom("position")
def sentence_distance(p: Pairs) -> Values:
    """How many sentences apart they are."""
    antecedent, anaphor = p.both(p.mentions.sentence)
    return _DISTANCES(np.abs(anaphor - antecedent))


@pair_atom("position")
def mention_distance(p: Pairs) -> Values:
    """How many mentions apart they are, up to 20."""
    return _DISTANCES(np.abs(p.anaphor - p.antecedent))


@pair_atom("position")
def wide_mention_distance(p: Pairs) -> Values:
    """How many mentions apart they are, up to 50."""
    return _WIDE_DISTANCES(np.abs(p.anaphor - p.antecedent))


@pair_atom("position")
def token_distance(p: Pairs) -> Values:
    """How many tokens lie between them."""
    m = p.mentions
    first, second = np.minimum(p.antecedent, p.anaphor), np.maximum(p.antecedent, p.anaphor)
    return _TOKEN_DISTANCES(m.start[second] - m.end[first])


@pair_atom("position")
def nested(p: Pairs) -> Values:
    """Whether one contains the other."""
    (a_start, m_start), (a_end, m_end) = p.both(p.mentions.start), p.both(p.mentions.end)
    return (m_start - a_start) * (a_end - m_end) >= 0


@pair_atom("position")
def between(p: Pairs) -> Values:
    """The words between them, if there are at most three and the sentence is the same."""
    m = p.mentions
    starts, ends = m.end[p.antecedent], m.start[p.anaphor]
    close = p.in_one_sentence & (starts <= ends) & (ends <= starts + 3)
    spans = zip(starts[close].tolist(), ends[close].tolist(), strict=True)
    texts = Column.of([f"[{' '.join(m.text.lower[start:end])}]" for start, end in spans])
    column = texts.take(np.where(close, close.cumsum() - 1, -1))
    return Column(column.values, column.show, close)


@mention_atom("position")
def place_in_sentence(m: Mentions) -> Values:
    """How many mentions come before it in its sentence."""
    return _PLACES(occurrences(m.sentence)[0])


@mention_atom("position")
def sentence_number(m: Mentions) -> Values:
    """How many sentences come before it."""
    return _DISTANCES(m.tokens.sentence_in_document[m.start])


@mention_atom("position")
def sentence_share(m: Mentions) -> Values:
    """How many tokens of its sentence lie outside it. A heading leaves none."""
    return _PLACES(np.diff(m.tokens.sentence_bounds)[m.sentence] - (m.end - m.start))


@mention_atom("position")
def embedding(m: Mentions) -> Values:
    """Whether another candidate contains it, or it another, and whether they share a head."""
    inside = np.flatnonzero(m.container >= 0)
    shared = inside[m.head[inside] == m.head[m.container[inside]]]
    places = np.zeros(len(m), np.int64)
    places[inside] = 1
    places[m.container[shared]] += 2
    places[shared] = 4
    names = ("outermost", "inside", "outermost, wider", "inside, wider", "narrower")
    return Column.named(places, names)


@pair_atom("stacking")
def stack(p: Pairs) -> Values:
    """How the first pass of a stacked system clustered the two."""
    return membership(p, np.full(len(p.mentions), -1) if p.first_pass is None else p.first_pass)


def membership(p: Pairs, groups: Ints) -> Column:
    """Which of two mentions belongs to a group (-1 is none), and whether to the same one."""
    antecedent, anaphor = p.both(groups)
    values = (antecedent >= 0) + 2 * (anaphor >= 0) + ((antecedent == anaphor) & (anaphor >= 0))
    return Column.named(values, ("neither", "antecedent only", "anaphor only", "different", "same"))

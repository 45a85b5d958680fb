"""UD's features, a treebank's own tags, and matches that hold across inflections."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from itertools import takewhile

import numpy as np

from featcoref.classical.features import agreement
from featcoref.classical.features.dependency import governor, word
from featcoref.classical.features.registry import cached, mention_atom, pair_atom
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import MISSING, Buckets, Column, Ints, Values, codes_of
from featcoref.classical.mentions.pairs import Pairs
from featcoref.core.document import morphology
from featcoref.languages.language import Kind

_LETTERS = Buckets(0, 1, 2, 3, 4, 6)
_PREFIXES = (1, 2, 3, 4, 6)


def _cells(cells: Sequence[str], tokens: Ints) -> list[str]:
    return [(cells[token] if token >= 0 else "") or MISSING for token in tokens.tolist()]


@cached
def _features(m: Mentions) -> list[Mapping[str, str]]:
    return list(map(morphology, _cells(m.tokens.layer("feats"), word(m))))


@mention_atom("morphology")
def feats(m: Mentions) -> Values:
    """All the UD features of its word."""
    return _cells(m.tokens.layer("feats"), word(m))


@mention_atom("morphology")
def governor_feats(m: Mentions) -> Values:
    """All the UD features of its governor."""
    return _cells(m.tokens.layer("feats"), governor(m))


@mention_atom("morphology")
def case(m: Mentions) -> Values:
    """Its UD case."""
    return [features.get("Case", MISSING) for features in _features(m)]


@mention_atom("morphology")
def xpos(m: Mentions) -> Values:
    """The treebank's own tag of its word."""
    return _cells(m.tokens.layer("tags"), word(m))


@mention_atom("morphology")
def xpos_start(m: Mentions) -> Values:
    """The first two letters of its treebank tag, which mostly give the kind of word."""
    return [tag[:2] for tag in _cells(m.tokens.layer("tags"), word(m))]


@mention_atom("morphology")
def suffix(m: Mentions) -> Values:
    """What its head has beyond the letters that it shares with its lemma."""
    lemma, lower = m.tokens.lemma.show, m.text.lower

    def beyond(form: str, base: str) -> str:
        shared = sum(1 for _ in takewhile(bool, map(str.__eq__, form, base)))
        return form[shared:][-3:] or MISSING

    return [beyond(lower[head], lemma(head).lower()) for head in m.head.tolist()]


@mention_atom("morphology")
def stem_length(m: Mentions) -> Values:
    """The letters of its head's stem."""
    return _LETTERS(np.array([len(profile.stem) for profile in m.profiles], np.int64))


@mention_atom("dependency")
def adposition(m: Mentions) -> Values:
    """The word that marks its case."""
    relations, below = m.tokens.dependencies.relations, m.tokens.arcs.children
    markers = (
        next((d for d in below(token) if relations[d].startswith("case")), -1)
        for token in word(m).tolist()
    )
    return m.tokens.lower.take(np.fromiter(markers, np.int64, len(m)))


@pair_atom("morphology")
def person_agreement(p: Pairs) -> Values:
    """Whether they are of one person."""
    return p.same(agreement.person(p.mentions).values)


@cached
def _prefixes(m: Mentions) -> list[Ints]:
    """For each length, codes of the stems' beginnings. A shorter stem matches no other."""
    stems = [profile.stem for profile in m.profiles]
    lengths, unlike = np.array(list(map(len, stems))), -1 - np.arange(len(m))
    return [
        np.where(lengths >= size, codes_of([stem[:size] for stem in stems]), unlike)
        for size in _PREFIXES
    ]


@pair_atom("string")
def shared_prefix(p: Pairs) -> Values:
    """How many letters the stems of the heads begin with in common."""
    shared = np.sum([p.same(codes) for codes in _prefixes(p.mentions)], axis=0)
    return Column.named(shared, ("0", "1", "2", "3", "4–5", "6+"))


@cached
def _letters(m: Mentions) -> list[str]:
    """A noun's lemmas run together, as far as its head; nothing for a pronoun."""
    lemma, ignorable = m.tokens.lemma.show, m.language.tags.ignorable
    kept = ["" if tag in ignorable else lemma(i).lower() for i, tag in enumerate(m.text.tags)]
    rows = zip(m.start.tolist(), m.head.tolist(), (m.kind <= Kind.NOMINAL).tolist(), strict=True)
    return ["".join(kept[start : head + 1]) if is_noun else "" for start, head, is_noun in rows]


class Letters(IntEnum):
    """Where the letters of the shorter of two nouns are found in the other."""

    NONE = 0
    SAME = 1
    ANAPHOR_ENDS = 2
    ANAPHOR_BEGINS = 3
    ANAPHOR_IS_INSIDE = 4
    ANTECEDENT_ENDS = 5
    ANTECEDENT_BEGINS = 6
    ANTECEDENT_IS_INSIDE = 7


def _containment(antecedent: str, anaphor: str) -> Letters:
    if antecedent == anaphor:
        return Letters.SAME
    if len(anaphor) > 1 and anaphor in antecedent:
        if antecedent.endswith(anaphor):
            return Letters.ANAPHOR_ENDS
        return (
            Letters.ANAPHOR_BEGINS if antecedent.startswith(anaphor) else Letters.ANAPHOR_IS_INSIDE
        )
    if len(antecedent) > 1 and antecedent in anaphor:
        if anaphor.endswith(antecedent):
            return Letters.ANTECEDENT_ENDS
        if anaphor.startswith(antecedent):
            return Letters.ANTECEDENT_BEGINS
        return Letters.ANTECEDENT_IS_INSIDE
    return Letters.NONE


@pair_atom("string")
def letters_match(p: Pairs) -> Values:
    """Whether the letters of one are part of the other's, as a word is of its compound."""
    letters, values = _letters(p.mentions), np.zeros(len(p), np.int64)
    rows = np.flatnonzero(np.logical_and(*p.both(p.mentions.kind <= Kind.NOMINAL)))
    ends = zip(p.antecedent[rows].tolist(), p.anaphor[rows].tolist(), strict=True)
    values[rows] = [_containment(letters[first], letters[second]) for first, second in ends]
    return Column.enumerated(values, Letters)

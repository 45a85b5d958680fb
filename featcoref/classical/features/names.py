"""The parts of names, and the spelling of heads."""

from enum import IntEnum

import numpy as np

from featcoref.classical.features import agreement
from featcoref.classical.features.registry import cached, mention_atom, pair_atom
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Column, Values, codes_of
from featcoref.classical.mentions.pairs import Pairs
from featcoref.languages.language import Kind

_ROOT = 5  # letters


class Names(IntEnum):
    """How the parts of two names compare."""

    NONE = 0
    SAME = 1
    LAST_PART = 2  # Voss, of Clara Voss
    FIRST_PART = 3
    INNER_PART = 4
    GIVEN_NAMES_CLASH = 5  # Henrik Voss and Clara Voss
    LAST_NAMES_CLASH = 6
    OVERLAP = 7


@cached
def _runs(m: Mentions) -> list[tuple[str, ...]]:
    """For a name, the run of proper nouns that ends at its head."""
    runs, proper, tags = [tuple[str, ...]()] * len(m), m.language.tags.proper, m.text.tags
    for index in np.flatnonzero(m.kind == Kind.NAME).tolist():
        first = head = int(m.head[index])
        while first > m.spans[index][0] and tags[first - 1] in proper:
            first -= 1
        runs[index] = tuple(m.text.lower[first : head + 1])
    return runs


@cached
def _untitled(m: Mentions) -> list[tuple[str, ...]]:
    titles = m.language.titles
    return [tuple(word for word in run if word not in titles) or run for run in _runs(m)]


def _relation(first: tuple[str, ...], second: tuple[str, ...]) -> Names:
    short, long = sorted((first, second), key=len)
    if short == long:
        return Names.SAME
    if set(short) <= set(long):
        if short[-1] == long[-1]:
            return Names.LAST_PART
        return Names.FIRST_PART if short[0] == long[0] else Names.INNER_PART
    if short[-1] == long[-1]:
        return Names.GIVEN_NAMES_CLASH
    if short[0] == long[0]:
        return Names.LAST_NAMES_CLASH
    return Names.NONE if set(short).isdisjoint(long) else Names.OVERLAP


@pair_atom("names")
def name_parts(p: Pairs) -> Values:
    """How two names compare without titles: one part of the other, or other given names."""
    names, values = _untitled(p.mentions), np.zeros(len(p), np.int64)
    rows = np.flatnonzero(np.logical_and(*p.both(p.mentions.kind == Kind.NAME)))
    ends = zip(p.antecedent[rows].tolist(), p.anaphor[rows].tolist(), strict=True)
    values[rows] = [_relation(names[first], names[second]) for first, second in ends]
    return Column.enumerated(values, Names)


@mention_atom("names")
def name_form(m: Mentions) -> Values:
    """For a name, its number of parts up to three, and whether it has a title."""
    forms = [
        f"{min(len(bare), 3)}{' with title' if len(bare) < len(run) else ''}"
        for run, bare in zip(_runs(m), _untitled(m), strict=True)
    ]
    return Column.labelled(forms)


def _casing(word: str) -> str:
    if word[:1].isupper():
        return "capitals" if word.isupper() and len(word) > 1 else "capital"
    return "digits" if word[:1].isdigit() else "lower"


@mention_atom("names")
def casing(m: Mentions) -> Values:
    """How its head is written: in lower case, with a capital, in capitals or in digits."""
    return Column.labelled([_casing(m.text.words[head]) for head in m.head.tolist()])


@mention_atom("names")
def ending(m: Mentions) -> Values:
    """The last three letters of its head's stem."""
    return [profile.stem[-3:] for profile in m.profiles]


@cached
def _roots(m: Mentions) -> np.ndarray:
    return codes_of([profile.stem[:_ROOT] for profile in m.profiles])


@pair_atom("names")
def root_match(p: Pairs) -> Values:
    """Whether the heads differ, but begin with the same five letters."""
    return p.same(_roots(p.mentions)) & ~p.same(agreement.stem(p.mentions).values)

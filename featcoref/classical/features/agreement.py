"""What kind of thing a mention names, and whether two mentions could name the same."""

from collections.abc import Callable

import numpy as np

from featcoref.classical.features.registry import cached, mention_atom, pair_atom
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import MISSING, Bools, Buckets, Column, Ints, Values
from featcoref.classical.mentions.pairs import Pairs
from featcoref.languages.language import Animacy, Gender, Kind, Number

_RANKS = Buckets(0, 1, 2, 3, 4, 6, 10)


@mention_atom("agreement")
def kind(m: Mentions) -> Values:
    """Name, nominal, pronoun or lone demonstrative."""
    return Column.enumerated(m.kind, Kind)


@mention_atom("agreement")
def pronoun(m: Mentions) -> Values:
    """Whether it is a personal, possessive or reflexive pronoun."""
    return m.kind == Kind.PRONOUN


@mention_atom("agreement")
def pronoun_form(m: Mentions) -> Values:
    """A pronoun as written."""
    return m.tokens.form.take(np.where(m.kind == Kind.PRONOUN, m.head, -1))


@mention_atom("agreement")
def category(m: Mentions) -> Values:
    """A pronoun's subject form, or else the kind."""
    return Column.labelled(
        [p.stem if p.kind >= Kind.PRONOUN else _KIND_NAMES[p.kind] for p in m.profiles]
    )


_KIND_NAMES = [member.name.lower() for member in Kind]


@mention_atom("agreement")
def shape(m: Mentions) -> Values:
    """A pronoun's subject form and case, or else the kind and the class of determiner."""
    name = category(m).show
    return Column.labelled([f"{name(i)} {p.determiner}".rstrip() for i, p in enumerate(m.profiles)])


@mention_atom("agreement")
def determiner(m: Mentions) -> Values:
    """The class of determiner, or a pronoun's case."""
    return Column.labelled([profile.determiner or MISSING for profile in m.profiles])


@mention_atom("agreement")
def stem(m: Mentions) -> Values:
    """The head in lower case, without its inflection."""
    return [profile.stem for profile in m.profiles]


@mention_atom("agreement")
def noun_class(m: Mentions) -> Values:
    """The head's broad class, such as person or time."""
    return Column.labelled([profile.noun_class for profile in m.profiles])


@mention_atom("agreement")
def coordinated(m: Mentions) -> Values:
    """Whether it joins nouns with a conjunction."""
    return np.array([profile.coordinated for profile in m.profiles], np.bool_)


@mention_atom("agreement")
def person(m: Mentions) -> Values:
    """First, second or third person."""
    return np.array([profile.person for profile in m.profiles], np.int64)


@mention_atom("agreement")
def gender(m: Mentions) -> Values:
    """Gender, from the pronoun, a title or the word lists."""
    return Column.enumerated([profile.gender for profile in m.profiles], Gender)


@mention_atom("agreement")
def overt_gender(m: Mentions) -> Values:
    """Gender from the pronoun or a title alone, as in the 2012 system."""
    genders = [
        int(m.language.published_gender(part.text, *span, head))
        for part in m.parts
        for span, head in zip(part.spans, part.head.tolist(), strict=True)
    ]
    return Column.enumerated(genders, Gender)


@mention_atom("agreement")
def number(m: Mentions) -> Values:
    """Singular, plural or unknown."""
    return Column.enumerated([profile.number for profile in m.profiles], Number)


@mention_atom("agreement")
def animacy(m: Mentions) -> Values:
    """Animate, inanimate or unknown."""
    return Column.enumerated([profile.animacy for profile in m.profiles], Animacy)


# Rows and columns are values, of which 0 is unknown.
_VERDICTS = np.array([[0 if not (a and b) else 1 + (a != b) for b in range(4)] for a in range(4)])


def _agree(p: Pairs, values: Ints) -> Column:
    verdicts = _VERDICTS.ravel()[4 * values[p.antecedent] + values[p.anaphor]]
    return Column.named(verdicts, ("unknown", "agree", "clash"))


@pair_atom("agreement")
def gender_agreement(p: Pairs) -> Values:
    """Whether the genders agree, clash or are unknown."""
    return _agree(p, gender(p.mentions).values)


@pair_atom("agreement")
def number_agreement(p: Pairs) -> Values:
    """Whether the numbers agree, clash or are unknown."""
    return _agree(p, number(p.mentions).values)


@pair_atom("agreement")
def animacy_agreement(p: Pairs) -> Values:
    """Whether the two agree in animacy, clash or are unknown."""
    return _agree(p, animacy(p.mentions).values)


@cached
def _compatibility(m: Mentions) -> tuple[Ints, Bools, Ints]:
    """Each mention's class of agreement; which mentions fit each class; and running counts."""
    traits = np.stack([column(m).values for column in (person, gender, number, animacy)])
    _, first, classes = np.unique([64, 16, 4, 1] @ traits, return_index=True, return_inverse=True)
    one, other = traits[:, first, None], traits[:, None, first]
    fits = ((one == other) | (one == 0) | (other == 0)).all(axis=0)[:, classes]
    return classes * len(m), fits.ravel(), fits.cumsum(axis=1, dtype=np.int32).ravel()


@pair_atom("agreement")
def compatible(p: Pairs) -> Values:
    """Whether nothing clashes in person, gender, number or animacy."""
    row, fits, _ = _compatibility(p.mentions)
    return fits[row[p.anaphor] + p.antecedent]


@pair_atom("agreement")
def compatible_rank(p: Pairs) -> Values:
    """The antecedent's rank, going back, among mentions that fit the anaphor; else 0."""
    row, _, counts = _compatibility(p.mentions)
    start = row[p.anaphor]
    steps = np.abs(counts[start + p.anaphor] - counts[start + p.antecedent])
    return _RANKS(steps * compatible(p).values)


@cached
def _fitting(m: Mentions, wanted: Callable[[Mentions], Bools]) -> tuple[Bools, Ints]:
    """For each class of agreement, the wanted mentions that fit it, and counts of those before."""
    counted = _compatibility(m)[1].reshape(-1, len(m)) & wanted(m)
    return counted.ravel(), (counted.cumsum(axis=1, dtype=np.int32) - counted).ravel()


def rank_among(p: Pairs, wanted: Callable[[Mentions], Bools]) -> Ints:
    """The antecedent's rank, going back, among the wanted mentions that fit the anaphor; else 0."""
    counted, before = _fitting(p.mentions, wanted)
    start = _compatibility(p.mentions)[0][p.anaphor]
    steps = np.abs(before[start + p.anaphor] - before[start + p.antecedent])
    return np.asarray(steps * counted[start + p.antecedent])


def _is_outermost_noun(m: Mentions) -> Bools:
    return (m.kind <= Kind.NOMINAL) & (m.container < 0)


@pair_atom("agreement")
def noun_rank(p: Pairs) -> Values:
    """The antecedent's rank, going back, among outermost nouns and names that fit the anaphor."""
    return _RANKS(rank_among(p, _is_outermost_noun))

"""Hard constraints: attributes on which the mentions of an entity must agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from featcoref.classical.features import speaker
from featcoref.classical.features.registry import cached
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Bools, Ints
from featcoref.languages.language import Kind, Number, Profile
from featcoref.languages.universal import pronoun_forms

_GROUP = -1


@dataclass(frozen=True, slots=True)
class Constraints:
    """No cluster holds two different marks of one attribute. A barred mention has no link."""

    marks: Ints  # (attributes, mentions); 0 where a mention leaves the attribute open
    barred: Bools

    @classmethod
    def joined(cls, parts: Sequence["Constraints"]) -> "Constraints":
        """Concatenate the constraints of several documents."""
        rows = max(len(part.marks) for part in parts)
        marks = [np.pad(part.marks, ((0, rows - len(part.marks)), (0, 0))) for part in parts]
        return cls(np.hstack(marks), np.concatenate([part.barred for part in parts]))


def _sex(profile: Profile) -> int:
    if profile.kind == Kind.PRONOUN and profile.gender:
        return profile.gender
    return _GROUP if profile.kind == Kind.NAME and profile.coordinated else 0


@cached
def marks(m: Mentions) -> Ints:
    """The marks of gender and of speaker, shaped (attributes, mentions).

    An entity is *he*, *she*, *it* or a list of names; and it is at most one speaker's *I*.
    Under UD's rules a gender may be a noun's and not an entity's, so ``clashes`` replace it.
    """
    is_i = [profile.person == 1 and profile.number == Number.SINGULAR for profile in m.profiles]
    unquoted = m.tokens.quotation[0][m.head] < 0
    sexes = [0] * len(m) if m.language.is_universal else list(map(_sex, m.profiles))
    return np.array([sexes, speaker.speakers(m) * is_i * unquoted, *clashes(m)], np.int64)


@cached
def clashes(m: Mentions) -> Ints:
    """The marks that keep apart the pronouns which a corpus never joins."""
    learnt = m.parts[0].tokens.scheme.clashes
    each = (pronoun_forms.marks(learnt, part.text, part.spans) for part in m.parts)
    facts = [list(chain(*fact)) for fact in zip(*each, strict=True)]
    return np.array(facts, np.int64).reshape(len(learnt), len(m))


@cached
def guards(m: Mentions) -> Constraints:
    """The constraints of the language's guards, such as that an entity has one given name."""
    if m.language.guards is None:
        return Constraints(np.zeros((0, len(m)), np.int64), np.zeros(len(m), np.bool_))
    each = [m.language.guards(part.text, part.spans) for part in m.parts]
    facts = zip(*(found.marks for found in each), strict=True)
    barred = chain.from_iterable(found.barred for found in each)
    marks = np.array([list(chain(*fact)) for fact in facts], np.int64)
    return Constraints(marks, np.fromiter(barred, np.bool_))

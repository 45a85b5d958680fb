"""What a mention's own words say about its referent."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from featcoref.languages.en.treebank import NOUNS, PROPER, TAGS
from featcoref.languages.en.words import WordLists
from featcoref.languages.language import Animacy, Gender, Kind, Number, Profile, Text

_OTHER_PRONOUN = Profile(
    Kind.PRONOUN,
    3,
    Gender.UNKNOWN,
    Number.UNKNOWN,
    Animacy.UNKNOWN,
    "subject",
    "one",
    "pronoun",
    False,
)
_NUMBERS = {
    "NN": Number.SINGULAR,
    "NNP": Number.SINGULAR,
    "NNS": Number.PLURAL,
    "NNPS": Number.PLURAL,
}


def profile(lists: WordLists, text: Text, start: int, end: int, head: int) -> Profile:
    """The profile of the mention ``start:end``."""
    word, tag, tags = text.lower[head], text.tags[head], text.tags
    if tag in TAGS.pronoun or (end - start == 1 and word in lists.pronouns and tag == "XX"):
        if tag == "PRP$" and word == "her":
            return lists.pronouns["her"]._replace(determiner="possessive")
        pronoun = lists.pronouns.get(word, _OTHER_PRONOUN)
        if "CC" not in tags[start:end]:
            return pronoun
    if end - start == 1 and word in lists.pointers:
        return lists.pointers[word]
    coordinated = _is_coordinated(tags, start, end, head)
    number = Number.PLURAL if coordinated else _NUMBERS.get(tag, Number.UNKNOWN)
    stem = _singular(lists, word) if tag in ("NNS", "NNPS") else word
    gender, animacy, noun_class = _meaning(lists, text, start, head, stem)
    return Profile(
        Kind.NAME if tag in PROPER else Kind.NOMINAL,
        3,
        Gender.UNKNOWN if number == Number.PLURAL else gender,
        number,
        animacy,
        _determiner(lists, text, start, head),
        stem,
        noun_class,
        coordinated,
    )


def _is_coordinated(tags: Sequence[str], start: int, end: int, head: int) -> bool:
    """Whether nouns are joined at the top of the phrase, before any preposition or clause."""
    seen_noun = False
    for tag in tags[start:end]:
        if tag == "CC" and seen_noun:
            return True
        if seen_noun and tag in ("IN", "TO", "WDT", "WP", "WRB", "VBG", "VBN", "-LRB-", "POS"):
            return False
        seen_noun = seen_noun or tag in NOUNS or tag == "PRP"
    return False


def _singular(lists: WordLists, noun: str) -> str:
    if noun in lists.irregular_plurals:
        return lists.irregular_plurals[noun]
    if noun.endswith("ies") and len(noun) > 4:
        return noun[:-3] + "y"
    if noun.endswith(("ches", "shes", "sses", "xes")):
        return noun[:-2]
    return noun.removesuffix("s") or noun


def _determiner(lists: WordLists, text: Text, start: int, head: int) -> str:
    if text.tags[start] == "PRP$" or "POS" in text.tags[start:head]:
        return "possessive"
    if text.tags[start] == "CD" and start < head:
        return "numeral"
    return lists.determiners.get(text.lower[start], "bare")


class _Meaning(NamedTuple):
    gender: Gender
    animacy: Animacy
    noun_class: str


def _meaning(lists: WordLists, text: Text, start: int, head: int, stem: str) -> _Meaning:
    tags = text.tags
    if tags[head] in PROPER:
        first = head
        while first > start and tags[first - 1] in PROPER:
            first -= 1
        return _name_meaning(lists, tuple(text.lower[first : head + 1]), text.lower[start] == "the")
    if tags[head] == "CD":
        is_year = len(stem) == 4 and stem[0] in "12"
        return _Meaning(Gender.NEUTER, Animacy.INANIMATE, "time" if is_year else "quantity")
    return _noun_meaning(lists, stem) if tags[head] in NOUNS else _UNKNOWN


_UNKNOWN = _Meaning(Gender.UNKNOWN, Animacy.UNKNOWN, "unknown")


@lru_cache(maxsize=1 << 13)
def _noun_meaning(lists: WordLists, noun: str) -> _Meaning:
    noun_class = lists.lexicon.noun_class(noun)
    if noun in lists.masculine_nouns or noun in lists.feminine_nouns:
        gender = Gender.MASCULINE if noun in lists.masculine_nouns else Gender.FEMININE
        return _Meaning(gender, Animacy.ANIMATE, "person")
    if noun_class == "person" or noun in lists.titles or noun in lists.somebody:
        return _Meaning(Gender.UNKNOWN, Animacy.ANIMATE, "person")
    if not noun_class or noun_class in ("animal", "group"):  # a dog or a team can be either
        return _Meaning(Gender.UNKNOWN, Animacy.UNKNOWN, noun_class or "unknown")
    noun_class = "time" if noun in lists.time_nouns else noun_class
    return _Meaning(Gender.NEUTER, Animacy.INANIMATE, noun_class)


@lru_cache(maxsize=1 << 13)
def _name_meaning(lists: WordLists, words: tuple[str, ...], has_article: bool) -> _Meaning:
    """What a name refers to: by title, as a known name, by given name, or by its last noun."""
    common = _noun_meaning(lists, words[-1])
    if words[-1] in lists.name_heads or words[-1] in lists.time_nouns:
        known_class = lists.lexicon.noun_class(" ".join(words[-2:]).capitalize())
        return _Meaning(Gender.NEUTER, Animacy.INANIMATE, known_class or common.noun_class)
    given = [
        gender for word in words[-3:] if (gender := lists.lexicon.given_name(word)) is not None
    ]
    if words[0] in lists.titles:
        gender = _noun_meaning(lists, words[0]).gender or (given[0] if given else Gender.UNKNOWN)
        return _Meaning(gender, Animacy.ANIMATE, "person")
    known_class = lists.lexicon.noun_class(" ".join(words[-2:]).capitalize())
    if known_class in ("location", "object", "group"):
        if given and len(words) == 1:  # Virginia, Jordan
            return _Meaning(Gender.UNKNOWN, Animacy.UNKNOWN, f"person or {known_class}")
        return _Meaning(Gender.NEUTER, Animacy.INANIMATE, known_class)
    if not has_article and (given or known_class == "person"):
        return _Meaning(given[0] if given else Gender.UNKNOWN, Animacy.ANIMATE, "person")
    if has_article or len(words) > 1:
        return common
    return _Meaning(Gender.UNKNOWN, Animacy.UNKNOWN, known_class or "unknown")


def published_gender(lists: WordLists, text: Text, start: int, end: int, head: int) -> Gender:
    """The 2012 system's gender, without its list of counts: by pronoun, else by title."""
    if end - start == 1 and text.lower[head] in lists.pronouns:
        return lists.pronouns[text.lower[head]].gender
    title = text.lower[start].rstrip(".")
    if title in ("mrs", "ms", "miss"):
        return Gender.FEMININE
    return Gender.MASCULINE if title == "mr" else Gender.UNKNOWN


def alias_keys(lists: WordLists, words: Sequence[str], entity_type: str) -> tuple[str, str]:
    """What a name is compared by, and the initials that may stand for it.

    A person goes by the last word; anything else by its letters, less *the*, *Inc.* and full stops.
    """
    parts = [word.replace(".", "") for word in words if word not in ("'s", "'", ",", ".")]
    if entity_type == "PERSON":
        return "".join(parts[-1:]), ""
    if len(parts) > 1 and parts[0].lower() == "the":
        del parts[0]
    if len(parts) > 1 and parts[-1].lower() in lists.company_suffixes:
        del parts[-1]
    initials = "".join([part[0] for part in parts if part[:1].isupper()])
    return " ".join(parts), initials if len(initials) > 1 else ""

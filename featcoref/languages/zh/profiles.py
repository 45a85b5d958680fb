"""What a mention's own words say about its referent. A token may be a word or a character."""

from collections.abc import Sequence

from featcoref.languages.language import Animacy, Gender, Kind, Number, Profile, Text
from featcoref.languages.zh.words import WordLists


def profile(lists: WordLists, text: Text, start: int, end: int, head: int) -> Profile:
    """The profile of the mention ``start:end``."""
    tag, whole = text.tags[head], "".join(text.lower[start:end])
    if pronoun := lists.pronouns.get(whole):
        owns = text.tags[end : end + 1] == ["DEG"] and pronoun.determiner == "subject"
        return pronoun._replace(determiner="possessive") if owns else pronoun
    word = _word_at(text, start, head)
    if whole in lists.pointers or (tag == "PN" and word == whole):
        kind = Kind.DEMONSTRATIVE if whole in lists.pointers else Kind.PRONOUN
        unknown = Gender.UNKNOWN, Number.UNKNOWN, Animacy.UNKNOWN
        return Profile(kind, 3, *unknown, "", whole, "pronoun", False)
    stem = word.removesuffix("们").removesuffix("們") or word
    noun_class, gender = _noun_class(lists, stem, tag), _gender(lists, stem)
    coordinated = _is_coordinated(text, start, end)
    number = Number.PLURAL if coordinated or stem != word else _number(lists, text, start, head)
    animacies = {"person": Animacy.ANIMATE, "unknown": Animacy.UNKNOWN, "group": Animacy.UNKNOWN}
    return Profile(
        Kind.NAME if tag == "NR" else Kind.NOMINAL,
        3,
        Gender.UNKNOWN if number == Number.PLURAL else gender,
        number,
        animacies.get(noun_class, Animacy.INANIMATE),
        _determiner(lists, text, start, head),
        stem,
        noun_class,
        coordinated,
    )


def _word_at(text: Text, start: int, head: int) -> str:
    """The head. Lone characters with one tag are taken as the word that they spell."""
    first, most = head, 3 if text.tags[head] == "NR" else 2
    while (
        first > max(start, head + 1 - most)
        and len(text.lower[first - 1]) == len(text.lower[first]) == 1
        and text.tags[first - 1] == text.tags[head]
    ):
        first -= 1
    return "".join(text.lower[first : head + 1])


def _gender(lists: WordLists, noun: str) -> Gender:
    if noun.endswith(lists.masculine_endings):
        return Gender.MASCULINE
    return Gender.FEMININE if noun.endswith(lists.feminine_endings) else Gender.UNKNOWN


def _noun_class(lists: WordLists, noun: str, tag: str) -> str:
    if tag == "NT":
        return "time"
    by_ending = (name for name, endings in lists.class_endings.items() if noun.endswith(endings))
    is_named = tag == "NR" and len(noun) <= 3 and noun[:1] in lists.surnames
    return "person" if is_named or _gender(lists, noun) else next(by_ending, "unknown")


def _is_coordinated(text: Text, start: int, end: int) -> bool:
    """Whether nouns are joined after the last 的, where they are no mere modifiers."""
    for token in range(end - 1, start, -1):
        if text.tags[token] in ("DEG", "DEC"):
            break
        if text.tags[token] == "CC" or text.words[token] == "、":
            return True
    return False


def _number(lists: WordLists, text: Text, start: int, head: int) -> Number:
    """A mention's number. Nouns do not inflect: only a name, numeral or determiner shows it."""
    for token in range(head - 1, start - 1, -1):
        word, tag = text.lower[token], text.tags[token]
        if tag in ("DEG", "DEC"):
            break
        if word in lists.plural_words or (tag == "CD" and word[:1] != "一"):
            return Number.PLURAL
        if tag in ("CD", "DT"):
            return Number.SINGULAR
    return Number.SINGULAR if text.tags[head] == "NR" else Number.UNKNOWN


def _determiner(lists: WordLists, text: Text, start: int, head: int) -> str:
    if known := lists.determiners.get(text.lower[start]):
        return known
    if "DEG" in text.tags[start:head] or text.tags[start] == "PN":
        return "possessive"
    return "numeral" if text.tags[start] == "CD" and start < head else "bare"


def published_gender(lists: WordLists, text: Text, start: int, end: int, head: int) -> Gender:
    """The 2012 system's gender: by pronoun, else by title or kinship term."""
    whole = "".join(text.lower[start:end])
    return lists.pronouns[whole].gender if whole in lists.pronouns else _gender(lists, whole)


def alias_keys(lists: WordLists, words: Sequence[str], entity_type: str) -> tuple[str, str]:
    """A name less its 公司, and the first characters of its words: 北京 大学 is also 北大."""
    name = "".join(words)
    if entity_type == "PERSON":
        return name, ""
    suffix = next((ending for ending in lists.company_suffixes if name.endswith(ending)), "")
    initials = "".join(word[:1] for word in words)
    return name.removesuffix(suffix) or name, initials if 1 < len(initials) < len(name) else ""

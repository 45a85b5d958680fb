"""Constraints against plain errors: two people as one, one as many, or a title as a person."""

from collections.abc import Collection, Sequence

from featcoref.core.document import Span
from featcoref.languages.en.profiles import profile, published_gender
from featcoref.languages.en.rewriting import name_of
from featcoref.languages.en.treebank import PROPER, TAGS
from featcoref.languages.en.words import WordLists
from featcoref.languages.language import Animacy, Gender, Guards, Kind, Number, Text

_PLURAL_TAGS = ("NNS", "NNPS")


def guards(lists: WordLists, text: Text, spans: Sequence[Span]) -> Guards:
    """The constraints that an entity has one given name, one number, and one sex."""
    names, numbers, sexes = dict[int, tuple[str, ...]](), [0] * len(spans), [0] * len(spans)
    people, many_from = set[tuple[str, ...]](), _first_plural(text)
    for index, (start, end) in enumerate(spans):
        if end - start == 1 and text.tags[start] in TAGS.pronoun:
            numbers[index], sexes[index] = _of_pronoun(lists, text.lower[start], start > many_from)
        elif PROPER.isdisjoint(text.tags[start:end]) or not (name := name_of(text, start, end)):
            continue
        elif "CC" in text.tags[name.start : name.end]:
            numbers[index] = name.number if name.number == Number.PLURAL else 0
        elif name.kind == Kind.NAME and "of" not in text.lower[name.start : name.end]:
            first = name.end - 1
            while first > name.start and text.tags[first - 1] in PROPER:
                first -= 1
            names[index] = _untitled(lists, text.lower[first : name.end])
            with_article = first - (first > start and text.lower[first - 1] == "the")
            bearer = profile(lists, text, with_article, name.end, name.end - 1)
            if (bearer.animacy, bearer.number) == (Animacy.ANIMATE, Number.SINGULAR):
                people.add(names[index])
                sexes[index] = published_gender(lists, text, first, name.end, name.end - 1)
    surnames = {name[-1] for name in people if len(name) > 1}
    people |= {name for name in names.values() if name and name[-1] in surnames}
    given, values = _given_names(lists, people), [0] * len(spans)
    for index, parts in names.items():
        if parts in people:
            values[index], numbers[index] = given.get(parts, 0), Number.SINGULAR
    return Guards([values, numbers, sexes], [_is_title(lists, text, *span) for span in spans])


def _of_pronoun(lists: WordLists, word: str, may_be_many: bool) -> tuple[int, int]:
    """A pronoun's number and sex, where they are binding."""
    pronoun = lists.pronouns.get(word)
    if pronoun and pronoun.gender in (Gender.MASCULINE, Gender.FEMININE):
        return Number.SINGULAR, pronoun.gender
    is_plural = pronoun and pronoun.stem == "they" and may_be_many and word != "themself"
    return Number.PLURAL if is_plural else 0, 0


def _first_plural(text: Text) -> int:
    """Where the first plural noun or second name is. Before that, *they* is singular."""
    seen = set[str]()
    for token, tag in enumerate(text.tags):
        if tag in _PLURAL_TAGS:
            return token
        if tag in PROPER:
            is_new = text.lower[token] not in seen and text.tags[token - 1] not in PROPER
            if seen and is_new:
                return token
            seen.add(text.lower[token])
    return len(text.tags)


def _untitled(lists: WordLists, words: Sequence[str]) -> tuple[str, ...]:
    """A name from its given name on. Any common noun before that is taken for a title."""
    for place, word in enumerate(words):
        is_given = lists.lexicon.given_name(word) is not None
        is_title = word in lists.titles or (not is_given and lists.lexicon.noun_class(word))
        if not is_title or place == len(words) - 1:
            return tuple(words[place:])
    return ()


def _given_names(
    lists: WordLists, people: Collection[tuple[str, ...]]
) -> dict[tuple[str, ...], int]:
    """A number for each name's given name. *Chris* has *Christopher*'s, and an initial has none."""
    later_parts = {part for name in people for part in name[1:]}
    firsts = {
        name: name[0]
        for name in people
        if name[0].isalpha() and len(name[0]) > 1 and name[0] not in later_parts
        if len(name) > 1 or lists.lexicon.given_name(name[0]) is not None
    }
    in_full = sorted(set(firsts.values()), key=lambda word: (-len(word), word))
    number_of = {}
    for word in in_full:
        short = word.removesuffix("y").removesuffix("ie")
        number_of[word] = next(n for n, full in enumerate(in_full, 1) if full.startswith(short))
    return {name: number_of[word] for name, word in firsts.items()}


def _is_title(lists: WordLists, text: Text, start: int, end: int) -> bool:
    """Whether a span is a title, like *Captain* in *Captain Oster*."""
    if end == len(text.tags) or text.tags[end] not in PROPER or text.tags[end - 1] not in PROPER:
        return False
    word = text.lower[end - 1]
    return word in lists.titles or (end - start == 1 and lists.lexicon.noun_class(word) == "person")

"""What to call an entity, and how to put that where a pronoun stood."""

import re

from featcoref.languages.language import Kind, Name, Text
from featcoref.languages.zh.profiles import profile
from featcoref.languages.zh.treebank import NOUNS
from featcoref.languages.zh.words import WordLists

_WRAPPED = re.compile(r"(?<=[^ -~]) (?=[^ -~])")


def name_of(lists: WordLists, text: Text, start: int, end: int) -> Name | None:
    """A mention without its relative clause; ``None`` if it has no noun."""
    head = next((i for i in range(end - 1, start - 1, -1) if text.tags[i] in NOUNS), None)
    if head is None or "".join(text.lower[start:end]) in lists.pronouns:
        return None
    start = next((i + 1 for i in range(head - 1, start - 1, -1) if text.tags[i] == "DEC"), start)
    kind = Kind.NAME if text.tags[head] == "NR" else Kind.NOMINAL
    return Name(start, end, kind, profile(lists, text, start, end, head).number)


def substitute(
    lists: WordLists, text: Text, token: int, name: Name, spelt: str
) -> tuple[int, str] | None:
    """The end of the tokens to replace, and their replacement; ``None`` keeps the pronoun."""
    pronoun, first = (
        lists.pronouns.get(text.lower[token]),
        text.lower[name.start] if name.start < name.end else spelt,
    )
    if not pronoun or pronoun.person < 3 or pronoun.stem in ("自己", "双方"):
        return None
    if lists.determiners.get(first) == "universal":
        return None
    spelt = _WRAPPED.sub("", spelt)
    if first[0] == "一" and lists.determiners.get(first):  # 一位医生 is 这位医生 the second time
        spelt = "这" + spelt[1:]
    return token + 1, f"{spelt}的" if pronoun.determiner == "possessive" else spelt

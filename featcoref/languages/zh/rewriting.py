"""What to call an entity, and how to put that where a pronoun stood."""

import re

from featcoref.languages.language import Kind, Name, Text
from featcoref.languages.zh.profiles import profile
from featcoref.languages.zh.treebank import NOUNS
from featcoref.languages.zh.words import DETERMINERS, PRONOUNS

_WRAPPED = re.compile(r"(?<=[^ -~]) (?=[^ -~])")


def name_of(text: Text, start: int, end: int) -> Name | None:
    """A mention without its relative clause; ``None`` if it has no noun."""
    head = next((i for i in range(end - 1, start - 1, -1) if text.tags[i] in NOUNS), None)
    if head is None or "".join(text.lower[start:end]) in PRONOUNS:
        return None
    start = next((i + 1 for i in range(head - 1, start - 1, -1) if text.tags[i] == "DEC"), start)
    kind = Kind.NAME if text.tags[head] == "NR" else Kind.NOMINAL
    return Name(start, end, kind, profile(text, start, end, head).number)


def substitute(text: Text, token: int, name: Name, spelt: str) -> tuple[int, str] | None:
    """The end of the tokens to replace, and their replacement; ``None`` keeps the pronoun."""
    pronoun, first = PRONOUNS.get(text.lower[token]), text.lower[name.start]
    if not pronoun or pronoun.person < 3 or pronoun.stem in ("自己", "双方"):
        return None
    if DETERMINERS.get(first) == "universal":
        return None
    spelt = _WRAPPED.sub("", spelt)
    if first[0] == "一" and DETERMINERS.get(first):  # 一位医生 is 这位医生 the second time
        spelt = "这" + spelt[1:]
    return token + 1, spelt + "的" * (pronoun.determiner == "possessive")

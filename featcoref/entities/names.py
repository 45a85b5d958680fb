"""Proper names: finding one in a mention, and telling which are forms of one name."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from featcoref.core.coreference import Mention
from featcoref.core.document import Span
from featcoref.languages.language import EntityWords, Gender, Kind, Language, Text

PERSON, ORGANIZATION, PLACE = "person", "organization", "place"
_MOST_NAMESAKES = 40  # that share a word, beyond which it tells nothing
_MARRIED_OR_NOT = {"mrs", "miss"}
_OF_RELATIVES = {*_MARRIED_OR_NOT, "lady", "madam", "madame", "master"}  # of one family's name


class ProperName(NamedTuple):
    """A name in lower case. A personal one is taken apart; any other is only its ``parts``."""

    parts: tuple[str, ...]
    is_personal: bool
    type: str = ""
    title: str = ""
    generation: str = ""
    sex: Gender = Gender.UNKNOWN  # by its title
    likely_sex: Gender = Gender.UNKNOWN  # by that, or by its given name
    initials: str = ""
    has_surname: bool = False  # whether the last part is sure to be one

    @classmethod
    def of(
        cls, words: Sequence[str], lists: EntityWords, kind: str, may_be_personal: bool
    ) -> "ProperName":
        """Read the words of a name, whose entity has the type ``kind``, or one not known."""
        parts = [key for word in words if (key := _key(word))] or ["".join(words)]
        first = after_titles(parts, lists)
        title = parts[first - 1] if first and parts[first - 1] in lists.honorifics else ""
        is_company = len(parts) > 1 and parts[-1] in lists.company_suffixes
        if is_company or not (may_be_personal or (title and kind != PLACE)):
            parts = parts[len(parts) > 1 and parts[0] in lists.articles : len(parts) - is_company]
            capitals = (w[0] for w in words if w[0].isupper() and _key(w) in parts)
            initials = "".join(capitals).lower() if len(parts) > 1 else ""
            return cls(tuple(parts), False, ORGANIZATION if is_company else kind, initials=initials)
        generation = (
            parts.pop() if len(parts) - first > 1 and parts[-1] in lists.generations else ""
        )
        parts, sex = parts[first:], lists.honorifics.get(title, Gender.UNKNOWN)
        has_surname = len(parts) > 1 or title in lists.before_surnames
        given = None if has_surname and len(parts) == 1 else lists.given_name(parts[0])
        likely = sex or given or Gender.UNKNOWN
        return cls(tuple(parts), True, kind, title, generation, sex, likely, "", has_surname)

    def clashes(self, other: "ProperName") -> bool:
        """Whether no one person can have both names."""
        if not (self.is_personal and other.is_personal):
            return False
        are_full = min(len(self.parts), len(other.parts)) > 1
        return bool(
            (self.sex and other.sex and self.sex != other.sex)
            or {self.title, other.title} == _MARRIED_OR_NOT
            or (self.generation and other.generation and self.generation != other.generation)
            or (
                are_full and self.parts[-1] not in other.parts and other.parts[-1] not in self.parts
            )
        )

    def is_form_of(self, full: "ProperName") -> bool:
        """Whether this says no more than ``full``: *Voss* or *Dr Voss*, of *Clara Voss*."""
        if not full.is_personal:
            is_start = full.parts[: len(self.parts)] == self.parts
            is_firm = full.type == ORGANIZATION and self.type in (ORGANIZATION, "")
            is_acronym = self.parts == (full.initials,) and self.type != PERSON
            return (
                (self.parts == full.parts and not self.title)
                or (is_start and is_firm)
                or is_acronym
            )
        if (
            not self.is_personal
            or self.clashes(full)
            or self.generation not in ("", full.generation)
        ):
            return False
        if (
            full.title in _OF_RELATIVES and self.likely_sex != full.sex
        ):  # as Mrs John Pell's husband
            return False
        if self.parts == full.parts:
            return self.title in ("", full.title)
        rest, sexes = iter(full.parts), {self.likely_sex, full.likely_sex} - {Gender.UNKNOWN}
        is_within = all(any(p in (q, q[0]) for q in rest) for p in self.parts)
        is_other = self.title in _OF_RELATIVES and self.parts[0] != full.parts[0]
        is_other &= not self.title == full.title == "mrs"
        is_placed = self.parts[-1] == full.parts[-1] or not self.has_surname
        is_placed &= len(self.parts) == 1 or self.parts[0] in (full.parts[0], full.parts[0][0])
        return is_within and is_placed and not (self.title and (len(sexes) > 1 or is_other))


def _key(word: str) -> str:
    return unicodedata.normalize("NFC", word.lower()).replace(".", "").strip("-,'’\"")


def after_titles(parts: Sequence[str], lists: EntityWords) -> int:
    """Where a person's own name begins, after any office, role or honorific."""
    first, is_named = 0, False
    for place, word in enumerate(parts[:-1], 1):
        is_title = word in lists.offices or word in lists.honorifics
        is_named = not is_title and (is_named or lists.given_name(word) is not None)
        is_last = place == len(parts) - 1 and parts[-1] in lists.generations
        if (is_title or (lists.is_role(word) and not is_named)) and not is_last:
            first = place
        is_named |= word in lists.honorifics
    return first


def own_start(text: Text, span: Span, language: Language) -> int:
    """The token of a personal name at which its titles end."""
    tokens = [token for token in range(*span) if _key(text.words[token])] or [span[0]]
    return tokens[after_titles([_key(text.words[t]) for t in tokens], language.entity_words)]


def name_in(text: Text, mention: Mention, language: Language) -> Span | None:
    """The tokens of the name that a mention is, or that it has in apposition."""
    if language.tags.proper.isdisjoint(text.tags[mention.start : mention.end]):
        return None
    commas = [t for t in range(mention.start, mention.end) if text.words[t] in (",", "(")]
    found = _name_of(text, mention.start, mention.end, language)
    if found or not commas or not (later := _name_of(text, commas[0] + 1, mention.end, language)):
        return found
    is_whole = later[0] == commas[0] + 1 and (later[1] + 1 >= mention.end or later[1] in commas)
    first = language.name_of(text, mention.start, mention.end)
    return later if is_whole and first and first.end == commas[0] else None


def _name_of(text: Text, start: int, end: int, language: Language) -> Span | None:
    name, lists = language.name_of(text, start, end), language.entity_words
    if name is None or name.kind != Kind.NAME:
        return None
    proper = [t for t in range(name.start, name.end) if text.tags[t] in language.tags.proper]
    inside = text.lower[name.start : name.end]
    head_end = name.start + inside.index("of") if "of" in inside[1:] else name.end
    if not (before := [token for token in proper if token < head_end]):
        return None
    first, last = before[-1], proper[-1] + 1
    if last + 1 == name.end:  # as in Apollo 11, or Henry V
        last += text.words[last][0].isdigit() or text.words[last][0].isupper()
    is_one = text.lower[start] in lists.articles and lists.articles.isdisjoint(inside[1:])
    joins = (t for t in range(name.start, name.end) if text.lower[t] not in lists.particles)
    conjunctions = [t for t in joins if language.universal_tags.get(text.tags[t]) == "CCONJ"]
    if conjunctions and not is_one:  # as the Food and Drug Administration is
        return None
    for token in range(first - 1, name.start - 1, -1):
        is_capital = text.words[token][:1].isupper() and token > name.start
        if token in proper or is_capital or token in conjunctions:
            first = token
        elif text.lower[token] not in lists.particles:
            break
    if (
        last + 1 < end
        and text.words[last] == ","
        and _key(text.words[last + 1]) in lists.generations
    ):
        last += 2
    head = _key(text.words[before[-1]])
    is_title = head in lists.offices or (head in lists.honorifics and first == before[-1])
    is_title |= not any(map(str.isalnum, head))
    return None if is_title and lists.given_name(_key(text.words[first])) is None else (first, last)


def fullest(names: Collection[ProperName]) -> dict[ProperName, ProperName | None]:
    """For each name, the fullest of which it is a form; or ``None``, if there are several."""
    with_word = defaultdict[str, list[ProperName]](list)
    for name in names:
        for word in {*name.parts, name.initials}:
            with_word[word].append(name)
    fuller = {}
    for name in names:
        others = min((with_word[w] for w in name.parts if len(w) > 1), key=len, default=[])
        others = others if len(others) <= _MOST_NAMESAKES else []
        above = [one for one in others if one != name and name.is_form_of(one)]
        fuller[name] = [one for one in above if not one.is_form_of(name) or one > name]
    found: dict[ProperName, ProperName | None] = {}
    for name, above in fuller.items():
        tops = [one for one in above if not fuller[one]] or [name]
        found[name] = tops[0] if len(tops) == 1 else None
    return found

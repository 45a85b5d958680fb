"""What a text's words and a model's types say of each mention, before any is linked."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

from featcoref.core.coreference import Mention
from featcoref.core.document import Span
from featcoref.entities.names import ORGANIZATION, PERSON, PLACE, ProperName, name_in
from featcoref.entities.quotations import Quotations
from featcoref.languages.language import (
    Animacy,
    Gender,
    Language,
    Name,
    Number,
    Profile,
    Text,
)

Types = Mapping[str, float]  # the probabilities of those that are likely
_SEXES, _ACRONYMS = (Gender.MASCULINE, Gender.FEMININE), ("we", "it")
_TYPES = {"person": PERSON, "group": ORGANIZATION, "location": PLACE, "time": "time"}  # of nouns
_FORMS = {1: ("I", "we"), 2: ("you", "you"), 3: ("it", "they")}
_NUMBER = re.compile(r"([\dIVXLC]+|\W+)$")
_MAY_BE_PERSON = 0.2  # the share of its votes at which one word may be a person's name


@dataclass(slots=True)
class Facts:
    """One mention. Its ``form`` is name, noun, I, we, you, he (which covers she), it or they."""

    mention: Mention
    form: str
    core: Span  # its proper name, or else its phrase
    types: Types
    profile: Profile | None = None
    phrase: Name | None = None  # its noun phrase, without what trails it
    is_possessive: bool = False
    name: ProperName | None = None

    @property
    def is_pronoun(self) -> bool:
        """Whether it is a personal pronoun."""
        return self.form not in ("name", "noun")

    @property
    def case(self) -> str:
        """A pronoun's: subject, object, reflexive and so on."""
        return self.profile.determiner if self.profile else ""

    @property
    def number(self) -> Number:
        """Singular or plural, if its words say."""
        return self.profile.number if self.profile else Number.UNKNOWN

    @property
    def sex(self) -> Gender:
        """That of *he*, *she*, *the widow* or a name; otherwise unknown."""
        own = self.name.likely_sex if self.name else self.profile and self.profile.gender
        return own if own and own in _SEXES else Gender.UNKNOWN


class Reading:
    """One text, with its quotations and the facts of its mentions."""

    def __init__(self, text: Text, language: Language) -> None:
        self.text, self.language = text, language
        self.facts: dict[Mention, Facts] = {}
        self.firsts = {*text.document.sentence_starts, len(text.words)}
        for first in text.document.sentence_starts:  # a tagger may take "Has Odile" for one name
            is_proper = text.tags[first] in language.tags.proper
            if is_proper and text.lower[first] in language.entity_words.before_names:
                text.tags[first] = "X"
        inner = (token for token in range(len(text.words)) if token not in self.firsts)
        self.numerals = {t for t in inner if language.entity_words.is_numeral(text, t)}
        for token in self.numerals:  # which ends a name
            text.tags[token - 1 : token + 1] = [min(language.tags.proper)] * 2

    @cached_property
    def quotations(self) -> Quotations:
        """The text's quotations."""
        return Quotations.of(self.text, self.language)

    @cached_property
    def parties(self) -> dict[Mention, tuple[Span, str]]:
        """Each *I* and *you* whose quotation may have a speaker, with that and its form."""
        found, text, language = {}, self.text, self.language
        for span in self.quotations.outer if language.entity_words.speech_verbs else ():
            for token in (t for t in range(*span) if text.lower[t] in language.pronouns):
                form = self._facts(mention := Mention(token, token + 1), None).form
                if form in ("I", "you") and self.quotations.around(token) == span:
                    found[mention] = span, form
        return found

    def has_proper_noun(self, mention: Mention) -> bool:
        """Whether a mention may be a name."""
        return not self.language.tags.proper.isdisjoint(self.text.tags[mention.start : mention.end])

    def continues_name(self, token: int) -> bool:
        """Whether a token and the one before it are of one run of proper nouns."""
        tags = self.text.tags[token - 1 : token + 1]
        return token not in self.firsts and self.language.tags.proper.issuperset(tags)

    def runs(self) -> Iterator[Mention]:
        """The runs of proper nouns, for a model that finds no mentions that stand alone."""
        text, language = self.text, self.language
        edges = [token for token in range(len(text.words) + 1) if not self.continues_name(token)]
        for start, end in pairwise(edges):
            if text.tags[start] in language.tags.proper:
                start -= start > 0 and text.lower[start - 1] in language.entity_words.articles
                yield Mention(
                    start, end + ("".join(text.tags[end : end + 1]) in language.tags.possessive)
                )

    def people(self) -> Iterator[Mention]:
        """For such a model too, the phrases like *the doctor*, which may be speakers."""
        text, language = self.text, self.language
        for start in (
            t for t, word in enumerate(text.lower) if word in language.entity_words.articles
        ):
            ahead = range(start + 1, min(start + 4, len(text.words)))
            head = next((t for t in ahead if text.tags[t] in language.tags.noun), None)
            if head and language.profile(text, start, head + 1, head).noun_class == "person":
                yield Mention(start, head + 1)

    def is_surely_mention(self, run: Mention) -> bool:
        """Whether a run is a person, or has an article and is long or an acronym, and stands alone.

        Others are often modifiers, or pieces of names.
        """
        facts, text, nouns = self.facts[run], self.text, self.language.tags.noun
        beside = text.tags[max(run.start - 1, 0) : run.start] + text.tags[run.end : run.end + 1]
        is_distinct = run.end - run.start > 3 or text.words[run.end - 1].isupper()
        is_distinct &= text.lower[run.start] in self.language.entity_words.articles
        is_alone = facts.is_possessive or nouns.isdisjoint(beside)
        return bool(facts.name and (facts.name.type == PERSON or is_distinct) and is_alone)

    def is_false_name(self, facts: Facts) -> bool:
        """Whether a name of no type is common words whose case says nothing: *Mix and match*."""
        text, (start, end) = self.text, facts.core
        is_subject = not self.language.tags.verb.isdisjoint(text.tags[end : end + 1])
        opens = start in self.firsts and not (is_subject or facts.is_possessive)

        def is_plain(token: int, word: str) -> bool:
            is_unmarked = word.islower() or token in self._headings or (opens and token == start)
            return is_unmarked and bool(self.language.knows(word.lower()) or _NUMBER.match(word))

        is_untyped = facts.name is not None and not facts.name.type
        return is_untyped and all(map(is_plain, range(start, end), text.words[start:end]))

    @cached_property
    def _headings(self) -> set[int]:
        """The tokens of those sentences in which every long word has a capital."""
        words, spans = self.text.words, self.text.document.sentences()
        plain = (s for s in spans if not any(w.islower() and len(w) > 3 for w in words[slice(*s)]))
        return {t for start, end in plain if words[end - 1] not in ".!?" for t in range(start, end)}

    def is_dummy(self, facts: Facts) -> bool:
        """Whether a pronoun seems only to hold the place of a clause."""
        return facts.form == "it" and self.language.entity_words.is_dummy(self.text, facts.core[0])

    def add(self, mentions: Iterable[tuple[Mention, Types | None]]) -> None:
        """Read some more mentions. All those of one name vote on its type."""
        new = [self._facts(*pair) for pair in mentions if pair[0] not in self.facts]
        self.facts |= {one.mention: one for one in new}
        named = [
            (one, tuple(self.text.words[slice(*one.core)])) for one in new if one.form == "name"
        ]
        votes, lists = defaultdict[str, Counter[str]](Counter), self.language.entity_words
        for one, words in named:
            votes["".join(words).lower()].update(one.types)

        @cache
        def read(words: tuple[str, ...], has_article: bool) -> ProperName:
            own = votes["".join(words).lower()]
            kind = max(own, key=own.__getitem__, default="")
            may_be = len(words) == 1 and own[PERSON] > _MAY_BE_PERSON * own.total()
            is_phrase = any(word.islower() and word not in lists.particles for word in words[1:-1])
            is_titled = any(word.lower() in lists.offices for word in words[:-1])
            is_plain = not is_phrase and (is_titled or not has_article)
            return ProperName.of(words, lists, kind, (kind in (PERSON, "") or may_be) and is_plain)

        for one, words in named:
            start = one.core[0]
            one.name = read(words, start > 0 and self.text.lower[start - 1] in lists.articles)

    def _facts(self, mention: Mention, types: Types | None) -> Facts:
        text, language, (start, end) = self.text, self.language, (mention.start, mention.end)
        if start == end:
            return Facts(mention, "zero", (start, end), {})
        is_acronym = text.words[start].isupper() and self.has_proper_noun(mention)  # US, IT
        pronoun = start not in self.numerals and language.pronoun(text, start, end)
        if pronoun and not (
            is_acronym and len(text.words[start]) > 1 and pronoun.stem in _ACRONYMS
        ):
            form = _FORMS.get(pronoun.person, _FORMS[3])[pronoun.number == Number.PLURAL]
            form = "he" if form == "it" and pronoun.gender in _SEXES else form
            is_possessive = pronoun.determiner == "possessive" or text.tags[start] == "PRP$"
            types = types or ({PERSON: 1.0} if form in ("he", "I") else {})
            return Facts(mention, form, (start, end), types, pronoun, None, is_possessive)
        phrase, span = language.name_of(text, start, end), name_in(text, mention, language)
        if not (core := span or (phrase and phrase[:2])):
            return Facts(mention, "noun", (start, end), types or {})
        words = text.lower[slice(*core)]
        head = core[0] + (words.index("of", 1) if "of" in words[1:] else len(words)) - 1
        profile = language.profile(text, core[0] - (core[0] > start), core[1], head)
        profile = profile._replace(number=phrase.number) if phrase and not span else profile
        if types is None:
            kind = PERSON if profile.animacy == Animacy.ANIMATE else _TYPES.get(profile.noun_class)
            types = {kind: 1.0} if kind else {}
        is_possessive = text.tags[end - 1] in language.tags.possessive
        form = "name" if span else "noun"
        return Facts(mention, form, core, types, profile, phrase, is_possessive)

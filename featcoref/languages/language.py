"""What a language must supply."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from operator import attrgetter
from typing import NamedTuple

from featcoref.core.document import Document, Span, Trees
from featcoref.core.rules import Rules
from featcoref.syntax.heads import HeadRules
from featcoref.syntax.to_dependencies import RelationRules
from featcoref.syntax.to_phrases import ProjectionRules, to_phrases

_LONGEST_QUOTATION = 400  # tokens; beyond this an opening quote was probably never closed


def word_set(words: str) -> frozenset[str]:
    """The words of a space-separated list."""
    return frozenset(words.split())


class Kind(IntEnum):
    """The form of a mention. ``DEMONSTRATIVE`` is a lone *this* or *there*."""

    NAME = 0
    NOMINAL = 1
    PRONOUN = 2
    DEMONSTRATIVE = 3


class Gender(IntEnum):
    UNKNOWN = 0
    MASCULINE = 1
    FEMININE = 2
    NEUTER = 3


class Number(IntEnum):
    UNKNOWN = 0
    SINGULAR = 1
    PLURAL = 2


class Animacy(IntEnum):
    UNKNOWN = 0
    ANIMATE = 1
    INANIMATE = 2


class Profile(NamedTuple):
    """What a mention's own words say about its referent."""

    kind: Kind
    person: int
    gender: Gender
    number: Number
    animacy: Animacy
    determiner: str  # a class, such as "definite"; for a pronoun, its case
    stem: str  # the head without inflection; for a pronoun, its subject form
    noun_class: str
    coordinated: bool


class Name(NamedTuple):
    """The tokens of a mention that can stand in for a pronoun."""

    start: int
    end: int
    kind: Kind
    number: Number


class Guards(NamedTuple):
    """Hard constraints on some mentions, which hold whatever a model's scores say."""

    marks: list[list[int]]  # for each fact, each mention's value; 0 leaves it open
    barred: list[bool]  # which of them may not be linked at all


class Candidate(NamedTuple):
    """Why a span may be a mention, and the tree node that it stands for, if any."""

    rule: str
    node: int = -1


@dataclass(frozen=True, slots=True)
class Text:
    """A document's tokens as a language's rules see them: treebank escapes are undone."""

    words: list[str]
    lower: list[str]
    tags: list[str]
    document: Document


@dataclass(frozen=True, slots=True)
class TagClasses:
    """The treebank's labels, grouped as features need them."""

    noun_phrase: frozenset[str]
    clause: frozenset[str]
    mention: frozenset[str]  # the nodes that nearly every gold mention matches
    lone_mention: frozenset[str]  # tags that make a published candidate, beside pronouns
    pronoun: frozenset[str]
    proper: frozenset[str]
    noun: frozenset[str]
    verb: frozenset[str]
    adverb: frozenset[str]
    numeral: frozenset[str]
    content: frozenset[str]  # words that can tell two things apart
    possessive: frozenset[str]
    joiner: frozenset[str]  # what follows a first conjunct or appositive
    ignorable: frozenset[str]  # left out of a loose string match
    punctuation: frozenset[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class PhraseRules:
    """How to read a treebank's phrases: their heads, their dependencies, and which are mentions."""

    heads: HeadRules
    published_heads: HeadRules
    relations: RelationRules
    # The candidate mentions other than pronouns and named entities.
    candidates: Callable[[Text, Trees], dict[Span, Candidate]]
    entities_are_candidates: bool
    worked_example: tuple[str, ...]  # the trees from which each atom's example is computed


@dataclass(frozen=True, slots=True, kw_only=True)
class EntityWords:
    """The words by which names and speakers are known, in lower case and without full stops."""

    honorifics: Mapping[str, Gender] = field(default_factory=dict)  # part of a name, as Mrs is
    before_surnames: frozenset[str] = frozenset()  # those of them that no lone given name follows
    offices: frozenset[str] = frozenset()  # no part of a name, as Senator is not
    generations: frozenset[str] = frozenset()
    company_suffixes: frozenset[str] = frozenset()
    particles: frozenset[str] = frozenset()  # small words inside a name
    articles: frozenset[str] = frozenset()
    before_names: frozenset[str] = frozenset()  # which have a capital only as a first word
    speech_verbs: frozenset[str] = frozenset()  # a language with none finds no speakers
    given_name: Callable[[str], Gender | None] = lambda word: None
    is_role: Callable[[str], bool] = lambda word: False  # whether a noun is for a person
    is_numeral: Callable[[Text, int], bool] = lambda text, token: False  # and spelt as a pronoun
    is_dummy: Callable[[Text, int], bool] = lambda text, token: False  # by its clause's form


@dataclass(frozen=True, slots=True, kw_only=True)
class Language:
    """The rules and word lists of one language, or those of UD under any other's code."""

    code: str
    rules: Rules
    letter: re.Pattern[str]  # one of its script
    has_spaces: bool
    typography: Mapping[int, int] = field(default_factory=dict)  # characters as parsers want them
    # The defaults of --parser, of the same under --deps parsed, of a neural encoder, of --corpus.
    parser: str
    independent_parser: str
    encoder: str
    sample: str
    commonest: frozenset[str] = frozenset()  # words that other languages of its script lack
    knows: Callable[[str], bool] = lambda word: False  # whether its word lists have it
    universal_tags: Mapping[str, str]  # for every tag of its treebank
    tags: TagClasses
    phrase_rules: PhraseRules | None
    projection: ProjectionRules
    # A token as the rules expect it, from its spelling or universal tag in a corpus.
    normal_word: Callable[[str], str] = str
    native_tag: Callable[[str, str], str]
    segment: Callable[[str], list[list[Span]]] | None = None  # a paragraph's sentences, by rule
    tags_of: Callable[[Document], Sequence[str] | None] = attrgetter("tags")  # those its rules read
    profile: Callable[[Text, int, int, int], Profile]  # from start, end and head
    published_gender: Callable[[Text, int, int, int], Gender]  # by pronoun or title alone
    alias_keys: Callable[[Sequence[str], str], tuple[str, str]]  # a name's key and its initials
    pronouns: Mapping[str, Profile]  # by their forms in lower case
    demonstratives: frozenset[str]
    titles: frozenset[str] = frozenset()  # words before a person's name, in lower case
    entity_words: EntityWords = field(default_factory=EntityWords)
    quotes: Mapping[str, int]  # +1 opens, -1 closes, 0 does either
    # For each word that may refer to nothing: its cues, from a token, its sentence and the genre.
    non_referential: Mapping[str, Callable[[Text, int, Span, str], list[str]]] = field(
        default_factory=dict
    )
    repaired: Callable[[Document], Document] = lambda document: document  # mends a parser's slips
    guards: Callable[[Text, Sequence[Span]], Guards] | None = None  # of mentions in text order
    name_of: Callable[[Text, int, int], Name | None]  # from a mention's start and end
    # From a pronoun's position, a name and its spelling: where the edit ends, and its text, as
    # it would stand inside a sentence.
    substitute: Callable[[Text, int, Name, str], tuple[int, str] | None] | None

    @property
    def is_universal(self) -> bool:
        """Whether the language is handled by UD's tags and dependencies alone."""
        return self.phrase_rules is None

    def text_of(self, document: Document) -> Text:
        """A document's tokens as the rules see them."""
        words = list(map(self.normal_word, document.words))
        tags = list(self.tags_of(document) or [""] * len(words))
        return Text(words, list(map(str.lower, words)), tags, document)

    def native_tags(self, tags: Sequence[str], words: Sequence[str]) -> tuple[str, ...]:
        """Tags as the rules expect them. Usually they are that already."""
        if not self.is_universal and self.universal_tags.keys() >= set(tags):
            return tuple(tags)
        return tuple(map(self.native_tag, tags, words))

    def with_trees(self, document: Document) -> Document:
        """A parsed document with phrase structure, projected if it has none."""
        tags, arcs = self.tags_of(document), document.dependencies
        if document.trees or not (tags and arcs):
            return document
        tags = list(self.native_tags(tags, document.words))
        return replace(
            document, trees=to_phrases(arcs, tags, document.sentences(), self.projection)
        )

    def quotations(self, text: Text) -> Iterator[tuple[int, int]]:
        """The positions of each pair of quotes."""
        quotes, opened = self.quotes, -1
        for token in [i for i, word in enumerate(text.words) if word in quotes]:
            is_open = opened >= 0 and token - opened < _LONGEST_QUOTATION
            side = quotes[text.words[token]] or quotes.get(text.tags[token], 0)
            if is_open and side <= 0:
                yield opened, token
            opened = token if side > 0 or (side == 0 and not is_open) else -1

    def speakers_of_i(self, text: Text, spans: Sequence[Span]) -> list[int]:
        """For each span that is *I*, *me* or *my* outside quotes, its speaker's number; else 0."""
        speakers, numbers, found = text.document.speakers, {"": 0}, [0] * len(spans)
        if not speakers:
            return found
        quoted = {token for first, last in self.quotations(text) for token in range(first, last)}
        for index, (start, end) in enumerate(spans):
            pronoun = self.pronoun(text, start, end) if start not in quoted else None
            if pronoun and (pronoun.person, pronoun.number) == (1, Number.SINGULAR):
                found[index] = numbers.setdefault(speakers[start], len(numbers))
        return found

    def pronoun(self, text: Text, start: int, end: int) -> Profile | None:
        """The profile of ``start:end``, if that is a personal pronoun."""
        if not self.is_universal:
            return self.pronouns.get(" ".join(text.document.words[start:end]).lower())
        profile = self.profile(text, start, end, start) if end - start == 1 else None
        return profile if profile and profile.kind == Kind.PRONOUN else None

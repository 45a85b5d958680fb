"""Replacing pronouns by what they stand for, as edits that map back to the original."""

import logging
import math
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from html import unescape
from typing import NamedTuple

import numpy as np

from featcoref.core.coreference import Mention
from featcoref.core.document import Span
from featcoref.core.raw_text import RawText
from featcoref.entities.confidence import confidences
from featcoref.entities.facts import Reading
from featcoref.entities.findings import Findings
from featcoref.entities.naming import Naming
from featcoref.languages.language import Kind, Language, Name, Text

_warn_once = cache(logging.getLogger(__name__).warning)
_BREAK = re.compile(r"[\s\xad]|<[^<>]*>")  # inside a word
_SPACE, _TAG = re.compile(r"\s|<"), re.compile(r"<(?!br|img)[^<>]*>")


@dataclass(frozen=True, slots=True)
class Edit:
    """One replacement: the original's ``start:end`` became ``text``, at ``new_start``.

    ``confidence`` is the chance that it names the right entity.
    """

    start: int
    end: int
    text: str
    new_start: int
    cluster: int
    turn: int | None = None
    confidence: float = 1.0


class Proposal(NamedTuple):
    """What a pronoun could be called. ``text`` is ``None`` where grammar wants the pronoun."""

    token: int
    end: int  # of the tokens to replace
    text: str | None
    cluster: int
    confidence: float


def third_person_pronouns(text: Text, language: Language) -> list[int]:
    """The positions of the third-person pronouns that are outside code."""
    nouns, verbatim = language.tags.noun | language.tags.proper, set(text.document.verbatim)
    return [
        token
        for token, word in enumerate(text.lower)
        if word in language.pronouns or text.tags[token] in language.tags.pronoun
        if text.tags[token] not in nouns and token not in verbatim
        if (pronoun := language.pronoun(text, token, token + 1)) and pronoun.person == 3
    ]


def spelt(
    raw: RawText, reading: Reading, first: int, last: int, new: Mapping[int, str] | None = None
) -> str:
    """Some tokens as written, without line ends or tags, and with some of them ``new``."""
    source, pieces, document = raw.text, [], reading.text.document
    assert document.offsets is not None
    done = document.offsets[first][0] if first < last else 0
    for token in range(first, last):
        start, end = document.offsets[token]
        word = document.words[token] if _BREAK.search(source, start, end) else source[start:end]
        is_divided = source[done - 1 : start].rstrip() == "-" and "\n" in source[done:start]
        is_spaced = (reading.language.has_spaces or source[done:start] == " ") and not is_divided
        if is_spaced and _SPACE.search(unescape(_TAG.sub("", source[done:start]))):
            pieces.append(" ")
        pieces.append((new or {}).get(token, word))
        done = end
    return "".join(pieces)


class Rewriter:
    """Proposes and makes edits. ``namings`` are those of the findings' chains."""

    def __init__(self, raw: RawText, findings: Findings, namings: Sequence[Naming]) -> None:
        self._raw, self._reading, self._namings = raw, findings.reading, namings
        self._text, self._language = findings.reading.text, findings.reading.language
        self._offsets, self._chances = (
            self._text.document.offsets or (),
            confidences(findings, namings),
        )
        self.pronouns = third_person_pronouns(self._text, self._language)
        clusters = findings.resolution.clusters
        self._cluster_of = {m: number for number, chain in enumerate(clusters) for m in chain}

    @cached_property
    def proposals(self) -> list[Proposal]:
        """A proposal for each pronoun whose entity has a name with no unknown pronoun."""
        if self._language.substitute is None:
            code = self._language.code
            _warn_once(f"the language {code} has no rules to rewrite by, so pronouns stay")
        return list(filter(None, map(self._proposal, self.pronouns)))

    def _proposal(self, token: int, is_nested: bool = False) -> Proposal | None:
        if (chance := self._chances.get(mention := Mention(token, token + 1))) is None:
            return None
        naming, pronouns = self._namings[cluster := self._cluster_of[mention]], self.pronouns
        name = naming.phrase
        assert name
        inner = pronouns[bisect_left(pronouns, name.start) : bisect_left(pronouns, name.end)]
        if inner and is_nested:
            return None
        nested = {t: one for t in inner if (one := self._proposal(t, True)) and one.text}
        if len(nested) < len(inner):
            return None
        chance *= math.prod(one.confidence for one in nested.values())
        found, substitute = None, self._language.substitute
        if substitute and self._means_the_same(name, token):
            names = {place: one.text or "" for place, one in nested.items()}
            written = spelt(self._raw, self._reading, name.start, name.end, names)
            found = substitute(self._text, token, name, written or naming.name)
        end, new = found or (token + 1, None)
        return Proposal(token, end, new, cluster, chance)

    def _means_the_same(self, name: Name, token: int) -> bool:
        """Whether a name keeps its meaning there: another speaker's *my sister* does not."""
        if name.kind == Kind.NAME:  # the pronoun of "My Fair Lady" is nobody's voice
            return True
        text, speakers = self._text, self._text.document.speakers
        around = self._reading.quotations.around
        voices = {(speakers and speakers[t], around(t)) for t in (token, *range(*name[:2]))}
        persons = (self._language.profile(text, t, t + 1, t) for t in range(name.start, name.end))
        return len(voices) == 1 or all(profile.person == 3 for profile in persons)

    def unquoted(self, proposals: Iterable[Proposal]) -> Iterator[Proposal]:
        """The proposals that are outside quotations."""
        return (one for one in proposals if not self._reading.quotations.around(one.token))

    def needed(
        self, proposals: Iterable[Proposal], chunks: Sequence[Span] | None
    ) -> Iterator[Proposal]:
        """The proposals whose chunk, or else sentence, does not yet name their entity."""
        at = self._offsets
        if chunks is None:
            chunks = [(at[s][0], at[e - 1][1]) for s, e in self._text.document.sentences()]
        starts, ends = np.array(chunks, np.int64).reshape(-1, 2).T

        def around(start: int, end: int) -> set[int]:
            return set(np.flatnonzero((starts <= at[start][0]) & (ends >= at[end - 1][1])).tolist())

        @cache
        def naming_chunks(cluster: int) -> set[int]:
            facts = (self._reading.facts[mention] for mention in self._namings[cluster].bearers)
            return set[int]().union(*(around(*one.core) for one in facts if not one.is_pronoun))

        for one in proposals:
            if lacking := around(one.token, one.end) - naming_chunks(one.cluster):
                naming_chunks(one.cluster).update(lacking)
                yield one

    def edits(self, proposals: Iterable[Proposal]) -> list[Edit]:
        """The edits of some proposals, in order."""
        raw, found, shift, done = self._raw, list[Edit](), 0, 0
        is_curly = "’" in raw.text
        for one in proposals:
            start, end = self._offsets[one.token][0], self._offsets[one.end - 1][1]
            turn, within = raw.place(start)
            if not (new := one.text) or start < done or raw.place(end - 1)[0] != turn:
                continue
            if "<" in raw.text[start:end]:  # a tag, which must not be lost
                continue
            if raw.text[start].isupper() and not new[1:2].isupper():  # eBay stays
                new = new[0].upper() + new[1:]
            new = new.replace("'", "’") if is_curly else new
            shift = shift if found and found[-1].turn == turn else 0
            place = within, within + end - start
            found.append(Edit(*place, new, within + shift, one.cluster, turn, one.confidence))
            shift, done = shift + len(new) - (end - start), end
        return found


def rewritten(raw: RawText, changes: Sequence[Edit]) -> list[str]:
    """Each turn, or the one text, with its edits made."""
    turns = raw.turns()
    pieces, done = [list[str]() for _ in turns], [0] * len(turns)
    for edit in changes:
        turn = edit.turn or 0
        pieces[turn] += turns[turn][done[turn] : edit.start], edit.text
        done[turn] = edit.end
    return ["".join(parts) + turn[at:] for parts, turn, at in zip(pieces, turns, done, strict=True)]


def original_offset(changes: Sequence[Edit], offset: int) -> int:
    """Map an offset back to the original. One in a replacement gives its pronoun's start."""
    last = next((edit for edit in reversed(changes) if edit.new_start <= offset), None)
    if last is None:
        return offset
    beyond = offset - last.new_start - len(last.text)
    return last.start if beyond < 0 else last.end + beyond

"""Replacing pronouns by what they stand for, as edits that map back to the original."""

import logging
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from html import unescape
from typing import NamedTuple

import numpy as np

from featcoref.core.calibration import Calibration
from featcoref.core.coreference import Clustering, Mention
from featcoref.core.document import Span
from featcoref.core.raw_text import RawText
from featcoref.languages.language import Language, Name, Text
from featcoref.pipeline.naming import Namer, third_person_pronouns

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


class Rewriter:
    """Proposes and makes edits. ``text`` is that of a document with offsets into ``raw``."""

    def __init__(
        self,
        raw: RawText,
        text: Text,
        language: Language,
        clusters: Clustering,
        namer: Namer,
        calibration: Calibration,
    ) -> None:
        assert text.document.offsets is not None
        self._raw, self._text, self._language = raw, text, language
        self._offsets, self._calibration = text.document.offsets, calibration
        self.pronouns = third_person_pronouns(text, language)
        self._cluster_of = {m: number for number, chain in enumerate(clusters) for m in chain}
        self._naming = cache(lambda number: namer.naming(clusters[number]))

    @cached_property
    def _quotation(self) -> dict[int, int]:
        """For each quoted token, its opening quote."""
        pairs = self._language.quotations(self._text)
        return {token: first for first, last in pairs for token in range(first, last)}

    @cached_property
    def proposals(self) -> list[Proposal]:
        """A proposal for each pronoun whose entity has a name with no unknown pronoun."""
        if self._language.substitute is None:
            code = self._language.code
            _warn_once(f"the language {code} has no rules to rewrite by, so pronouns stay")
        found = list(filter(None, map(self._proposal, self.pronouns)))
        confidences = self._calibration([0] * len(found), [one.confidence for one in found])
        return [one._replace(confidence=p) for one, p in zip(found, confidences, strict=True)]

    def _proposal(self, token: int, is_nested: bool = False) -> Proposal | None:
        cluster = self._cluster_of.get(mention := Mention(token, token + 1))
        if cluster is None or not (naming := self._naming(cluster)):
            return None
        name, chance, pronouns = naming.name, naming.chances.get(mention, 0.0), self.pronouns
        inner = pronouns[bisect_left(pronouns, name.start) : bisect_left(pronouns, name.end)]
        if inner and is_nested:
            return None
        nested = {place: proposal for place in inner if (proposal := self._proposal(place, True))}
        if len(nested) < len(inner) or not all(proposal.text for proposal in nested.values()):
            return None
        for proposal in nested.values():
            chance *= proposal.confidence
        found, substitute = None, self._language.substitute
        if substitute and self._means_the_same(name, token):
            found = substitute(self._text, token, name, self._spelt(name, nested))
        end, new = found or (token + 1, None)
        return Proposal(token, end, new, cluster, chance)

    def _spelt(self, name: Name, nested: dict[int, Proposal]) -> str:
        """A name as written, without line ends or tags, and with names for its pronouns."""
        source, pieces, done = self._raw.text, [], self._offsets[name.start][0]
        for token in range(name.start, name.end):
            start, end = self._offsets[token]
            is_broken = _BREAK.search(source, start, end)
            word: str | None = self._text.document.words[token] if is_broken else source[start:end]
            word = nested[token].text if token in nested else word
            is_divided = source[done - 1 : start].rstrip() == "-" and "\n" in source[done:start]
            is_spaced = self._language.has_spaces or source[done:start] == " "
            if (
                is_spaced
                and _SPACE.search(unescape(_TAG.sub("", source[done:start])))
                and not is_divided
            ):
                pieces.append(" ")
            pieces.append(word or "")
            done = end
        return "".join(pieces)

    def _means_the_same(self, name: Name, token: int) -> bool:
        """Whether a name keeps its meaning there: another speaker's *my sister* does not."""
        text, speakers = self._text, self._text.document.speakers
        voices = {(speakers and speakers[t], self._quotation.get(t)) for t in (token, name.start)}
        persons = (self._language.profile(text, t, t + 1, t) for t in range(name.start, name.end))
        return len(voices) == 1 or all(profile.person == 3 for profile in persons)

    def unquoted(self, proposals: Iterable[Proposal]) -> Iterator[Proposal]:
        """The proposals that are outside quotations."""
        return (one for one in proposals if one.token not in self._quotation)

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
            naming = self._naming(cluster)
            assert naming
            return set[int]().union(*(around(m.start, m.end) for m in naming.bearers))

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

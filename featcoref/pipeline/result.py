"""A resolution in the user's terms: offsets into their own text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property, partial
from itertools import accumulate
from typing import Any

from featcoref.core.coreference import Mention, text_order
from featcoref.core.document import Document, Span
from featcoref.core.editing import SAFE, RewriteOptions
from featcoref.core.errors import UsageError
from featcoref.core.explanation import MentionAccount
from featcoref.core.raw_text import RawText
from featcoref.core.system import Resolver
from featcoref.entities.findings import Findings
from featcoref.entities.naming import Naming, naming
from featcoref.languages import get_language
from featcoref.languages.universal.profiles import ZERO
from featcoref.languages.universal.zeros import ZerosAsTokens
from featcoref.pipeline.rewriting import (
    Edit,
    Proposal,
    Rewriter,
    rewritten,
    spelt,
    third_person_pronouns,
)
from featcoref.pipeline.views import Account, Entity, Option, Phrase, Quotation, Rewriting

_SAME_ENTITY = "joined by its name or its speaker, and not by the model's score"


class Result:
    """What a model found in one text."""

    def __init__(self, raw: RawText, findings: Findings, resolver: Resolver) -> None:
        document, resolution = findings.reading.text.document, findings.resolution
        assert document.offsets is not None
        self.raw, self.document, self.resolution = raw, document, resolution
        self.id, self.text = raw.id, raw.text
        self.error: str | None = None  # why ``pipe`` passed over the text
        self._offsets, self._resolver, self._findings = document.offsets, resolver, findings
        self._text, self._language = findings.reading.text, findings.reading.language
        self._link_of = {link.anaphor: link for link in resolution.links}
        self._zeros = {node.position: node.offsets for node in document.empty_nodes if node.offsets}

    def extent(self, mention: Mention) -> tuple[int, int]:
        """A mention's offsets in ``text``."""
        if mention.start == mention.end:
            return self._zeros[mention.empty_nodes[0]][0], self._zeros[mention.empty_nodes[-1]][1]
        return self._offsets[mention.start][0], self._offsets[mention.end - 1][1]

    def phrase(self, mention: Mention) -> Phrase:
        """A mention of ``document``, as a piece of the text."""
        start, end = self.extent(mention)
        turn, within = self.raw.place(start)
        confidence = link.confidence if (link := self._link_of.get(mention)) else None
        return Phrase(within, within + end - start, self.text[start:end], confidence, turn)

    @cached_property
    def clusters(self) -> list[list[Phrase]]:
        """The chains, each in text order."""
        return [list(map(self.phrase, cluster)) for cluster in self.resolution.clusters]

    @cached_property
    def _namings(self) -> list[Naming]:
        """For each of the findings' groups, which begin with the chains."""
        spell = partial(spelt, self.raw, self._findings.reading)
        return [naming(group, self._findings, spell) for group in self._findings.groups]

    @cached_property
    def _listed(self) -> list[int]:
        """The groups that are entities, in order: chains, names, known entities and speakers."""
        findings, speakers = self._findings, {one.who for one in self._findings.speeches}
        return sorted(
            (
                number
                for number, (first, *_) in enumerate(findings.groups)
                if number < len(self.clusters)
                or findings.reading.facts[first].name
                or first in speakers
                or first in findings.known
            ),
            key=lambda number: text_order(findings.groups[number][0]),
        )

    @cached_property
    def entities(self) -> list[Entity]:
        """Who and what the text is about, in the order of their first mentions."""
        found = []
        for number in self._listed:
            own, mentions = (
                self._namings[number],
                list(map(self.phrase, self._findings.groups[number])),
            )
            cluster, known = (
                number if number < len(self.clusters) else None,
                own.known.id if own.known else None,
            )
            found.append(Entity(own.name, own.aliases, own.type, mentions, cluster, known))
        return found

    @cached_property
    def quotations(self) -> list[Quotation]:
        """The quotations, each with its speaker's place in ``entities``."""
        groups, found = self._findings.groups, []
        place_of = {m: place for place, number in enumerate(self._listed) for m in groups[number]}
        for span, speaker, confidence in self._findings.speeches:
            phrase, who = self.phrase(Mention(*span)), place_of[speaker] if speaker else None
            found.append(Quotation(phrase.start, phrase.end, who, confidence, phrase.turn))
        return found

    @cached_property
    def _chosen(self) -> list[int]:
        chains = zip(self.resolution.clusters, self._namings, strict=False)
        return [chain.index(own.bearers[0]) for chain, own in chains]

    @property
    def representatives(self) -> list[Phrase]:
        """For each chain, the phrase that names it best: a name, else a noun phrase."""
        return [chain[index] for chain, index in zip(self.clusters, self._chosen, strict=True)]

    @property
    def pronouns(self) -> list[Mention]:
        """The third-person pronouns, linked or not."""
        return [Mention(at, at + 1) for at in third_person_pronouns(self._text, self._language)]

    def rewriting(
        self,
        *,
        min_confidence: float = SAFE,
        sparing: bool = False,
        chunks: Sequence[Span] | None = None,
        keep_quotations: bool = False,
    ) -> Rewriting:
        """Replace the third-person pronouns whose names are at least so likely to be right.

        ``sparing`` passes over one whose sentence already names its entity. ``chunks``, as
        offsets into ``text``, take the place of sentences for that, and imply it.
        """
        if not 0 <= min_confidence <= 1:
            raise UsageError(f"min_confidence is {min_confidence!r}; give one from 0 to 1")
        chunks = None if chunks is None else list(chunks)
        is_pair = (isinstance(one, tuple | list) and len(one) == 2 for one in chunks or ())
        if not (all(is_pair) and all(0 <= start <= end for start, end in chunks or ())):
            raise UsageError("chunks are offsets into the text; give a list of (start, end)")
        rewriter = Rewriter(self.raw, self._findings, self._namings[: len(self.clusters)])
        safe = {one.token: one for one in rewriter.proposals if one.confidence >= min_confidence}
        wanted: Iterable[Proposal] = (one for one in safe.values() if one.text)
        if keep_quotations:
            wanted = rewriter.unquoted(wanted)
        if sparing or chunks is not None:
            wanted = rewriter.needed(wanted, chunks)
        edits = rewriter.edits(wanted)
        unresolved = [self.phrase(Mention(t, t + 1)) for t in rewriter.pronouns if t not in safe]
        return Rewriting(rewritten(self.raw, edits), edits, unresolved)

    @cached_property
    def _by_default(self) -> Rewriting:
        return self.rewriting()

    @property
    def edits(self) -> list[Edit]:
        """The replacements that ``rewrite`` makes, in order. They never overlap."""
        return self._by_default.edits

    @property
    def unresolved(self) -> list[Phrase]:
        """The third-person pronouns that have no safe name."""
        return self._by_default.unresolved

    def rewrite(self) -> str:
        """The text with its safe edits made. Turns are separated by a blank line."""
        return self._by_default.text

    def in_trees(self, *mentions: Mention) -> tuple[Document, list[Mention]]:
        """``document`` with phrases, and with zeros among its words; and some mentions in that."""
        if not self._language.is_universal:
            return self.document, list(mentions)
        overt = ZerosAsTokens(self.document)
        spans = [Mention(*overt.span(mention)) for mention in mentions]
        return self._language.with_trees(overt.document), spans

    def original_offset(self, offset: int, turn: int | None = None) -> int:
        """Where a place in the rewritten text, or turn, came from."""
        return self._by_default.original_offset(offset, turn)

    def find(self, words: str) -> list[Mention]:
        """The mentions whose whole tokens spell these words, in any letter case."""
        starts = {start: token for token, (start, _) in enumerate(self._offsets)}
        ends = {end: token for token, (_, end) in enumerate(self._offsets)}
        if words.strip() == ZERO:
            return [Mention.over([position], position) for position in self._zeros]
        pattern = r"\s+".join(map(re.escape, words.split()))
        spans = (found.span() for found in re.finditer(pattern, self.text, re.IGNORECASE))
        return [
            Mention(starts[s], ends[e] + 1) for s, e in spans if s in starts and e in ends and s < e
        ]

    def accounts(self, mentions: Sequence[Mention]) -> list[Account]:
        """Explain several mentions of ``document`` at once, for about the cost of one."""
        return list(self.each_account(mentions))

    def each_account(self, mentions: Sequence[Mention]) -> Iterator[Account]:
        """Explain mentions lazily, since a whole book's explanations would fill the memory."""
        return map(
            self._account, self._resolver.explain(self.document, mentions) if mentions else ()
        )

    @cached_property
    def _entity_of(self) -> dict[Mention, Phrase]:
        chains = zip(self.resolution.clusters, self.representatives, strict=True)
        return {mention: best for chain, best in chains for mention in chain}

    def _account(self, explanation: MentionAccount) -> Account:
        options = []
        for one in explanation.options:
            phrase = self.phrase(one.antecedent)
            entity = self._entity_of.get(one.antecedent, phrase)
            options.append(
                Option(phrase, one.probability, one.score, one.reasons, entity, one.summary)
            )
        phrase, antecedent, why = self.phrase(explanation.anaphor), None, ""
        if link := self._link_of.get(explanation.anaphor):
            antecedent = self.phrase(link.antecedent)
            entity = self._entity_of[link.antecedent]
            if not any(one.phrase == antecedent for one in options):
                options.append(Option(antecedent, 0.0, 0.0, (), entity, _SAME_ENTITY))
            options.sort(key=lambda one: one.phrase != antecedent)
        elif explanation.link:
            why = "its link was too unsure, was to code, or did not fit the rest of that entity"
        else:
            why = explanation.why_unlinked
        return Account(phrase, antecedent, tuple(options), explanation.alone, why)

    def explain(self, phrase: Phrase | str) -> Account:
        """Why a phrase was linked as it was: its rivals, and the features that decided.

        A string stands for the first place where those words occur.
        """
        if isinstance(phrase, str):
            if not (found := self.find(phrase)):
                raise UsageError(f"{phrase!r} does not occur; give a phrase of result.clusters")
            as_typed = (mention for mention in found if self.phrase(mention).text == phrase)
            return self.accounts([next(as_typed, found[0])])[0]
        mention = self.mention(phrase)
        return self.accounts([mention])[0] if mention else Account(phrase, None, ())

    def mention(self, phrase: Phrase) -> Mention | None:
        """The tokens that a phrase overlaps."""
        shift = 0 if phrase.turn is None else self.raw.turn_starts[phrase.turn]
        first = bisect_right(self._offsets, phrase.start + shift, key=lambda span: span[1])
        end = bisect_left(self._offsets, phrase.end + shift, key=lambda span: span[0])
        if first < end:
            return Mention(first, end)
        zeros = (at for at, (start, _) in self._zeros.items() if start == phrase.start + shift)
        return next((Mention.over([position], position) for position in zeros), None)

    def to_dict(self, rewrite: bool | RewriteOptions = False) -> dict[str, Any]:
        """What ``resolve --to json`` prints."""
        record: dict[str, Any] = {"id": self.id}
        if self.error:
            return record | {"error": self.error}
        if self.raw.kept is not None:
            record["fields"] = self.raw.kept
        record["clusters"] = [list(map(_present, cluster)) for cluster in self.clusters]
        record["representatives"] = self._chosen
        record["entities"] = [
            _present(one, "type", "cluster") | {"mentions": list(map(_present, one.mentions))}
            for one in self.entities
        ]
        record["quotations"] = [_present(one, "speaker") for one in self.quotations]
        if rewrite:
            found = self.rewriting(**asdict(rewrite) if isinstance(rewrite, RewriteOptions) else {})
            record["rewritten"] = found.turns if self.raw.turn_starts else found.turns[0]
            record["edits"] = list(map(_present, found.edits))
            record["unresolved"] = list(map(_present, found.unresolved))
        return record

    def __repr__(self) -> str:
        return f"Result({[[phrase.text for phrase in cluster] for cluster in self.clusters]})"


def _present(record: Phrase | Edit | Entity | Quotation, *nullable: str) -> dict[str, Any]:
    fields = ((name, getattr(record, name)) for name in record.__slots__)
    given = ((name, value) for name, value in fields if value is not None or name in nullable)
    return {name: round(value, 3) if isinstance(value, float) else value for name, value in given}


def as_raw_text(document: Document, language: str) -> tuple[RawText, Document]:
    """A text for a document that came as tokens: a sentence a line, and a sign for each zero."""
    rules = get_language(language)
    nodes = document.empty_nodes if rules.is_universal else ()
    words = dict[float, str](enumerate(document.words)) | {node.position: ZERO for node in nodes}
    positions, space = sorted(words), " " if rules.has_spaces else ""
    firsts = {bisect_left(positions, start - 0.5) for start in document.sentence_starts}
    pieces = [words[at] + ("\n" if i in firsts else space) for i, at in enumerate(positions, 1)]
    starts = zip(positions, accumulate(map(len, pieces), initial=0), strict=False)
    offsets = {position: (start, start + len(words[position])) for position, start in starts}
    return RawText(document.id, "".join(pieces).removesuffix(space)), replace(
        document,
        offsets=tuple(offsets[token] for token in range(len(document.words))),
        empty_nodes=tuple(replace(node, offsets=offsets[node.position]) for node in nodes),
    )

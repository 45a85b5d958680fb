"""From what a model believes of a text to its entities, and the speakers of its quotations."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from featcoref.core.coreference import Cluster, Mention, Resolution
from featcoref.core.known import Known, KnownEntity
from featcoref.core.linking import Evidence
from featcoref.entities.decoding import Decoder, Links, resolution_of
from featcoref.entities.facts import Reading
from featcoref.entities.names import PERSON
from featcoref.entities.speakers import Speech, attribute
from featcoref.entities.weights import Choosers

_SURE = 0.3  # the confidence in a speaker at which a quotation's *I* becomes theirs


@dataclass(frozen=True)
class Findings:
    """A text's chains, with all that is needed to say who is who."""

    reading: Reading
    resolution: Resolution
    choosers: Choosers
    known: Mapping[Mention, KnownEntity]
    attributed: Sequence[Speech] | None = None  # its quotations, if they have shaped the chains

    @classmethod
    def decode(
        cls, reading: Reading, evidence: Evidence, choosers: Choosers, casts: Sequence[Known] = ()
    ) -> "Findings":
        """Make the chains, and give each quoted *I* to its speaker."""
        resolution, known = Decoder(reading, evidence, choosers.links, casts).decode()
        first = cls(reading, resolution, choosers, known)
        if not reading.quotations.outer:
            return first
        return first._with_parties(attribute(reading, first.groups, evidence, choosers))

    @cached_property
    def groups(self) -> list[Cluster]:
        """The chains, and then each mention that stands alone and is a name or may speak."""
        reading, found, text = self.reading, self.resolution, self.reading.text
        linked = dict.fromkeys(mention for cluster in found.clusters for mention in cluster)
        sure = {*self.known, *(one.who for one in self.attributed or () if one.who)}
        lone = {m for m in found.types or reading.runs() if reading.has_proper_noun(m)}
        if reading.quotations.outer:
            lone |= {mention for mention, kind in found.types.items() if kind == PERSON}
            lone |= set(() if found.types else reading.people())
            lone |= {Mention(t, t + 1) for t, w in enumerate(text.lower) if w in ("he", "she", "i")}
        code = set(text.document.verbatim)
        lone = {m for m in lone - reading.parties.keys() | sure if code.isdisjoint(m.tokens)}
        ranked = sorted(lone - linked.keys(), key=lambda m: (m not in sure, m.start - m.end, m))
        typed = found.types
        reading.add((m, {typed[m]: 1.0} if m in typed else None) for m in (*linked, *ranked))
        named, groups = set[object](), []  # no token is of two names, and no name of two entities
        for mention in (*linked, *ranked):
            marks: list[object] = []
            if name := (facts := reading.facts[mention]).name:
                marks = [*range(*facts.core), name.parts]
            if mention not in linked and (
                mention in sure or (named.isdisjoint(marks) and not reading.is_false_name(facts))
            ):
                groups.append((mention,))
            named.update(marks)
        return [*found.clusters, *sorted(groups)]

    @cached_property
    def speeches(self) -> Sequence[Speech]:
        """The quotations, with their speakers."""
        if self.attributed is not None or not self.reading.quotations.outer:
            return self.attributed or []
        evidence = Evidence.of_links(self.resolution.links)
        return attribute(self.reading, self.groups, evidence, self.choosers)["I"]

    def _with_parties(self, speeches: Mapping[str, Sequence[Speech]]) -> "Findings":
        """Add each quoted *I* to its speaker's chain, and each *you* to its addressee's."""
        chains, pronouns = list(map(list, self.groups)), defaultdict(list)
        chain_of = {mention: chain for chain in chains for mention in chain}
        links: Links = {k.anaphor: (k.antecedent, k.confidence) for k in self.resolution.links}
        for mention, party in self.reading.parties.items():
            pronouns[party].append(mention)
        self.reading.add((mention, None) for mention in self.reading.parties)
        for form, own in speeches.items():
            for span, who, confidence in (one for one in own if (one.span, form) in pronouns):
                if who and confidence >= _SURE:
                    first = pronouns[span, form][0]
                    links[max(first, chain_of[who][0])] = links[first] = None, confidence
                    chain_of[who] += pronouns[span, form]
                elif who or form == "I":
                    chains.append(pronouns[span, form])
        found = replace(resolution_of(chains, links), types=self.resolution.types)
        return replace(self, resolution=found, attributed=speeches["I"])

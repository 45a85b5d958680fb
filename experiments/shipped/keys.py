"""Gold entities and speakers, matched by heads, since schemes draw mentions' edges differently."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

from data import ENGLISH, PARSER, annotated, head_of, other_data

from featcoref import Example, Mention
from featcoref.core.document import Span
from featcoref.core.known import Known
from featcoref.entities.facts import Reading
from featcoref.entities.names import own_start
from featcoref.entities.quotations import Quotations

NOBODY = -1
_TITLES = {"mr", "mr.", "mrs", "mrs.", "ms.", "miss", "dr", "dr.", "sir", "lady", "lord"}
_REPORTED = ("ccomp", "parataxis", "xcomp")


@dataclass
class Key:
    """A labelled text with dependencies. A novel marks only people, places and the like."""

    example: Example
    is_novel: bool = False

    @cached_property
    def _by_head(self) -> dict[tuple[int, bool], int]:
        chains = self.example.clusters
        placed = sorted((m.start - m.end, m, n) for n, chain in enumerate(chains) for m in chain)
        return {self._head(mention): number for _, mention, number in placed}

    @cached_property
    def exact(self) -> dict[Mention, int]:
        return {m: number for number, chain in enumerate(self.example.clusters) for m in chain}

    def _head(self, mention: Mention) -> tuple[int, bool]:
        """A mention's head, and whether it is the first of some conjuncts."""
        arcs, head = self.example.document.dependencies, head_of(self.example.document, mention)
        pairs = ((arcs.governors[t], arcs.relations[t]) for t in mention.tokens)
        return head, (head, "conj") in pairs

    def entity(self, mention: Mention) -> int | None:
        """The number of the gold chain that has the mention, or one with its head."""
        return self.exact.get(mention, self._by_head.get(self._head(mention)))

    def majority(self, mentions: Sequence[Mention]) -> int | None:
        votes = Counter(entity for m in mentions if (entity := self.entity(m)) is not None)
        return max(votes, key=votes.get, default=None)

    def _heads(self, mention: Mention) -> set[str]:
        """A mention's head, with the other words of its name or of an apposition."""
        document, head = self.example.document, head_of(self.example.document, mention)
        arcs, found = document.dependencies, {head}
        for token in mention.tokens:
            if arcs.governors[token] in found and arcs.relations[token].startswith(
                ("flat", "appos")
            ):
                found.add(token)
        return {document.words[token].lower() for token in found} - _TITLES

    def names(self, pronoun: Mention, name: Mention) -> bool:
        """Whether the head of a name heads a mention in a pronoun's gold chain."""
        if (entity := self.entity(pronoun)) is None:
            return False
        other = self.entity(name)
        # Novels have many namesakes. But LitBank puts the name of "a weaver, named Silas" in no
        # chain, which does not make him someone else.
        if self.is_novel and other is not None and len(self.example.clusters[other]) > 1:
            return other == entity
        heads = self._heads(name)
        return other == entity or any(heads & self._heads(m) for m in self.example.clusters[entity])

    def cast(self) -> Known:
        """The named characters, as a reader would list them: by their names and pronouns."""
        document, records = self.example.document, []
        for number, chain in enumerate(self.example.clusters):
            texts = [mention.text(document) for mention in chain]
            are_names = (set(document.tags[m.start : m.end]) == {"NNP"} for m in chain)
            names = Counter(text for text in compress(texts, are_names) if text.istitle())
            forms = Counter(p.stem for t in texts if (p := ENGLISH.pronouns.get(t.lower())))
            if names and (forms["he"] or forms["she"]):
                first, *aliases = sorted(names, key=lambda name: (-len(name.split()), -names[name]))
                pronouns = [max(("he", "she"), key=forms.__getitem__)]
                records.append(
                    {"id": number, "name": first, "aliases": aliases, "pronouns": pronouns}
                )
        return Known.of(records)

    def speakers(self, quotations: Quotations) -> dict[Span, int | Mention]:
        """Where it is known: a gold chain, a mention that is in none, or NOBODY."""
        return self._of_novel(quotations) if self.is_novel else self._of_gum(quotations)

    @cached_property
    def labelled_quotations(self) -> dict[Span, int | None]:
        """LitBank's. A speaker is the chain of their *I*, or else that which fits their name."""
        document, spans = self.example.document, defaultdict(list)
        pattern = f"*/{document.id.removesuffix('_0')}.ann"
        for path in other_data("litbank-quotations").glob(pattern):
            rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
            said = {row[1]: row[2] for row in rows if row[0] == "ATTRIB"}
            for _, name, *places, _ in (row for row in rows if row[0] == "QUOTE"):
                first, start, last, end = map(int, places)
                starts = document.sentence_starts
                spans[said.get(name, "")].append((starts[first] + start, starts[last] + end + 1))
        chains = {label: self._chain_of(label, own) for label, own in spans.items() if label}
        return {span: who for label, who in chains.items() for span in spans[label]}

    def _chain_of(self, label: str, spans: Sequence[Span]) -> int | None:
        document, inside = self.example.document, {t for span in spans for t in range(*span)}
        name = re.findall(r"[a-z]+", label.lower().replace("narrator", "i"))

        def fit(chain: Sequence[Mention]) -> tuple[float, int]:
            texts = [re.findall(r"[a-z]+", m.text(document).lower()) for m in chain]
            own = sum(
                m.start in inside and t in (["i"], ["me"], ["my"])
                for m, t in zip(chain, texts, strict=True)
            )
            likeness = max(len(set(name) & set(t)) / max(len({*name, *t}), 1) for t in texts)
            return min(own, 3) + (likeness if likeness > 0.3 else 0), len(chain)

        best = max(self.example.clusters, key=fit)
        return self.example.clusters.index(best) if fit(best)[0] else None

    def _of_novel(self, quotations: Quotations) -> dict[Span, int | Mention]:
        """What LitBank left out of a text that has others is no speech."""
        labelled = self.labelled_quotations
        who = {token: speaker for span, speaker in labelled.items() for token in range(*span)}
        found = {(a, b): who.get((a + b) // 2, NOBODY) for a, b in quotations.outer}
        return {span: one for span, one in found.items() if labelled and one is not None}

    def _of_gum(self, quotations: Quotations) -> dict[Span, int | Mention]:
        """By the subject of the verb that reports it, by its *I*, or by GUM's speaker."""
        document, found, by_label = self.example.document, {}, {}
        arcs, labels = document.dependencies, document.speakers or [""] * len(document.words)
        children = arcs.dependents()
        for start, end in quotations.outer:
            inside = range(start, end)
            verbs = [arcs.governors[t] for t in inside if arcs.relations[t] in _REPORTED]
            verbs += [c for t in inside for c in children[t] if arcs.relations[c] == "parataxis"]
            verbs = [verb for verb in verbs if verb not in inside]
            subjects = [c for verb in verbs for c in children[verb] if arcs.relations[c] == "nsubj"]
            own = [t for t in inside if document.words[t] in ("I", "me", "my")]
            own = [t for t in own if quotations.around(t) == (start, end)]
            chains = [self._by_head.get((token, False)) for token in (*subjects, *own)]
            chain = next((one for one in chains if one is not None), None)
            if chain is not None or subjects:
                found[start, end] = (
                    Mention(subjects[0], subjects[0] + 1) if chain is None else chain
                )
                by_label.setdefault(labels[(start + end) // 2], found[start, end])
            elif (
                end - start < 10
                and not any(
                    tag.startswith("VB") and tag != "VBG" and tag != "VBN"
                    for tag in document.tags[start:end]
                )
                and document.words[end - 2] not in "?!"
            ):
                found[start, end] = NOBODY
        for start, end in quotations.outer if self.example.document.genre == "fiction" else ():
            if (label := labels[(start + end) // 2]) and label in by_label:
                found.setdefault((start, end), by_label[label])
        return found

    def is_speaker(self, mentions: Sequence[Mention], speaker: int | Mention) -> bool:
        """Whether most of some mentions are that speaker. None are NOBODY."""
        if isinstance(speaker, Mention):
            return any(self._head(mention)[0] == speaker.start for mention in mentions)
        return self.majority(mentions) == speaker if mentions else speaker == NOBODY


def inserted(bearer: Mention, reading: Reading) -> Mention:
    """The words of a mention that an edit would insert: a person's name loses what is before it."""
    facts = reading.facts[bearer]
    is_personal = facts.name and facts.name.is_personal
    start = own_start(reading.text, facts.core, reading.language) if is_personal else facts.core[0]
    return Mention(start, facts.core[1])


def of_novels(examples: Sequence[Example]) -> list[Key]:
    parsed = zip(examples, annotated(examples, PARSER), strict=True)
    return [Key(Example(new.document, old.clusters, old.source), True) for old, new in parsed]

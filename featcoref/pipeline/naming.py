"""What to call each chain's entity, and the chance that the name fits each of its mentions."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from featcoref.core.coreference import Cluster, Mention, Resolution
from featcoref.languages.language import Kind, Language, Name, Text

Words = frozenset[str]


@dataclass(frozen=True, slots=True)
class Naming:
    """An entity's name. ``bearers`` are the mentions that have it, or a form of it."""

    name: Name
    bearers: list[Mention]
    chances: Mapping[Mention, float]


def representative(cluster: Cluster, text: Text, language: Language) -> int:
    """The index of a chain's first name; else of its first noun phrase; else 0."""
    names = (language.name_of(text, mention.start, mention.end) for mention in cluster)
    return min(((name.kind, index) for index, name in enumerate(names) if name), default=(0, 0))[1]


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


class Namer:
    """Names each chain's entity. ``whole`` is the resolution before any unsure link was cut."""

    def __init__(self, whole: Resolution, text: Text, language: Language) -> None:
        self._text, self._language = text, language
        self._chain_of = {mention: chain for chain in whole.clusters for mention in chain}
        self._neighbours = defaultdict[Mention, list[tuple[Mention, float]]](list)
        for link in whole.links:
            self._neighbours[link.anaphor].append((link.antecedent, link.confidence))
            self._neighbours[link.antecedent].append((link.anaphor, link.confidence))
        self._namings: dict[object, Naming] = {}
        self._name_of = {m: language.name_of(text, m.start, m.end) for m in self._chain_of}

    def naming(self, cluster: Cluster) -> Naming | None:
        """A chain's name: its representative's, in the first form that the uncut chain has."""
        name = self._name_of[cluster[representative(cluster, self._text, self._language)]]
        if name is None:
            return None
        chain = self._chain_of[cluster[0]]
        key = chain[0], self._words(name), name.kind, name.number  # a cut chain has many pieces
        if key not in self._namings:
            names = ((mention, self._name_of[mention]) for mention in chain)
            forms = {
                mention: form for mention, form in names if form and self._are_forms(name, form)
            }
            first = next(iter(forms.values()))
            self._namings[key] = Naming(first, list(forms), self._chances(forms))
        return self._namings[key]

    def _chances(self, bearers: Iterable[Mention]) -> dict[Mention, float]:
        """Each mention's confidence in the name: the product of its links to a bearer."""
        found, waiting = dict[Mention, float](), [(-1.0, mention) for mention in sorted(bearers)]
        while waiting:
            chance, mention = heapq.heappop(waiting)
            if mention not in found:
                found[mention] = -chance
                for other, confidence in self._neighbours[mention]:
                    heapq.heappush(waiting, (chance * confidence, other))
        return found

    def _words(self, name: Name) -> Words:
        tags, kinds = self._text.tags, self._language.universal_tags
        tokens = range(name.start, name.end)
        return frozenset(self._text.lower[t] for t in tokens if kinds.get(tags[t]) != "DET")

    def _are_forms(self, first: Name, second: Name) -> bool:
        """Whether two names are one: *Voss* is *Clara Voss*, unless there is another Voss."""
        short, full = sorted(map(self._words, (first, second)), key=len)
        if short == full:
            return True
        are_alike = first.kind == second.kind == Kind.NAME and first.number == second.number
        if not (are_alike and short and short < full):
            return False
        others = (run for run in self._runs_with[min(short)] if short <= run)
        return all(run <= full or full <= run for run in others)

    @cached_property
    def _runs_with(self) -> Mapping[str, set[Words]]:
        """For each word, the runs of proper nouns that it occurs in, less their titles."""
        found, proper = defaultdict(set), self._language.tags.proper
        tokens = zip(self._text.lower, self._text.tags, strict=True)
        for is_name, run in groupby(tokens, lambda token: token[1] in proper):
            words = frozenset(word for word, _ in run) - self._language.titles
            for word in words if is_name else ():
                found[word].add(words)
        return found

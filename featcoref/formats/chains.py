"""Collecting a document's mentions into clusters, and flattening them for simpler formats."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from featcoref.core.coreference import Clustering, Example, Mention, in_text_order
from featcoref.core.document import Span
from featcoref.core.errors import InputError, short_list
from featcoref.formats.reading import STRICT, ReadOptions

log = logging.getLogger(__name__)


class Bracket(NamedTuple):
    """A bracket as a file has it."""

    line: int
    text: str


class ChainReader:
    """Pairs brackets, and keeps one copy of each span: that of the entity that occurs first.

    Once finished, it has each mention's ``brackets``, those that were ``dropped``, and ``types``.
    """

    def __init__(self, path: str, reading: ReadOptions = STRICT) -> None:
        self._path, self._reading = path, reading
        self._entities: dict[str, list[tuple[Mention, Sequence[Bracket]]]] = {}
        self._open: dict[str, list[tuple[int, Bracket]]] = {}
        self.brackets: dict[Mention, Sequence[Bracket]] = {}
        self.dropped: list[Bracket] = []
        self.types: dict[Mention, str] = {}

    def announce(self, entity: str) -> None:
        """Note that an entity has occurred."""
        self._entities.setdefault(entity, [])

    def add(
        self, entity: str, mention: Mention, brackets: Sequence[Bracket], kind: str = ""
    ) -> None:
        """Add a finished mention, with its entity type if it has one."""
        if kind:
            self.types.setdefault(mention, kind)
        self._entities.setdefault(entity, []).append((mention, brackets))

    def open(self, name: str, position: int, bracket: Bracket) -> None:
        """Open a bracket."""
        self._open.setdefault(name, []).append((position, bracket))

    def is_open(self, name: str) -> bool:
        """Whether a bracket of this name is open."""
        return bool(self._open.get(name))

    def fault(self, brackets: Sequence[Bracket], problem: str, fix: str) -> None:
        """Refuse a broken mention, or drop it."""
        self._reading.fault(self._path, brackets[0].line, problem, fix)
        self.dropped += brackets

    def close(self, name: str, bracket: Bracket) -> tuple[int, list[Bracket]] | None:
        """Close the innermost bracket of this name: where it opened, and its one or two ends."""
        if not self.is_open(name):
            problem = f"entity {name} is closed here but was never opened"
            self.fault([bracket], problem, f"add '({name}' to its first word")
            return None
        position, opening = self._open[name].pop()
        return position, list(dict.fromkeys([opening, bracket]))

    def finish(self, words: Sequence[str]) -> Clustering:
        """The clusters, once every bracket is closed."""
        unclosed = [(one, name) for name, stack in self._open.items() for _, one in stack]
        for bracket, name in sorted(unclosed):
            problem = f"entity {name} is opened here but never closed"
            self.fault([bracket], problem, f"add '{name})' to its last word")
        owner: dict[Mention, str] = {}
        repeats: list[tuple[int, str]] = []
        clusters: dict[str, list[Mention]] = {}
        for entity, mentions in self._entities.items():
            for mention, brackets in mentions:
                if mention in owner:
                    repeats.append((brackets[0].line, " ".join(words[mention.start : mention.end])))
                    self.dropped += brackets
                else:
                    owner[mention], self.brackets[mention] = entity, brackets
                    clusters.setdefault(entity, []).append(mention)
        if repeats:
            self._report(sorted(repeats))
        return in_text_order(clusters.values())

    def _report(self, repeats: Sequence[tuple[int, str]]) -> None:
        line, texts = repeats[0][0], short_list((repr(text[:60]) for _, text in repeats), 3)
        problem = f"the span {texts} is" if len(repeats) == 1 else f"the spans {texts} are"
        if self._reading.is_only_copy:
            fix = "only one copy would be written. Write another file, or add --lose repeats"
            raise InputError(self._path, line, f"{problem} marked twice; {fix}")
        log.warning("%s:%d: %s marked twice; the first entity keeps it", self._path, line, problem)


def distinct(example: Example) -> Clustering:
    """The clusters to write: in text order, inside the document, and with no span twice."""
    seen: set[Mention] = set()
    clusters: list[list[Mention]] = []
    for cluster in example.clusters:
        clusters.append([])
        for mention in cluster:
            if not 0 <= mention.start <= mention.end <= len(example.document.words):
                raise ValueError(f"{example.place}: {mention} lies outside the document")
            if mention not in seen:
                seen.add(mention)
                clusters[-1].append(mention)
    return in_text_order(clusters)


def plain_spans(example: Example) -> list[list[Span]]:
    """The clusters as continuous spans: gaps are filled, and zeros are dropped."""
    clusters = distinct(example)
    flat = tuple(tuple(Mention(m.start, m.end) for m in c if m.start < m.end) for c in clusters)
    unique = distinct(Example(example.document, flat))
    return [[(mention.start, mention.end) for mention in cluster] for cluster in unique]

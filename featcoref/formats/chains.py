"""Collecting a document's mentions into clusters, and flattening them for simpler formats."""

import logging
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from featcoref.core.coreference import Clustering, Example, Mention, in_text_order
from featcoref.core.document import Span
from featcoref.formats.reading import STRICT, ReadOptions

log = logging.getLogger(__name__)


class Bracket(NamedTuple):
    """A bracket as a file has it."""

    line: int
    text: str


class ChainReader:
    """Pairs brackets, and keeps one copy of each span: that of the entity that occurs first.

    Once finished, it has the ``brackets`` of each mention, and those that were ``dropped``.
    """

    def __init__(self, path: str, reading: ReadOptions = STRICT) -> None:
        self._path, self._reading = path, reading
        self._entities: dict[str, list[tuple[Mention, Sequence[Bracket]]]] = {}
        self._open: dict[str, list[tuple[int, Bracket]]] = {}
        self.brackets: dict[Mention, Sequence[Bracket]] = {}
        self.dropped: list[Bracket] = []

    def announce(self, entity: str) -> None:
        """Note that an entity has occurred."""
        self._entities.setdefault(entity, [])

    def add(self, entity: str, mention: Mention, brackets: Sequence[Bracket]) -> None:
        """Add a finished mention."""
        self._entities.setdefault(entity, []).append((mention, brackets))

    def open(self, name: str, position: int, bracket: Bracket) -> None:
        """Open a bracket."""
        self._open.setdefault(name, []).append((position, bracket))

    def is_open(self, name: str) -> bool:
        """Whether a bracket of this name is."""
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
        clusters: dict[str, list[Mention]] = {}
        for entity, mentions in self._entities.items():
            for mention, brackets in mentions:
                if mention in owner:
                    text = " ".join(words[mention.start : mention.end])
                    log.warning(
                        "%s:%d: the span %r is marked twice; kept in entity %s, dropped from %s",
                        *(self._path, brackets[0].line, text, owner[mention], entity),
                    )
                    self.dropped += brackets
                else:
                    owner[mention], self.brackets[mention] = entity, brackets
                    clusters.setdefault(entity, []).append(mention)
        return in_text_order(clusters.values())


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


def plain_spans(example: Example, format_name: str) -> list[list[Span]]:
    """The clusters as continuous spans, with a warning for what that loses."""
    clusters = distinct(example)
    mentions = [mention for cluster in clusters for mention in cluster]
    filled = sum(bool(mention.gaps) for mention in mentions)
    zeros = sum(mention.start == mention.end for mention in mentions)
    losses = {
        "discontinuous mentions are written with their gaps filled": filled,
        "zero mentions are dropped": zeros,
    }
    if lost := ", and ".join(f"{count} {loss}" for loss, count in losses.items() if count):
        fix = "write .conllu to keep them"
        log.warning("%s: %s loses detail: %s; %s", example.place, format_name, lost, fix)
    flat = tuple(tuple(Mention(m.start, m.end) for m in c if m.start < m.end) for c in clusters)
    unique = distinct(Example(example.document, flat))
    return [[(mention.start, mention.end) for mention in cluster] for cluster in unique]


def warn_of_lost_annotation(example: Example, format_name: str) -> None:
    """Only jsonlines can mark annotation as partial, or hold a key beside a prediction."""
    if example.judged is not None:
        log.warning(
            "%s cannot mark partial annotation, so it will read back as complete; "
            "write .jsonlines to keep that",
            format_name,
        )
    source = example.source
    if source and source.gold is not None and example.clusters is source.clusters:
        log.warning(
            '%s: its "predicted_clusters" are written, and its "clusters" are not; '
            "`convert --gold` writes those instead",
            source.path,
        )


def warn_of_crossing(example: Example, clusters: Iterable[Sequence[Span]]) -> None:
    """Brackets close innermost first, so crossing mentions of one entity read back nested."""
    for spans in clusters:
        open_ends: list[int] = []
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            while open_ends and open_ends[-1] <= start:
                open_ends.pop()
            if open_ends and open_ends[-1] < end:
                log.warning(
                    "%s: two mentions of one entity cross, which brackets cannot show; "
                    "write .jsonlines to keep them",
                    example.place,
                )
                return
            open_ends.append(end)

"""Mentions, clusters, gold examples and a resolver's answers."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, pairwise

from featcoref.core.document import Document, Span
from featcoref.core.errors import FeatcorefError, InputError


@dataclass(frozen=True, slots=True, order=True)
class Mention:
    """The tokens ``start:end`` of a document, less any ``gaps``.

    Two mentions are equal when their words are; the head plays no part. The empty nodes inside
    the span are implied, and ``empty_nodes`` has the positions of only those at its edges.
    A zero mention has nothing else: its ``start`` equals its ``end``.
    """

    start: int
    end: int
    gaps: tuple[Span, ...] = ()
    empty_nodes: tuple[float, ...] = ()
    head: int | None = field(default=None, compare=False)
    empty_head: float | None = field(default=None, compare=False, repr=False)

    @classmethod
    def over(cls, positions: Sequence[float], head: float | None) -> "Mention":
        """The mention of some tokens and empty nodes, given in order."""
        tokens = [position for position in positions if isinstance(position, int)]
        start = tokens[0] if tokens else int(positions[0] + 1)
        end = tokens[-1] + 1 if tokens else start
        gaps = tuple((left + 1, right) for left, right in pairwise(tokens) if right > left + 1)
        inside = set(tokens)
        edges = tuple(p for p in positions if p % 1 and not {p // 1, p // 1 + 1} <= inside)
        if head is None or isinstance(head, int):
            return cls(start, end, gaps, edges, head)
        return cls(start, end, gaps, edges, empty_head=head)

    @property
    def marked_head(self) -> float | None:
        """The position of the token or empty node that is marked as its head."""
        return self.head if self.empty_head is None else self.empty_head

    @property
    def spans(self) -> list[Span]:
        """The continuous pieces, left to right."""
        edges = [self.start, *(edge for gap in self.gaps for edge in gap), self.end]
        return list(zip(edges[::2], edges[1::2], strict=True))

    @property
    def tokens(self) -> list[int]:
        """The position of every token."""
        return [token for start, end in self.spans for token in range(start, end)]

    def text(self, document: Document) -> str:
        """The words, joined by spaces."""
        return " ".join(document.words[token] for token in self.tokens)


Cluster = tuple[Mention, ...]
Clustering = tuple[Cluster, ...]


def text_order(mention: Mention) -> tuple[int, int]:
    """The sort key of mentions: by first token, a containing mention before what it contains."""
    return mention.start, -mention.end


def in_text_order(clusters: Iterable[Iterable[Mention]]) -> Clustering:
    """The clusters with their mentions sorted, and sorted by their first mentions."""
    ordered = (tuple(sorted(cluster, key=text_order)) for cluster in clusters)
    return tuple(sorted(filter(None, ordered), key=lambda cluster: text_order(cluster[0])))


@dataclass(frozen=True, slots=True)
class Unread:
    """Where a file seems to hold chains that were not read. A ``layer`` option would read them."""

    line: int
    notation: str
    layer: str | None = None

    def error(self, path: str) -> InputError:
        """The error that refuses such a file."""
        fix = 'write them as "clusters" or as CorefUD 1.0\'s Entity= (see docs/formats.md)'
        if self.layer:
            fix = f"read them with PATH,layer={self.layer}, or name the right place with layer="
        problem = f"it seems to hold chains in {self.notation}, which were not read"
        return InputError(path, self.line, f"{problem}; {fix}")


@dataclass(frozen=True, slots=True)
class Source:
    """A document's own lines, which let a writer keep all that we do not model."""

    format: str
    path: str
    line: int
    lines: tuple[str, ...]
    clusters: Clustering
    named: bool = True
    header: str = ""  # a declaration in force from earlier in the file
    is_predicted: bool = False  # whether the file calls ``clusters`` a prediction
    gold: Clustering | None = None  # what it then has beside them
    judged: frozenset[Mention] | None = None
    unread: Unread | None = None


@dataclass(frozen=True, slots=True)
class Example:
    """A document with its clusters, gold or predicted.

    Where the annotation is partial, ``judged`` holds the mentions whose antecedents are all known.
    ``types`` has the entity types of some mentions, which need not be in any cluster.
    """

    document: Document
    clusters: Clustering = ()
    source: Source | None = field(default=None, compare=False, repr=False)
    judged: frozenset[Mention] | None = None
    weight: float = field(default=1.0, compare=False, repr=False)  # its corpus's, in training
    types: Mapping[Mention, str] | None = field(default=None, compare=False, repr=False)
    text: str | None = field(default=None, compare=False, repr=False)  # that offsets point into

    @property
    def digest(self) -> str:
        """A hash of every layer of the document, and of all that is learnt or scored on it."""
        from featcoref.core.digests import digest

        return digest(
            document=self.document, clusters=self.clusters, judged=self.judged, weight=self.weight
        )

    @property
    def is_as_read(self) -> bool:
        """Whether its annotation is still that of its file."""
        source = self.source
        return bool(source and self.clusters is source.clusters and self.judged == source.judged)

    @property
    def place(self) -> str:
        """Where the document came from, for messages."""
        where = f"{self.source.path}:{self.source.line}: " if self.source else ""
        return f"{where}document {self.document.id!r}"

    @contextmanager
    def located_errors(self) -> Iterator[None]:
        """Add this document's file and line to an error about it."""
        try:
            yield
        except FeatcorefError as error:
            if self.source is None or type(error) is not FeatcorefError:
                raise
            raise InputError(self.source.path, self.source.line, str(error)) from None


@dataclass(frozen=True, slots=True)
class Link:
    """A resolver's choice of antecedent. ``confidence`` estimates the chance that it is right."""

    anaphor: Mention
    antecedent: Mention
    confidence: float


@dataclass(frozen=True, slots=True)
class Resolution:
    """Predicted clusters, and the links that made them.

    A model that knows entity ``types`` gives those of the clusters' mentions, and of lone ones.
    """

    clusters: Clustering
    links: tuple[Link, ...]
    types: Mapping[Mention, str] = field(default_factory=dict, compare=False, repr=False)

    def surer_than(self, confidence: float, singletons: bool) -> "Resolution":
        """Keep only the links with this confidence. ``singletons`` keeps every mention."""
        links = (link for link in self.links if link.confidence >= confidence)
        return Resolution.from_links(links, chain(*self.clusters) if singletons else (), self.types)

    def without(self, mentions: Collection[Mention], singletons: bool) -> "Resolution":
        """A copy without some mentions. A link to one of them goes on to its antecedent."""
        links, around = [], dict[Mention, Link]()  # from each of them to what stands in for it
        for link in self.links:
            while earlier := around.get(link.antecedent):
                link = Link(link.anaphor, earlier.antecedent, link.confidence * earlier.confidence)
            if link.anaphor in mentions:
                around[link.anaphor] = link
            elif link.antecedent in mentions:  # so the anaphor now begins the chain
                around[link.antecedent] = Link(link.antecedent, link.anaphor, link.confidence)
            else:
                links.append(link)
        kept = (mention for mention in chain(*self.clusters) if mention not in mentions)
        types = {mention: kind for mention, kind in self.types.items() if mention not in mentions}
        return Resolution.from_links(links, kept if singletons else (), types)

    @classmethod
    def from_links(
        cls,
        links: Iterable[Link],
        mentions: Iterable[Mention] = (),
        types: Mapping[Mention, str] | None = None,
    ) -> "Resolution":
        """Close links transitively. Each anaphor links once, before it is anyone's antecedent.

        Those of ``mentions`` that no link touches become singletons.
        """
        links = tuple(links)
        cluster_of: dict[Mention, list[Mention]] = {}
        clusters = []
        for link in links:
            cluster = cluster_of.get(link.antecedent)
            if cluster is None:
                cluster = cluster_of[link.antecedent] = [link.antecedent]
                clusters.append(cluster)
            cluster.append(link.anaphor)
            cluster_of[link.anaphor] = cluster
        clusters += [[mention] for mention in dict.fromkeys(mentions) if mention not in cluster_of]
        return cls(in_text_order(clusters), links, types or {})

"""A document and its layers of annotation. It holds no coreference, so no feature can read any."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from types import MappingProxyType
from typing import Literal

Span = tuple[int, int]
Origin = Literal["given", "converted", "parsed"]


def _children(parents: tuple[int, ...]) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in parents]
    for node, parent in enumerate(parents):
        if parent >= 0:
            children[parent].append(node)
    return children


@dataclass(frozen=True, slots=True)
class Trees:
    """The phrase-structure trees of a whole document, as one table of nodes in preorder.

    Each sentence has a root labelled ``TOP`` with parent -1. Part-of-speech nodes are the leaves.
    Node ``i`` covers the tokens ``starts[i]:ends[i]``.
    """

    labels: tuple[str, ...]
    parents: tuple[int, ...]
    starts: tuple[int, ...]
    ends: tuple[int, ...]
    origin: Origin = "given"

    def children(self) -> list[list[int]]:
        """Each node's children, left to right."""
        return _children(self.parents)


@dataclass(frozen=True, slots=True)
class Dependencies:
    """For each token, its governor's position in the document (-1 for a root) and its relation."""

    governors: tuple[int, ...]
    relations: tuple[str, ...]
    origin: Origin = "given"

    def dependents(self) -> list[list[int]]:
        """Each token's dependents, left to right."""
        return _children(self.governors)


@dataclass(frozen=True, slots=True)
class NamedEntity:
    """The tokens ``start:end``, with a type such as ``PERSON``."""

    start: int
    end: int
    label: str


@dataclass(frozen=True, slots=True)
class EmptyNode:
    """A word that the text leaves out, such as a dropped subject.

    It lies between tokens, so its position is fractional: node 1.1 of the first sentence is 0.001,
    and a node 0.1, which opens its sentence, is 0.501 past the token before.
    """

    position: float
    form: str = ""
    upos: str = ""
    feats: str = ""
    arcs: tuple[tuple[float, str], ...] = ()  # its governors' positions, each with the relation
    offsets: Span | None = None  # of the sign that stands for it, where tokens are spelt out
    root_relation: str = ""  # of an arc from its sentence's root

    @property
    def next_token(self) -> int:
        """The position of the token after it."""
        return int(self.position + 1)

    @property
    def neighbour(self) -> int:
        """The token beside it in its own sentence."""
        return round(self.position)


@lru_cache(maxsize=1 << 14)
def morphology(feats: str) -> Mapping[str, str]:
    """UD's features by name: ``Gender=Fem|Number=Sing``."""
    return MappingProxyType(dict(item.split("=", 1) for item in feats.split("|") if "=" in item))


@dataclass(frozen=True, slots=True)
class Document:
    """Tokens, sentences and whichever layers exist. An absent layer is ``None``.

    ``tags``, ``lemmas``, ``speakers``, ``upos`` and ``feats`` have one entry a token; an empty
    string is unknown. ``tags`` are the treebank's own where it has any, and ``upos`` always UD's.
    A later part of a CoNLL-2012 document has the id ``NAME_PART``.
    """

    id: str
    words: tuple[str, ...]
    sentence_starts: tuple[int, ...]
    tags: tuple[str, ...] | None = None
    lemmas: tuple[str, ...] | None = None
    speakers: tuple[str, ...] | None = None
    trees: Trees | None = None
    dependencies: Dependencies | None = None
    entities: tuple[NamedEntity, ...] | None = None
    genre: str | None = None
    part: int = 0
    offsets: tuple[Span, ...] | None = None  # of the words, in the raw text that they came from
    mentions: tuple[Span, ...] | None = None  # given boundaries, which replace a system's own
    upos: tuple[str, ...] | None = None
    feats: tuple[str, ...] | None = None  # Gender=Fem|Number=Sing
    empty_nodes: tuple[EmptyNode, ...] = ()
    verbatim: tuple[int, ...] = ()  # tokens of code, and addresses
    # What only a raw text shows: its paragraphs, and the quotes that open (1) or close (-1).
    paragraph_starts: tuple[int, ...] = ()
    quote_sides: tuple[tuple[int, int], ...] = ()

    @property
    def name(self) -> str:
        """The id without its part number: what all the parts of one text share."""
        return self.id.removesuffix(f"_{self.part}") if self.part else self.id

    def sentences(self) -> Iterator[Span]:
        """Each sentence's first token and exclusive end."""
        return zip(self.sentence_starts, (*self.sentence_starts[1:], len(self.words)), strict=False)

"""Several documents' candidates as one table, so that a column costs its overhead only once.

Each document finds its own candidates and profiles, and no pair crosses from one to another.
A feature that counts or searches beyond a sentence must keep to its document: see ``in_document``.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, chain

import numpy as np

from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Ints
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.coreference import Mention
from featcoref.core.document import Dependencies, Document, Trees
from featcoref.languages.language import Profile, Text


def joined(parts: Sequence[Mentions]) -> Mentions:
    """The candidates of one or more documents, in their order."""
    return parts[0] if len(parts) == 1 else _JoinedMentions(parts)


def _shifted(positions: Iterable[Sequence[int]], shifts: Iterable[int]) -> list[int]:
    """Each document's positions, one after another. -1, which means none, stays."""
    parts = zip(positions, shifts, strict=False)
    return [at + shift if at >= 0 else -1 for part, shift in parts for at in part]


class _JoinedTokens(Tokens):
    """Several documents' tokens. Code that needs one ``document`` goes through ``parts``."""

    def __init__(self, parts: Sequence[Tokens]) -> None:
        self._parts, self.language = parts, parts[0].language
        layers = zip(*((p.text.words, p.text.lower, p.text.tags) for p in parts), strict=True)
        words, lower, tags = (list(chain.from_iterable(layer)) for layer in layers)
        self.text = Text(words, lower, tags, Document("", (), ()))
        self.dependencies = Dependencies(
            tuple(_shifted((p.dependencies.governors for p in parts), self.document_bounds)),
            tuple(chain.from_iterable(part.dependencies.relations for part in parts)),
        )

    @property
    def parts(self) -> Sequence[Tokens]:
        return self._parts

    @cached_property
    def first_nodes(self) -> list[int]:
        return list(accumulate((len(part.trees.labels) for part in self.parts), initial=0))

    @cached_property
    def trees(self) -> Trees:
        each = [part.trees for part in self.parts]
        return Trees(
            tuple(chain.from_iterable(trees.labels for trees in each)),
            tuple(_shifted((trees.parents for trees in each), self.first_nodes)),
            tuple(_shifted((trees.starts for trees in each), self.document_bounds)),
            tuple(_shifted((trees.ends for trees in each), self.document_bounds)),
        )


class _JoinedMentions(Mentions):
    tokens: _JoinedTokens

    def __init__(self, parts: Sequence[Mentions]) -> None:
        self._parts, self.tokens = parts, _JoinedTokens([part.tokens for part in parts])
        self.language, self.text, self.cache = self.tokens.language, self.tokens.text, {}
        shifts = np.repeat(self.tokens.document_bounds[:-1], list(map(len, parts)))
        columns = zip(*((part.start, part.end, part.head) for part in parts), strict=True)
        self.start, self.end, self.head = (np.concatenate(column) + shifts for column in columns)
        self.spans = list(zip(self.start.tolist(), self.end.tolist(), strict=True))
        self.rules = tuple(chain.from_iterable(part.rules for part in parts))

    @property
    def parts(self) -> Sequence[Mentions]:
        return self._parts

    def mention(self, index: int) -> Mention:
        owner = bisect_right(self.document_bounds, index) - 1
        return self._parts[owner].mention(index - self.document_bounds[owner])

    @cached_property
    def node(self) -> Ints:
        nodes = _shifted((part.node.tolist() for part in self.parts), self.tokens.first_nodes)
        return np.array(nodes, np.int64)

    @cached_property
    def node_heads(self) -> list[int]:
        return _shifted((part.node_heads for part in self.parts), self.tokens.document_bounds)

    @cached_property
    def profiles(self) -> list[Profile]:
        return list(chain.from_iterable(part.profiles for part in self.parts))

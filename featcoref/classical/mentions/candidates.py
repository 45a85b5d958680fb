"""A document's candidate mentions, as a table in text order."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, repeat
from typing import Any, Literal

import numpy as np

from featcoref.classical.mentions.columns import Ints
from featcoref.classical.mentions.tokens import Tokens
from featcoref.core.coreference import Mention
from featcoref.core.document import Span
from featcoref.core.settings import setting
from featcoref.languages.language import Profile


@dataclass(frozen=True)
class CandidateSettings:
    """Which mentions and pairs a classical system considers."""

    candidates: Literal["extended", "published"] = setting(
        "extended", "`published`: NPs, pronouns and entities. `extended` trims and adds to them"
    )
    widest_only: bool = setting(True, "Of candidates with one head word, keep only the widest")
    variants: str = setting(
        "auto", "More kinds of candidate: none, or a list of possessor,name,modifier,pointer,learnt"
    )
    window: int = setting(40, "Nearest antecedents tried for a pronoun; 0 tries all pairs", least=0)
    noun_window: int = setting(20, "Nearest antecedents tried for other mentions", least=1)
    matches: int = setting(6, "Further antecedents tried for each kind of match", least=0)


# A candidate's start, end and head, the rule that proposed it, and its tree node or -1.
Row = tuple[int, int, int, str, int]


class Mentions:
    """A document's candidates: by first token, a containing mention before what it contains.

    ``start``, ``end`` and ``head`` are arrays of positions among the ``tokens``.
    """

    def __init__(self, tokens: Tokens, rows: Sequence[Row]) -> None:
        self.tokens = tokens
        self.language, self.text = tokens.language, tokens.text
        starts, ends, heads, self.rules, _ = zip(*rows, strict=True) if rows else [()] * 5
        self.start, self.end, self.head = np.array([starts, ends, heads], np.int64)
        self.spans: list[Span] = list(zip(starts, ends, strict=True))
        self.cache: dict[object, Any] = {}

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def parts(self) -> Sequence["Mentions"]:
        """The candidates of each document. Only joined ones have several."""
        return (self,)

    @cached_property
    def document_bounds(self) -> list[int]:
        """Each document's first row, and then the end."""
        return list(accumulate(map(len, self.parts), initial=0))

    @cached_property
    def owner(self) -> Ints:
        """The number of each mention's document."""
        return self.tokens.owner[self.start]

    def in_document(self, codes: Ints) -> Ints:
        """Codes of mentions, changed so that none is equal to another document's."""
        return codes + (self.owner << 32)

    @cached_property
    def sentence(self) -> Ints:
        """The number of each mention's sentence."""
        return self.tokens.sentence[self.start]

    @cached_property
    def lower_text(self) -> Ints:
        """A code for each mention's words in lower case."""
        return self.tokens.phrase_codes(self.tokens.lower, self.start, self.end)

    def mention(self, index: int) -> Mention:
        """One row, as the rest of the package knows it."""
        return Mention(*self.spans[index])

    def placed(self, mentions: Collection[Mention]) -> Mapping[Mention, Mention]:
        """Map gold mentions to the candidates' spans that represent them."""
        return {mention: mention for mention in mentions}

    @cached_property
    def node(self) -> Ints:
        """The lowest tree node with each mention's span, or -1."""
        trees, nodes = self.tokens.trees, [covering_node(self.tokens, span) for span in self.spans]
        found = zip(nodes, self.spans, strict=True)
        return np.array(
            [n if (trees.starts[n], trees.ends[n]) == s else -1 for n, s in found], np.int64
        )

    @cached_property
    def node_heads(self) -> list[int]:
        """The head word of each tree node: by default, its word nearest the root."""
        trees, depth = self.tokens.trees, self.tokens.arcs.depth.tolist()
        spans = map(range, trees.starts, trees.ends)
        return [min(tokens, key=depth.__getitem__) for tokens in spans]

    @cached_property
    def profiles(self) -> list[Profile]:
        """What each mention's own words say about it."""
        columns = self.start.tolist(), self.end.tolist(), self.head.tolist()
        return list(map(self.language.profile, repeat(self.text), *columns))

    @cached_property
    def kind(self) -> Ints:
        """Each mention's ``Kind``."""
        return np.array([profile.kind for profile in self.profiles], np.int64)

    @cached_property
    def container(self) -> Ints:
        """For each mention, the nearest one before it that contains it, or -1."""
        containers, enclosing = [], list[int]()
        for index, (_, end) in enumerate(self.spans):
            while enclosing and self.spans[enclosing[-1]][1] < end:
                enclosing.pop()
            containers.append(enclosing[-1] if enclosing else -1)
            enclosing.append(index)
        return np.array(containers, np.int64)


def covering_node(tokens: Tokens, span: Span) -> int:
    """The lowest tree node that covers a span, or the root of its first sentence."""
    node, parents = tokens.leaves[span[0]], tokens.trees.parents
    while tokens.trees.ends[node] < span[1] and parents[node] >= 0:
        node = parents[node]
    return node

"""A document's tokens and trees as arrays. Each is computed when a feature first asks."""

from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import Literal

import numpy as np

from featcoref.classical.mentions.columns import Bools, Column, Ints, Labels, codes_of
from featcoref.classical.mentions.forest import Forest
from featcoref.classical.mentions.ranges import range_codes
from featcoref.classical.mentions.scheme import UNLEARNT, Scheme
from featcoref.core.document import Document, Trees
from featcoref.languages.language import Language
from featcoref.languages.universal.zeros import ZerosAsTokens
from featcoref.syntax.trees import leaf_nodes


class Tokens:
    """The view of a parsed document that all its mentions share.

    Under UD's rules its empty nodes are tokens too, and ``overt`` leads back to the original.
    """

    def __init__(self, document: Document, language: Language, scheme: Scheme = UNLEARNT) -> None:
        if language.is_universal:
            self.overt = ZerosAsTokens(scheme.stemmed(document))
            document = self.overt.document
        assert document.tags and document.dependencies
        self.document, self.language, self.scheme = document, language, scheme
        self.dependencies, self.text = document.dependencies, language.text_of(document)

    @property
    def parts(self) -> Sequence["Tokens"]:
        """The tokens of each document. Only joined ones have several."""
        return (self,)

    @cached_property
    def document_bounds(self) -> list[int]:
        """Each document's first token, and then the end."""
        return list(accumulate((len(part.text.words) for part in self.parts), initial=0))

    def placed_parts(self) -> Iterator[tuple["Tokens", int]]:
        """Each document's tokens, with the position of its first."""
        return zip(self.parts, self.document_bounds, strict=False)

    @cached_property
    def owner(self) -> Ints:
        """The number of each token's document."""
        return np.repeat(np.arange(len(self.parts)), np.diff(self.document_bounds))

    @cached_property
    def sentence_bounds(self) -> Ints:
        """Each sentence's first token, and then the end."""
        parts = self.placed_parts()
        starts = [first + at for part, first in parts for at in part.document.sentence_starts]
        return np.array([*starts, self.document_bounds[-1]])

    @cached_property
    def sentence(self) -> Ints:
        """The number of each token's sentence."""
        lengths = np.diff(self.sentence_bounds)
        return np.repeat(np.arange(len(lengths)), lengths)

    @cached_property
    def sentence_in_document(self) -> Ints:
        """The number of each token's sentence, counted from its own document's first."""
        return self.sentence - self.sentence[np.take(self.document_bounds, self.owner)]

    def layer(self, name: Literal["tags", "lemmas", "speakers", "feats"]) -> list[str]:
        """One of a document's own layers, with an empty string wherever it is absent."""
        layers = (getattr(p.document, name) or [""] * len(p.text.words) for p in self.parts)
        return list(chain.from_iterable(layers))

    @cached_property
    def tags(self) -> Labels:
        """The part-of-speech tags."""
        return Labels(self.text.tags)

    @cached_property
    def relations(self) -> Labels:
        """The dependency labels."""
        return Labels(self.dependencies.relations)

    @cached_property
    def labels(self) -> Labels:
        """The label of each tree node."""
        return Labels(self.trees.labels)

    def tagged(self, tags: Container[str]) -> Bools:
        """Which tokens have one of these tags."""
        return self.tags.among(tags)

    @cached_property
    def _are_plain(self) -> bool:
        return all(self.text.words) and " " not in "".join(self.text.words)

    def phrase_codes(self, words: Column, starts: Ints, ends: Ints) -> Ints:
        """A code for each range of some of these words: equal where their texts are, 0 for none."""
        if self._are_plain:
            return range_codes(words.values, starts, ends)
        # The token "New York" has the text of the two tokens New and York.
        texts = (" ".join(map(words.show, span)) for span in map(range, starts, ends))
        return codes_of(list(texts))

    @cached_property
    def with_trees(self) -> Document:
        """The document, with phrases even if they must be projected."""
        return self.language.with_trees(self.document)

    @cached_property
    def trees(self) -> Trees:
        """The document's phrase-structure trees, projected if it has none."""
        assert self.with_trees.trees
        return self.with_trees.trees

    @cached_property
    def form(self) -> Column:
        """The word as written."""
        return Column.of(self.text.words)

    @cached_property
    def lower(self) -> Column:
        """The word in lower case."""
        return Column.of(self.text.lower)

    @property
    def pos(self) -> Column:
        """The part-of-speech tag."""
        return self.tags.column

    @cached_property
    def lemma(self) -> Column:
        """The lemma, or else the word in lower case."""
        if not any(lemmas := self.layer("lemmas")):
            return self.lower
        return Column.of([a or b for a, b in zip(lemmas, self.text.lower, strict=True)])

    @property
    def relation(self) -> Column:
        """The dependency label."""
        return self.relations.column

    @cached_property
    def phrases(self) -> Forest:
        """The phrase-structure trees."""
        return Forest(self.trees.parents)

    @cached_property
    def leaves(self) -> list[int]:
        """The tree node of each token."""
        return leaf_nodes(self.trees)

    @cached_property
    def arcs(self) -> Forest:
        """The dependency trees."""
        return Forest(self.dependencies.governors)

    @cached_property
    def quotation(self) -> tuple[Ints, Ints]:
        """For each token, the positions of the quotes around it, or -1."""
        opens, closes = np.full(len(self.sentence), -1), np.full(len(self.sentence), -1)
        for part, first in self.placed_parts():
            for opened, closed in self.language.quotations(part.text):
                inside = slice(first + opened + 1, first + closed)
                opens[inside], closes[inside] = first + opened, first + closed
        return opens, closes

"""From a document to the tensors of a run of its words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass

import numpy as np
import torch
from torch import Tensor

from featcoref.core.document import Document, Span
from featcoref.languages.language import Language
from neuralcoref_gat.encoder.frozen import FrozenLayers
from neuralcoref_gat.encoder.model import Encoder, FrozenOutput
from neuralcoref_gat.inputs.batches import Batches
from neuralcoref_gat.inputs.document import Inputs, TokenInfo
from neuralcoref_gat.inputs.graph import Graph, Nodes
from neuralcoref_gat.inputs.windows import Windows
from neuralcoref_gat.settings import Settings

Vocabularies = Mapping[
    str, Sequence[str]
]  # of genres, and of each kind of tree's and head's labels
# To be encoded, half encoded, or (n, layers, width).
Source = Batches[Tensor] | tuple[FrozenOutput, ...] | Tensor


def with_trees(document: Document, settings: Settings, language: Language) -> Document:
    """The document, with phrase-structure trees if the settings need them."""
    uses_trees = "constituents" in settings.graphs or settings.tree_filter
    return language.with_trees(document) if uses_trees else document


@dataclass(frozen=True, slots=True)
class Passage:
    """The model's input. Span (s, w) is the tokens s to s + w, and its index is s * W + w."""

    source: Source
    token_info: TokenInfo[Tensor]
    forms: int  # the columns in which strings are matched
    genre: Tensor  # a scalar
    graphs: tuple[Graph, ...]
    candidates: Tensor  # (n, W): which spans lie inside one sentence
    chosen: Tensor | None  # the spans to keep, in place of pruning by score


@dataclass(frozen=True, slots=True)
class Prepared:
    """A document's inputs, and its trees."""

    inputs: Inputs
    nodes: tuple[Nodes, ...]


class Passages:
    """Makes the model's inputs. It never sees a gold cluster. Only training's are ``cached``."""

    def __init__(
        self,
        settings: Settings,
        language: Language,
        vocabularies: Vocabularies,
        encoder: Encoder,
        cached: bool,
    ) -> None:
        self.settings, self.language, self.encoder = settings, language, encoder
        self.vocabularies = vocabularies
        self._ids = {
            k: {v: i for i, v in enumerate(entries)} for k, entries in vocabularies.items()
        }
        in_bf16 = cached and settings.precision == "bf16"
        self.frozen = None if settings.fine_tune else FrozenLayers(encoder, cached, in_bf16)

    def prepare(self, document: Document) -> Prepared:
        """Split the words, and lay out the windows and the trees."""
        document = with_trees(document, self.settings, self.language)
        genres = self.vocabularies["genres"]
        return Prepared(
            Inputs.of(document, self.settings, self.language, self.encoder.splitter, genres),
            tuple(Nodes.of(document, kind, self._ids[kind]) for kind in self.settings.graphs),
        )

    def excerpt(self, inputs: Inputs, random: np.random.Generator) -> Span:
        """A random run of consecutive segments, for one training step."""
        count, segments = self.settings.segments, inputs.segments
        run = segments[random.integers(max(len(segments) - count, 0) + 1) :][:count]
        return run[0][0], run[-1][1]

    def runs(self, inputs: Inputs) -> list[Span]:
        """Divide a whole document into excerpts of about equal length."""
        count = math.ceil(len(inputs.segments) / self.settings.segments)
        runs = np.array_split(np.array(inputs.segments), count)
        return [(int(run[0, 0]), int(run[-1, 1])) for run in runs]

    def before(self, inputs: Inputs, first: int) -> Span:
        """The segments before a word, as far back as prediction looks."""
        reach = self.settings.most_kept / self.settings.keep_ratio
        earlier = [start for start, _ in inputs.segments if start < first]
        return next((start for start in earlier if first - start <= reach), earlier[-1]), first

    def source(self, inputs: Inputs, first: int, last: int) -> Source:
        """The encoder's input for some words, or as much of its output as is frozen."""

        def reading(block: Span, windows: Windows = inputs.windows) -> Batches[Tensor]:
            by_word = self.settings.unit == "word"
            return self.encoder.batches(inputs.pieces, windows, *block, by_word)

        if self.frozen is None or (self.settings.tuned_layers and not self.frozen.cached):
            return reading((first, last))
        if self.settings.tuned_layers:  # they train on disjoint windows, at half the cost
            disjoint = Windows.disjoint(inputs.pieces, inputs.segments)
            segments = (segment for segment in inputs.segments if first <= segment[0] < last)
            return tuple(self.frozen.frozen_output(reading(one, disjoint)) for one in segments)
        # Whole blocks are encoded, so that all the excerpts of one share its cache entry.
        blocks = [block for block in inputs.blocks if block[0] < last and block[1] > first]
        word = inputs.token_info(blocks[0][0], blocks[-1][1]).word
        vectors = torch.cat([self.frozen.vectors(reading(block)) for block in blocks])
        return vectors[int(word.searchsorted(first)) : int(word.searchsorted(last))]

    def passage(self, prepared: Prepared, first: int, last: int) -> Passage:
        """The network's input for the words ``first:last``."""
        inputs = prepared.inputs
        token_info = inputs.token_info(first, last)
        word_edges = token_info.word.searchsorted(np.arange(first, last + 1))
        chosen = inputs.chosen(token_info)
        return Passage(
            self.source(inputs, first, last),
            TokenInfo(*map(torch.from_numpy, astuple(token_info))),
            inputs.form_columns,
            torch.tensor(inputs.genre),
            tuple(Graph.of(nodes, first, word_edges, self.settings) for nodes in prepared.nodes),
            torch.from_numpy(inputs.candidates(token_info)),
            None if chosen is None else torch.from_numpy(chosen),
        )

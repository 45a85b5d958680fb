"""From a document to the tensors of a run of its words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass

import numpy as np
import torch
from torch import Tensor

from featcoref.core.document import Document, Span
from featcoref.languages.language import Language
from neuralcoref_gat.cache import FrozenLayers
from neuralcoref_gat.encoder.model import Encoder, HalfRead
from neuralcoref_gat.inputs.batches import Reading
from neuralcoref_gat.inputs.document import Facts, Inputs
from neuralcoref_gat.inputs.graph import Graph, Nodes, labels_of
from neuralcoref_gat.inputs.windows import Windows
from neuralcoref_gat.settings import Settings

Vocabularies = Mapping[str, Sequence[str]]  # of genres and of each kind of label
# To be encoded, half encoded, or (n, layers, width).
Source = Reading[Tensor] | tuple[HalfRead, ...] | Tensor


def _as_read(document: Document, settings: Settings, language: Language) -> Document:
    uses_trees = "constituents" in settings.graphs or settings.tree_filter
    return language.with_trees(document) if uses_trees else document


def learn_vocabularies(
    documents: Sequence[Document], settings: Settings, language: Language
) -> Vocabularies:
    """Entry 0 of each stands for whatever training did not see."""
    seen = {"genres": {document.genre or "" for document in documents}}
    documents = [_as_read(document, settings, language) for document in documents]
    for kind in settings.graphs:
        seen[kind] = {label for document in documents for label in labels_of(document, kind)}
    return {name: ["", *sorted(values - {""})] for name, values in seen.items()}


@dataclass(frozen=True, slots=True)
class Passage:
    """The model's input. Span (s, w) is the tokens s to s + w, and its index is s * W + w."""

    source: Source
    facts: Facts[Tensor]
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
        document, genres = (
            _as_read(document, self.settings, self.language),
            self.vocabularies["genres"],
        )
        return Prepared(
            Inputs.of(document, self.settings, self.language, self.encoder.splitter, genres),
            tuple(Nodes.of(document, kind, self._ids[kind]) for kind in self.settings.graphs),
        )

    def excerpt(self, inputs: Inputs, random: np.random.Generator) -> Span:
        """A few consecutive segments, for one training step."""
        count, segments = self.settings.segments, inputs.segments
        run = segments[random.integers(max(len(segments) - count, 0) + 1) :][:count]
        return run[0][0], run[-1][1]

    def runs(self, inputs: Inputs) -> list[Span]:
        """A whole document, in as few such runs as will do, of about one length."""
        count = math.ceil(len(inputs.segments) / self.settings.segments)
        runs = np.array_split(np.array(inputs.segments), count)
        return [(int(run[0, 0]), int(run[-1, 1])) for run in runs]

    def before(self, inputs: Inputs, first: int) -> Span:
        """The segments before a word, as far back as prediction looks."""
        reach = self.settings.most_kept / self.settings.keep_ratio
        earlier = [start for start, _ in inputs.segments if start < first]
        return next((start for start in earlier if first - start <= reach), earlier[-1]), first

    def source(self, inputs: Inputs, first: int, last: int) -> Source:
        """A frozen encoder reads whole blocks, so that all excerpts share one cache entry."""

        def reading(block: Span, windows: Windows = inputs.windows) -> Reading[Tensor]:
            by_word = self.settings.unit == "word"
            return self.encoder.reading(inputs.pieces, windows, *block, by_word)

        if self.frozen is None or (self.settings.tuned_layers and not self.frozen.cached):
            return reading((first, last))
        if self.settings.tuned_layers:  # they train on disjoint windows, at half the cost
            disjoint = Windows.disjoint(inputs.pieces, inputs.segments)
            segments = (segment for segment in inputs.segments if first <= segment[0] < last)
            return tuple(self.frozen.half_read(reading(one, disjoint)) for one in segments)
        blocks = [block for block in inputs.blocks if block[0] < last and block[1] > first]
        word = inputs.facts(blocks[0][0], blocks[-1][1]).word
        vectors = torch.cat([self.frozen.vectors(reading(block)) for block in blocks])
        return vectors[int(word.searchsorted(first)) : int(word.searchsorted(last))]

    def passage(self, prepared: Prepared, first: int, last: int) -> Passage:
        """The words ``first:last``."""
        inputs = prepared.inputs
        facts = inputs.facts(first, last)
        word_edges, chosen = (
            facts.word.searchsorted(np.arange(first, last + 1)),
            inputs.chosen(facts),
        )
        return Passage(
            self.source(inputs, first, last),
            Facts(*map(torch.from_numpy, astuple(facts))),
            inputs.form_columns,
            torch.tensor(inputs.genre),
            tuple(Graph.of(nodes, first, word_edges, self.settings) for nodes in prepared.nodes),
            torch.from_numpy(inputs.candidates(facts)),
            None if chosen is None else torch.from_numpy(chosen),
        )

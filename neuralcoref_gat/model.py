"""The whole network: encoder, graph, spans, pruning and antecedents."""

import dataclasses
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from neuralcoref_gat.antecedents import AntecedentScorer, Choices, Kept
from neuralcoref_gat.encoder import Encoder, Reading
from neuralcoref_gat.loss import Gold, antecedent_loss, mention_loss
from neuralcoref_gat.passages import Passage, Vocabularies
from neuralcoref_gat.propagation import GraphEncoder
from neuralcoref_gat.pruning import prune
from neuralcoref_gat.settings import Settings
from neuralcoref_gat.spans import SpanScorer
from neuralcoref_gat.tokens import TokenMixer


class SpanRanker(nn.Module):
    """Every shape is known on the host, so a step never waits for the device."""

    def __init__(self, settings: Settings, encoder: Encoder, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = encoder if settings.fine_tune else None
        self.mixer = TokenMixer(len(encoder.layers), encoder.width, settings)
        self.spans = SpanScorer(self.mixer.width, settings)
        self.antecedents = AntecedentScorer(self.spans.width, len(vocabularies["genres"]), settings)
        # Made last, so that under one seed all the rest starts as it does in the baseline.
        labels = [len(vocabularies[kind]) for kind in settings.graphs]
        self.graph = GraphEncoder(labels, self.mixer.width, settings) if labels else None

    def tokens(self, passage: Passage) -> Tensor:
        """(n, d)."""
        vectors = passage.source
        if isinstance(vectors, Reading):
            assert self.encoder
            vectors = self.encoder(vectors)
        tokens = self.mixer(vectors)
        return self.graph(tokens, passage.graphs) if self.graph else tokens

    def select(self, tokens: Tensor, passage: Passage, scores: Tensor | None = None) -> Tensor:
        """The indices of the spans to keep. ``scores`` are all spans', if they are at hand."""
        if passage.chosen is not None:
            return passage.chosen
        count = min(max(int(self.settings.keep_ratio * len(tokens)), 1), self.settings.most_kept)
        with torch.no_grad():
            scores = self.spans.score_all(tokens) if scores is None else scores
            return prune(scores, passage.candidates, count)

    def forward(self, passage: Passage, gold: Gold) -> Tensor:
        """The training loss."""
        s, tokens = self.settings, self.tokens(passage)
        every = self.spans.score_all(tokens) if s.mention_loss == "all" else None
        indices = self.select(tokens, passage, every)
        spans, entity = self.spans(tokens, indices), gold.entity[indices]
        if every is not None:
            counted = passage.candidates.flatten()
            mentions = mention_loss(every.flatten(), gold.entity, counted) / counted.sum()
        else:
            unkept = torch.ones_like(gold.entity).index_fill(0, indices, 0)[gold.sample]
            sampled = self.spans(tokens, gold.sample).scores
            mentions = mention_loss(spans.scores, entity)
            mentions = mentions + mention_loss(sampled, gold.entity[gold.sample], unkept)
        kept = self.antecedents.keep(spans, passage)
        choices = self.antecedents(kept, passage.genre, passage.forms)
        return (
            antecedent_loss(choices.scores, choices.antecedents, entity)
            + s.coarse_weight * antecedent_loss(choices.coarse, choices.antecedents, entity)
            + s.mention_weight * mentions
        )

    @torch.no_grad()
    def predict(self, blocks: Iterable[Passage]) -> tuple[Kept, Choices]:
        """Prune a document block by block, then link across all of them."""
        parts = []
        for passage in blocks:
            tokens = self.tokens(passage)
            spans = self.spans(tokens, self.select(tokens, passage))
            parts.append(self.antecedents.keep(spans, passage))
        names = (field.name for field in dataclasses.fields(Kept))
        kept = Kept(*(torch.cat([getattr(part, name) for part in parts]) for name in names))
        return kept, self.antecedents(kept, passage.genre, passage.forms)

"""The whole network: encoder, graph, spans, pruning and antecedents."""

from collections.abc import Iterable, Mapping

import torch
from torch import Tensor, nn

from neuralcoref_gat.encoder.model import Encoder
from neuralcoref_gat.network.antecedents import AntecedentScorer, Choices, KeptSpans
from neuralcoref_gat.network.graph_encoder import GraphEncoder
from neuralcoref_gat.network.loss import GoldSpans, antecedent_loss, mention_loss
from neuralcoref_gat.network.passages import Passage, Vocabularies
from neuralcoref_gat.network.pruning import prune
from neuralcoref_gat.network.spans import Spans, SpanScorer
from neuralcoref_gat.network.tokens import TokenMixer
from neuralcoref_gat.settings import Settings

Context = tuple[Passage, GoldSpans]  # the text before a step's own


class SpanRanker(nn.Module):
    """Every shape is known on the host, so a step never waits for the device."""

    def __init__(self, settings: Settings, encoder: Encoder, vocabularies: Vocabularies) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = encoder if settings.fine_tune or settings.tuned_layers else None
        self.mixer = TokenMixer(len(encoder.layers), encoder.width, settings)
        self.spans = SpanScorer(self.mixer.width, settings)
        self.antecedents = AntecedentScorer(self.spans.width, len(vocabularies["genres"]), settings)
        # Made last, so that under one seed all the rest starts as it does in the baseline.
        labels = [len(vocabularies[kind]) for kind in settings.graphs]
        self.graph = GraphEncoder(labels, self.mixer.width, settings) if labels else None

    def trained_state(self) -> dict[str, Tensor]:
        """The state, less the encoder's weights that are never trained."""
        trained = {name for name, weight in self.named_parameters() if weight.requires_grad}
        state = self.state_dict()
        return {k: v for k, v in state.items() if k in trained or not k.startswith("encoder.")}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        """Load a state. It may leave out the encoder, or a part of it."""
        encoder = {k: v for k, v in self.state_dict().items() if k.startswith("encoder.")}
        self.load_state_dict(encoder | dict(state))

    def tokens(self, passage: Passage) -> Tensor:
        """(n, d)."""
        vectors = passage.source
        if not isinstance(vectors, Tensor):
            assert self.encoder
            vectors = self.encoder(vectors)
        tokens = self.mixer(vectors)
        return self.graph(tokens, passage.graphs) if self.graph else tokens

    def select(self, tokens: Tensor, passage: Passage, scores: Tensor | None = None) -> Tensor:
        """The indices of the spans to keep. ``scores`` are all spans', if they are at hand."""
        if passage.chosen is not None:
            return passage.chosen
        with torch.no_grad():
            scores = self.spans.score_all(tokens) if scores is None else scores
            count = self.settings.spans_kept(len(tokens), self.training)
            return prune(scores, passage.candidates, count)

    def forward(self, passage: Passage, gold: GoldSpans, context: Context | None = None) -> Tensor:
        """The training loss. Spans of the ``context`` are antecedents too, with no gradient."""
        s, tokens = self.settings, self.tokens(passage)
        if gold.judged is not None:
            return self._partial_loss(tokens, passage, gold, context)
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
        return self._linking_loss(spans, passage, entity, context) + s.mention_weight * mentions

    def _partial_loss(
        self, tokens: Tensor, passage: Passage, gold: GoldSpans, context: Context | None
    ) -> Tensor:
        """Only the judged spans' choices count. Nothing is learnt of what is a mention."""
        assert gold.judged is not None
        with torch.no_grad():
            scores = self.spans.score_all(tokens)
        # The few marked spans are all that there is to learn from, so pruning spares them.
        marked = (gold.judged | (gold.entity >= 0)).view_as(scores)
        indices = self.select(tokens, passage, scores.masked_fill(marked, torch.inf))
        spans = self.spans(tokens, indices)
        return self._linking_loss(
            spans, passage, gold.entity[indices], context, gold.judged[indices]
        )

    def _linking_loss(
        self,
        spans: Spans,
        passage: Passage,
        entity: Tensor,
        context: Context | None,
        judged: Tensor | None = None,
    ) -> Tensor:
        kept, first = self.antecedents.keep(spans, passage.facts), 0
        if context:
            indices, earlier = self._kept(context[0])
            kept, first = KeptSpans.joined([earlier, kept]), len(indices)
            entity = torch.cat([context[1].entity[indices], entity])
        choices = self.antecedents(kept, passage.genre, passage.forms, first)
        fine, coarse = (
            antecedent_loss(scores, choices.antecedents, entity, judged)
            for scores in (choices.scores, choices.coarse)
        )
        return fine + self.settings.coarse_weight * coarse

    @torch.no_grad()
    def _kept(self, passage: Passage) -> tuple[Tensor, KeptSpans]:
        tokens = self.tokens(passage)
        indices = self.select(tokens, passage)
        return indices, self.antecedents.keep(self.spans(tokens, indices), passage.facts)

    @torch.no_grad()
    def predict(self, blocks: Iterable[Passage]) -> tuple[KeptSpans, Choices]:
        """Prune a document block by block, then link across all of them."""
        parts = []
        for passage in blocks:
            parts.append(self._kept(passage)[1])
        kept = KeptSpans.joined(parts)
        return kept, self.antecedents(kept, passage.genre, passage.forms)

"""The whole network (Jiang and Cohn 2022): encoder, graph, spans, pruning and antecedents.

n counts tokens and d is their width, W is the widest span, k counts the kept spans and c their
candidate antecedents. Every shape is known on the host, so a step never waits for the device.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from featcoref.core.errors import UsageError
from neuralcoref_gat.encoder.model import Encoder
from neuralcoref_gat.heads import heads_of
from neuralcoref_gat.network import loss
from neuralcoref_gat.network.antecedents import AntecedentScorer, Choices, KeptSpans
from neuralcoref_gat.network.graph_encoder import GraphEncoder
from neuralcoref_gat.network.layers import classifier
from neuralcoref_gat.network.loss import GoldSpans
from neuralcoref_gat.network.passages import Passage, Vocabularies
from neuralcoref_gat.network.pruning import prune
from neuralcoref_gat.network.spans import Spans, SpanScorer
from neuralcoref_gat.network.tokens import TokenMixer
from neuralcoref_gat.settings import Settings

Context = tuple[Passage, GoldSpans]  # the text before a training step's own


@dataclass(frozen=True, slots=True)
class Mentions:
    """What the network makes of one passage, before it links anything."""

    tokens: Tensor  # (n, d)
    all_scores: Tensor | None  # (n, W), if they were needed
    indices: Tensor  # (k,): the kept spans, among the n * W
    kept: KeptSpans
    heads: dict[str, Tensor]  # each (k, labels)


class SpanRanker(nn.Module):
    """The forward pass is ``mentions`` then ``antecedents``, in ``predict`` and in the loss."""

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
        sizes = self.spans.width, settings.hidden_size, settings.dropout
        self.heads = nn.ModuleDict(
            {name: classifier(*sizes, len(vocabularies[name])) for name in heads_of(settings)}
        )

    def tokens(self, passage: Passage) -> Tensor:
        """Encode the tokens, and run graph attention over their trees: (n, d)."""
        vectors = passage.source  # (n, layers, width), if a frozen encoder has already run
        if not isinstance(vectors, Tensor):
            assert self.encoder
            vectors = self.encoder(vectors)
        tokens = self.mixer(vectors)
        return self.graph(tokens, passage.graphs) if self.graph else tokens

    def mentions(self, passage: Passage, spared: Tensor | None = None) -> Mentions:
        """Score every span, and keep the best. Pruning spares those in the mask ``spared``."""
        tokens, scores, indices = self.tokens(passage), None, passage.chosen
        has_loss = (
            torch.is_grad_enabled() and self.settings.mention_loss == "all" and spared is None
        )
        if has_loss or indices is None:
            with torch.set_grad_enabled(has_loss):
                scores = self.spans.score_all(tokens)  # (n, W)
            ranks = scores if spared is None else scores.masked_fill(spared, torch.inf)
            likely = 0  # counting waits for the device
            if self.settings.keep_likely and not (self.training or scores.is_meta):
                likely = int((scores > 0).logical_and(passage.candidates).sum())
            count = self.settings.spans_kept(len(tokens), self.training, likely)
            indices = (
                prune(ranks.detach(), passage.candidates, count) if indices is None else indices
            )
        spans = self.spans(tokens, indices)  # vectors (k, 3d + f), and scores (k,)
        kept = self.antecedents.keep(spans, passage.token_info)
        return Mentions(tokens, scores, indices, kept, self.classify(spans))

    def classify(self, spans: Spans) -> dict[str, Tensor]:
        """Each head's logits, (k, labels)."""
        return {name: head(spans.vectors) for name, head in self.heads.items()}

    @torch.no_grad()
    def predict(self, blocks: Iterable[Passage]) -> tuple[KeptSpans, Choices, dict[str, Tensor]]:
        """Find a document's mentions block by block, then score antecedents across all blocks."""
        parts, heads = [], []
        for passage in blocks:
            found = self.mentions(passage)
            parts.append(found.kept)
            heads.append(found.heads)
        kept = KeptSpans.joined(parts)
        choices = self.antecedents(kept, passage.genre, passage.forms)  # (k, c)
        return kept, choices, {name: torch.cat([one[name] for one in heads]) for name in self.heads}

    def forward(self, passage: Passage, gold: GoldSpans, context: Context | None = None) -> Tensor:
        """The training loss. Spans of the ``context`` are antecedents too, with no gradient."""
        # Under partial annotation, the few marked spans are all that there is to learn from.
        marked = None if gold.judged is None else gold.judged | (gold.entity >= 0)
        found = self.mentions(
            passage, None if marked is None else marked.view_as(passage.candidates)
        )
        of_mentions = self._mention_loss(found, passage, gold) if marked is None else 0
        kept, entity = found.kept, gold.entity[found.indices]
        if context:
            with torch.no_grad():
                earlier = self.mentions(context[0])
            kept = KeptSpans.joined([earlier.kept, kept])
            entity = torch.cat([context[1].entity[earlier.indices], entity])
        first = len(entity) - len(found.indices)
        choices = self.antecedents(kept, passage.genre, passage.forms, first)  # (k, c)
        judged = None if gold.judged is None else gold.judged[found.indices]
        fine, coarse = (
            loss.antecedent_loss(scores, choices.antecedents, entity, judged)
            for scores in (choices.scores, choices.coarse)
        )
        labels = (of_head[found.indices] for of_head in gold.heads)
        of_heads, s = sum(map(loss.head_loss, found.heads.values(), labels)), self.settings
        of_links = fine + s.coarse_weight * coarse
        return of_links + s.mention_weight * of_mentions + s.head_weight * of_heads

    def _mention_loss(self, found: Mentions, passage: Passage, gold: GoldSpans) -> Tensor:
        """The paper's mean over all spans, or a sum over the kept, gold and random ones."""
        if self.settings.mention_loss == "all":
            assert found.all_scores is not None
            counted, scores = passage.candidates.flatten(), found.all_scores.flatten()
            return loss.mention_loss(scores, gold.entity, counted) / counted.sum()
        unkept = torch.ones_like(gold.entity).index_fill(0, found.indices, 0)[gold.sample]
        sampled = self.spans(found.tokens, gold.sample).scores
        of_kept = loss.mention_loss(found.kept.scores, gold.entity[found.indices])
        return of_kept + loss.mention_loss(sampled, gold.entity[gold.sample], unkept)

    def trained_state(self) -> dict[str, Tensor]:
        """The state, without those of the encoder's weights that are never trained."""
        trained = {name for name, weight in self.named_parameters() if weight.requires_grad}
        state = self.state_dict()
        return {k: v for k, v in state.items() if k in trained or not k.startswith("encoder.")}

    def restore(self, state: Mapping[str, Tensor]) -> None:
        """Load a state, which may leave out some or all of the encoder."""
        encoder = {k: v for k, v in self.state_dict().items() if k.startswith("encoder.")}
        self.load_state_dict(encoder | dict(state))

    def inherit(self, state: Mapping[str, Tensor]) -> None:
        """Take another model's weights. This one may have more labels, heads and adapters."""
        own = self.trained_state()
        for name, weight in state.items():
            if name in own and own[name][: len(weight)].shape == weight.shape:
                own[name][: len(weight)] = weight
            elif not name.startswith("heads."):
                problem = f"these settings leave no place for the model's weights {name}"
                raise UsageError(f"{problem}; change only how it trains, and not its shape")

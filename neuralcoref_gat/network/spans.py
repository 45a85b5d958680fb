"""Span vectors and mention scores."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from neuralcoref_gat.network.layers import Dropout, Scorer, embedding, linear, take
from neuralcoref_gat.settings import Settings

_CPU_CHUNK, _GPU_CHUNK = 1 << 19, 1 << 26  # hidden values at a time


@dataclass(frozen=True, slots=True)
class Spans:
    """Some spans, each from its ``first`` to its ``last`` token."""

    first: Tensor  # (k,)
    last: Tensor  # (k,)
    vectors: Tensor  # (k, 3d + feature_size)
    attention: Tensor  # (k, W) over each span's tokens
    scores: Tensor  # (k,)


class SpanScorer(nn.Module):
    """Builds and scores spans, from their end tokens, width, and attended mean token."""

    def __init__(self, token_size: int, settings: Settings) -> None:
        super().__init__()
        self.widest, feature = settings.widest_span, settings.feature_size
        self.parts = [token_size, token_size, feature, token_size]
        self.width = sum(self.parts)
        self.head, self.dropout = linear(token_size, 1), Dropout(settings.dropout)
        self.widths = embedding(self.widest, feature)
        self.prior_widths = embedding(self.widest, feature)
        self.scorer = Scorer(self.width, settings.hidden_size, settings.dropout)
        self.prior = Scorer(feature, settings.hidden_size, settings.dropout)

    def forward(self, tokens: Tensor, indices: Tensor) -> Spans:
        """Build and score the spans with these indices."""
        first, width = indices // self.widest, indices % self.widest
        offsets = torch.arange(self.widest, device=tokens.device)
        inside = first[:, None] + torch.minimum(offsets, width[:, None])  # (k, W)
        logits = take(self.head(tokens).squeeze(1).float(), inside)
        attention = logits.masked_fill(offsets > width[:, None], -torch.inf).softmax(1)
        if torch.onnx.is_in_onnx_export():  # ONNX would make a loop of a bag
            attended = (attention[:, None] @ tokens[inside])[:, 0]
        else:  # a bag sums its rows without first copying them all
            attended = functional.embedding_bag(
                inside, tokens.float(), mode="sum", per_sample_weights=attention
            )
        ends = take(tokens, first), take(tokens, first + width)
        vectors = torch.cat([*ends, self.dropout(self.widths(width)), attended], 1)
        scores = self.scorer(vectors) + take(self.prior(self.prior_widths.weight), width)
        return Spans(first, first + width, vectors, attention, scores)

    def score_all(self, tokens: Tensor, only: int = 0) -> Tensor:
        """Every span's mention score, (n, W), without making any span's vector.

        The scorer's first layer is linear, so it is applied to tokens before they are combined.
        With ``only``, just that many tokens begin a span, and the rest are the tokens after them.
        """
        widest, layer = self.widest, self.scorer.hidden
        of_first, of_last, of_width, of_inside = layer.weight.split(self.parts, 1)
        padded = tokens if only else functional.pad(tokens, (0, 0, 0, widest - 1))
        first = functional.linear(tokens, of_first, layer.bias)
        last, inside, logits = padded @ of_last.T, padded @ of_inside.T, self.head(padded).float()
        beyond = torch.ones(widest, widest, dtype=torch.bool, device=tokens.device).triu(1)
        rows = only or max(
            (_CPU_CHUNK if tokens.is_cpu else _GPU_CHUNK) // (widest * len(layer.bias)), 1
        )

        def score(start: int) -> Tensor:
            def ahead(values: Tensor) -> Tensor:  # (rows, W, ·): each token and those after it
                if torch.onnx.is_in_onnx_export():
                    return values[torch.arange(rows)[:, None] + torch.arange(widest)]
                return values[start : start + rows + widest - 1].unfold(0, widest, 1).mT

            opening = first[start : start + rows, None]
            # (rows, W, W)
            attention = torch.where(beyond, -torch.inf, ahead(logits).transpose(1, 2)).softmax(2)
            # Dropout differs for each span. Without it, the rows share their widths.
            copies = len(opening) if torch.is_grad_enabled() else 1
            widths = self.dropout(self.widths.weight.expand(copies, -1, -1)) @ of_width.T
            hidden = attention @ ahead(inside)
            return self.scorer.finish(hidden.add_(opening).add_(ahead(last)).add_(widths))

        scores = torch.cat([score(start) for start in range(0, only or len(tokens), rows)])
        return scores + self.prior(self.prior_widths.weight)

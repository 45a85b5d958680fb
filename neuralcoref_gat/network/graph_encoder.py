"""The graph encoder: tokens make nodes, nodes attend along the tree, and tokens attend to nodes."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from neuralcoref_gat.inputs.graph import Graph
from neuralcoref_gat.network.attention import GraphAttention
from neuralcoref_gat.network.layers import Dropout, Scorer, embedding, linear, take
from neuralcoref_gat.settings import Settings


class Integration(nn.Module):
    """Mixes several views of each row by a softmax: the edge orders, or the kinds of tree."""

    def __init__(self, views: int, width: int, settings: Settings) -> None:
        super().__init__()
        self.scorer = Scorer(width, settings.hidden_size, settings.dropout) if views > 1 else None

    def forward(self, views: Sequence[Tensor]) -> Tensor:
        """Each (rows, width) → (rows, width)."""
        if self.scorer is None:
            return views[0]
        stacked = torch.stack(list(views))
        return (self.scorer(stacked).softmax(0)[..., None] * stacked).sum(0)


class TreeEncoder(nn.Module):
    """Rounds of attention over one kind of tree. Rounds and edge orders share weights."""

    def __init__(self, labels: int, token_size: int, settings: Settings) -> None:
        super().__init__()
        self.rounds, self.label_only = settings.rounds, settings.label_only
        self.labels = embedding(labels, token_size if self.label_only else settings.label_size)
        if settings.unit_labels:
            nn.init.normal_(self.labels.weight)
        joined = token_size if self.label_only else 2 * token_size + settings.label_size
        width, count = settings.node_size or joined, 1 if settings.plain_tree else 2
        self.narrow = linear(joined, width) if settings.node_size else nn.Identity()
        options = settings.heads, settings.graph_dropout, settings.graph_backend
        self.directions = nn.ModuleList(
            GraphAttention(width, width, *options) for _ in range(count)
        )
        self.integrate = Integration(count, width, settings)
        self.to_tokens = GraphAttention(width, token_size, *options)

    def _nodes(self, tokens: Tensor, graph: Graph) -> Tensor:
        """Each node's vector, [first token; last token; label], projected to ``node_size``."""
        if self.label_only:
            return self.narrow(self.labels(graph.labels))
        parts = (tokens, graph.first), (tokens, graph.last), (self.labels.weight, graph.labels)
        if not isinstance(self.narrow, nn.Linear):
            return torch.cat([take(rows, index) for rows, index in parts], 1)
        # There are half as many tokens as nodes, so each part is narrowed before it is copied.
        weights = self.narrow.weight.split([rows.shape[1] for rows, _ in parts], 1)
        narrowed = (
            take(rows @ w.T, index) for (rows, index), w in zip(parts, weights, strict=True)
        )
        return sum(narrowed, self.narrow.bias)

    def forward(self, tokens: Tensor, graph: Graph) -> Tensor:
        """(n, d) → (n, d). Only the tokens carry anything from one round to the next."""
        for _ in range(self.rounds):
            nodes = self._nodes(tokens, graph)
            ways = zip(self.directions, graph.edges, strict=True)
            by_order = zip(*(attend(nodes, sets) for attend, sets in ways), strict=True)
            nodes = self.integrate([sum(directions[1:], directions[0]) for directions in by_order])
            (tokens,) = self.to_tokens(nodes, [graph.to_tokens], tokens)
        return tokens


class GraphEncoder(nn.Module):
    """An encoder for each kind of tree, and the gate between their output and their input."""

    def __init__(self, labels: Sequence[int], token_size: int, settings: Settings) -> None:
        super().__init__()
        self.trees = nn.ModuleList(TreeEncoder(count, token_size, settings) for count in labels)
        self.integrate = Integration(len(labels), token_size, settings)
        self.gate = linear(2 * token_size, token_size) if settings.gate else None
        self.dropout = Dropout(settings.output_dropout)
        self.residual = linear(token_size, token_size) if settings.residual else None
        if self.residual:  # so that gat begins as span
            nn.init.zeros_(self.residual.weight)

    def forward(self, tokens: Tensor, graphs: Sequence[Graph]) -> Tensor:
        """(n, d) → (n, d)."""
        views = [encode(tokens, graph) for encode, graph in zip(self.trees, graphs, strict=True)]
        informed = self.dropout(self.integrate(views))
        if self.residual:
            informed = tokens + self.residual(informed)
        if self.gate is None:
            return informed
        kept = self.gate(torch.cat([tokens, informed], 1)).float().sigmoid()
        return kept * tokens + (1 - kept) * informed

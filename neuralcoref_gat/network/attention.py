"""One block of multi-head graph attention, computed by PyTorch alone or through DGL."""

import math
import os
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from featcoref.core.errors import FeatcorefError
from neuralcoref_gat.network.layers import Dropout, matmul_fp32, take
from neuralcoref_gat.settings import Backend


def _torch_messages(values: Tensor, logits: Tensor, edges: Tensor, targets: int) -> Tensor:
    """Softmax (edges, heads) over the edges into each target; sum (sources, heads, w) by it."""
    source, target = edges
    zeros, index = logits.new_zeros(targets, logits.shape[1]), target[:, None].expand_as(logits)
    top = zeros.scatter_reduce(0, index, logits.detach(), "amax", include_self=False)
    odds = (logits - take(top, target)).exp()
    shares = odds / take(zeros.index_add(0, target, odds), target)
    weighted = take(values, source) * shares[..., None]
    return weighted.new_zeros(targets, *values.shape[1:]).index_add(0, target, weighted)


def _import_dgl() -> Any:
    os.environ.setdefault("DGLBACKEND", "pytorch")  # or it writes a file in the home folder
    try:
        return import_module("dgl")
    except (ImportError, OSError) as error:
        fix = 'on Python 3.11 run pip install ".[dgl]"; or use --set graph_backend=torch'
        raise FeatcorefError(f"DGL cannot be imported ({error}); {fix}") from None


def _dgl_messages(values: Tensor, logits: Tensor, edges: Tensor, targets: int) -> Tensor:
    dgl = _import_dgl()
    try:
        graph = dgl.heterograph(
            {("source", "to", "target"): tuple(edges)}, {"source": len(values), "target": targets}
        )
    except dgl.DGLError:
        problem = f"this build of DGL cannot run on {edges.device.type}"
        raise FeatcorefError(f"{problem}; use --set graph_backend=torch") from None
    with torch.autocast(values.device.type, enabled=False):
        return dgl.ops.u_mul_e_sum(graph, values, dgl.ops.edge_softmax(graph, logits[..., None]))


class GraphAttention(nn.Module):
    """LayerNorm(target + ELU(message)), where one attention vector serves all heads."""

    def __init__(
        self, source_size: int, target_size: int, heads: int, dropout: float, backend: Backend
    ) -> None:
        super().__init__()
        if target_size % heads:
            problem = f"{heads} heads do not divide vectors of width {target_size}"
            raise FeatcorefError(f"{problem}; change --set heads, label_size or node_size")
        if backend == "dgl":
            _import_dgl()
        self.heads, self.dropout = heads, Dropout(dropout)
        self.messages = _dgl_messages if backend == "dgl" else _torch_messages
        self.project = nn.Linear(source_size, target_size, bias=False)
        self.attention = nn.Parameter(torch.empty(1, 2 * target_size // heads))
        self.norm = nn.LayerNorm(target_size, eps=1e-12)
        for weight in (self.project.weight, self.attention):
            nn.init.xavier_normal_(weight, gain=math.sqrt(2))

    def forward(
        self, sources: Tensor, edge_sets: Sequence[Tensor], targets: Tensor | None = None
    ) -> list[Tensor]:
        """The targets' new vectors under each edge set.

        By default they are the sources themselves. Other targets take no part in the attention.
        """
        values = self.project(self.dropout(sources)).float().unflatten(1, (self.heads, -1))
        as_source, as_target = matmul_fp32(values, self.attention.view(2, -1).T).unbind(-1)
        residual, outputs = sources if targets is None else targets, []
        for edges in edge_sets:
            logits = take(as_source, edges[0])  # (edges, heads)
            if targets is None:
                logits = logits + take(as_target, edges[1])
            message = self.messages(values, functional.leaky_relu(logits), edges, len(residual))
            outputs.append(self.norm(residual + functional.elu(message.flatten(1))))
        return outputs

"""The small layers that every part of the network is made of."""

import torch
from torch import Tensor, nn

BUCKETS = 10
_SPREAD = 0.02  # of initial weights


def linear(inputs: int, outputs: int) -> nn.Linear:
    """A linear layer with the paper's initial weights."""
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=_SPREAD)
    nn.init.zeros_(layer.bias)
    return layer


def embedding(entries: int, width: int) -> nn.Embedding:
    """An embedding table with the paper's initial weights."""
    table = nn.Embedding(entries, width)
    nn.init.normal_(table.weight, std=_SPREAD)
    return table


def take(rows: Tensor, index: Tensor) -> Tensor:
    """``rows[index]``, with a gradient that is faster, and on a CPU repeatable."""
    if torch.onnx.is_in_onnx_export():
        return rows[index]
    return rows.index_select(0, index.flatten()).unflatten(0, index.shape)


def matmul_fp32(left: Tensor, right: Tensor) -> Tensor:
    """``left @ right`` in fp32, whatever the precision of training. bf16 has only eight bits."""
    with torch.autocast("cuda" if left.is_cuda else "cpu", enabled=False):
        return left.float() @ right.float()


def bucket(distance: Tensor) -> Tensor:
    """The bucket of each distance: 0, 1, 2, 3, 4, 5–7, 8–15, 16–31, 32–63, or 64 and more."""
    logarithmic = (distance.clamp(min=1) + 0.5).log2().long() + 3
    return torch.where(distance <= 4, distance, logarithmic).clamp(0, BUCKETS - 1)


class Dropout(nn.Module):
    """Dropout, wherever gradients are being taken."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.rate and torch.is_grad_enabled()):
            return values
        if not values.is_cpu:
            return nn.functional.dropout(values, self.rate)
        # PyTorch's CPU dropout draws a number for each value. One draw here serves eight.
        draws = torch.empty(values.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        limit = round(256 * self.rate)
        mask = draws.view(torch.uint8)[: values.numel()].view(values.shape).to(values.dtype)
        return values * mask.ge_(limit).mul_(256 / (256 - limit))


class Scorer(nn.Module):
    """The paper's FFNN: one hidden layer, and one number out."""

    def __init__(self, inputs: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.hidden, self.output = linear(inputs, hidden), linear(hidden, 1)
        self.dropout = Dropout(dropout)

    def finish(self, hidden: Tensor) -> Tensor:
        """The rest of the scorer, for callers that compute ``hidden``, which it overwrites."""
        return matmul_fp32(self.dropout(hidden.relu_()), self.output.weight[0]) + self.output.bias

    def forward(self, inputs: Tensor) -> Tensor:
        """(..., inputs) → (...)."""
        return self.finish(self.hidden(inputs))


def classifier(inputs: int, hidden: int, dropout: float, labels: int) -> nn.Module:
    """A network with one hidden layer, and a logit for each label."""
    return nn.Sequential(
        linear(inputs, hidden), nn.ReLU(), Dropout(dropout), linear(hidden, labels)
    )

"""From the encoder's layers to one vector a token. In the paper's presets this does nothing."""

import torch
from torch import Tensor, nn

from featcoref.core.errors import FeatcorefError
from neuralcoref_gat.network.layers import Dropout, linear
from neuralcoref_gat.settings import Settings


class TokenMixer(nn.Module):
    """Standardises each layer, takes a learnt mix of them, narrows it, and adds context."""

    mean: Tensor
    spread: Tensor

    def __init__(self, layers: int, width: int, settings: Settings) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(layers, width))
        self.register_buffer("spread", torch.ones(layers, width))
        self.mix = nn.Parameter(torch.zeros(layers, 1)) if layers > 1 else None
        self.dropout = Dropout(settings.token_dropout)
        self.width = settings.token_size or width
        self.project = linear(width, self.width) if settings.token_size else nn.Identity()
        self.context = None
        if settings.recurrent:
            if self.width % 2:
                raise FeatcorefError("a BiLSTM needs tokens of even width; change --set token_size")
            self.context = nn.LSTM(self.width, self.width // 2, bidirectional=True)

    def standardise_by(self, vectors: Tensor) -> None:
        """Take a sample's mean and deviation: a few huge dimensions would drown the rest."""
        self.mean.copy_(vectors.float().mean(0))
        self.spread.copy_(vectors.float().std(0, correction=0).clamp(min=0.01))

    def forward(self, vectors: Tensor) -> Tensor:
        """(n, layers, width) → (n, d)."""
        weights = (1 if self.mix is None else self.mix.softmax(0)) / self.spread
        mixed = (vectors.float() * weights).sum(1) - (self.mean * weights).sum(0)
        tokens = self.project(self.dropout(mixed)).float()
        if self.context is None:
            return tokens
        with torch.autocast("cuda" if tokens.is_cuda else "cpu", enabled=False):  # fp16 in cuDNN
            return tokens + self.context(self.dropout(tokens))[0]

"""Gold clusters as tensors, and the losses that compare scores with them."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from featcoref.core.coreference import Clustering
from neuralcoref_gat.passages import Passage, span_indices


@dataclass(frozen=True, slots=True)
class Gold:
    """Kept apart from ``Passage``, so that only a loss can read it."""

    entity: Tensor  # (n * W,): each span's cluster, or -1
    sample: Tensor  # every gold span, and some random others

    @classmethod
    def of(cls, clusters: Clustering, passage: Passage, random: np.random.Generator) -> "Gold":
        """Mentions that are not candidates, such as discontinuous ones, are left out."""
        rows = [(m.start, m.end, i) for i, own in enumerate(clusters) for m in own if not m.gaps]
        table, (size, widest) = np.array(rows, np.int64).reshape(-1, 3).T, passage.candidates.shape
        indices = span_indices(table[:2], passage.facts.word.numpy(), widest)
        candidates = passage.candidates.numpy().ravel()
        entity = np.full(len(candidates), -1)
        entity[indices[indices >= 0]] = table[2, indices >= 0]
        others = random.choice(np.flatnonzero(candidates), size // 4)
        sample = np.union1d(np.flatnonzero(candidates & (entity >= 0)), others)
        return cls(torch.from_numpy(entity), torch.from_numpy(sample))


def antecedent_loss(scores: Tensor, antecedents: Tensor, entity: Tensor) -> Tensor:
    """Summed over kept spans: minus the log of the probability of all their right choices.

    ``scores`` and ``antecedents`` are (k, c), and ``entity`` is (k,).
    """
    right = (entity[antecedents] == entity[:, None]) & (entity[:, None] >= 0) & scores.isfinite()
    right = torch.cat([~right.any(1, keepdim=True), right], 1)
    scores = functional.pad(scores, (1, 0))  # the null antecedent
    return (scores.logsumexp(1) - scores.masked_fill(~right, -torch.inf).logsumexp(1)).sum()


def mention_loss(scores: Tensor, entity: Tensor, counted: Tensor | None = None) -> Tensor:
    """Summed over the spans that are ``counted``: the cross-entropy of being a gold mention."""
    weights = None if counted is None else counted.float()
    targets = (entity >= 0).float()
    return functional.binary_cross_entropy_with_logits(scores, targets, weights, reduction="sum")

"""Gold clusters as tensors, and the losses that compare scores with them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from featcoref.core.coreference import Example, Mention
from neuralcoref_gat.heads import Head
from neuralcoref_gat.inputs.document import span_indices
from neuralcoref_gat.inputs.windows import Ints
from neuralcoref_gat.network.passages import Passage


@dataclass(frozen=True, slots=True)
class GoldSpans:
    """A passage's gold labels. They are apart from it, so that only a loss can read them."""

    entity: Tensor  # (n * W,): each span's cluster, or -1
    sample: Tensor  # every gold span, and some random others
    judged: Tensor | None  # (n * W,), if the annotation is partial
    heads: tuple[Tensor, ...] = ()  # each (n * W,): the number of a label, or -1 if it is unknown

    @classmethod
    def of(
        cls,
        example: Example,
        passage: Passage,
        random: np.random.Generator,
        heads: Iterable[tuple[Head, Sequence[str]]] = (),
    ) -> "GoldSpans":
        """Label a passage's spans. Mentions that are no candidates, as with gaps, are left out.

        ``heads`` has each head, with its vocabulary.
        """
        entity, candidates = _numbers(example.clusters, passage), passage.candidates.numpy().ravel()
        others = random.choice(np.flatnonzero(candidates), len(passage.candidates) // 4)
        sample = np.union1d(np.flatnonzero(candidates & (entity >= 0)), others)
        judged = None
        if example.judged is not None:
            # One whose antecedents all lie before an excerpt rightly has none in it.
            judged = torch.from_numpy(_numbers([example.judged], passage) >= 0)
        labels = (_labels(head, example, names, passage) for head, names in heads)
        return cls(torch.from_numpy(entity), torch.from_numpy(sample), judged, tuple(labels))


def _labels(head: Head, example: Example, names: Sequence[str], passage: Passage) -> Tensor:
    gold = head.labels(example)
    groups = ([m for m, label in (gold or {}).items() if label == name] for name in names)
    return torch.from_numpy(_numbers(groups, passage).clip(0 if gold and head.detects else -1))


def _numbers(groups: Iterable[Iterable[Mention]], passage: Passage) -> Ints:
    """For each span, the number of its group of mentions, or -1."""
    rows = [(m.start, m.end, i) for i, group in enumerate(groups) for m in group if not m.gaps]
    table, widest = np.array(rows, np.int64).reshape(-1, 3).T, passage.candidates.shape[1]
    indices = span_indices(table[:2], passage.token_info.word.numpy(), widest)
    numbers = np.full(passage.candidates.numel(), -1)
    numbers[indices[indices >= 0]] = table[2, indices >= 0]
    return numbers


def antecedent_loss(
    scores: Tensor, antecedents: Tensor, entity: Tensor, judged: Tensor | None = None
) -> Tensor:
    """Summed over kept spans: minus the log of the probability of all their right choices.

    ``scores`` and ``antecedents`` are (k, c), and ``judged`` is (k,). ``entity`` has one for each
    option, of which the last k are the anaphors.
    """
    own = entity[len(entity) - len(scores) :, None]
    right = (entity[antecedents] == own) & (own >= 0) & scores.isfinite()
    right = torch.cat([~right.any(1, keepdim=True), right], 1)
    scores = functional.pad(scores, (1, 0))  # the null antecedent
    losses = scores.logsumexp(1) - scores.masked_fill(~right, -torch.inf).logsumexp(1)
    return (losses if judged is None else losses * judged).sum()


def mention_loss(scores: Tensor, entity: Tensor, counted: Tensor | None = None) -> Tensor:
    """Summed over the spans that are ``counted``: the cross-entropy of being a gold mention."""
    weights = None if counted is None else counted.float()
    targets = (entity >= 0).float()
    return functional.binary_cross_entropy_with_logits(scores, targets, weights, reduction="sum")


def head_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Summed over the kept spans whose label is known: the cross-entropy of a head."""
    return functional.cross_entropy(logits.float(), labels, ignore_index=-1, reduction="sum")

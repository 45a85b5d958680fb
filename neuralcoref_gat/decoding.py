"""From antecedent scores to links between mentions of whole words."""

import numpy as np
from torch.nn import functional

from featcoref.core.coreference import Link, Mention, Resolution
from featcoref.core.linking import join_by_mass
from neuralcoref_gat.antecedents import Choices, Kept
from neuralcoref_gat.settings import Settings


def decode(kept: Kept, choices: Choices, settings: Settings) -> Resolution:
    """Link each span to its best option, or to the cluster that holds the most probability."""
    spans = zip(kept.first_word.tolist(), kept.last_word.tolist(), strict=True)
    mentions, seen = [Mention(first, last + 1) for first, last in spans], dict[Mention, int]()
    # Spans of subwords may widen to the same words. The first of them stands for all.
    stand_in = np.array([seen.setdefault(mention, i) for i, mention in enumerate(mentions)])
    anaphors, antecedents = np.arange(len(mentions)), stand_in[choices.antecedents.cpu().numpy()]
    shares = functional.pad(choices.scores, (1, 0)).softmax(1).cpu().numpy()
    null, shares = shares[:, 0], shares[:, 1:] * (stand_in == anaphors)[:, None]
    if settings.decoder == "best":
        best = shares.argmax(1)
        linked = np.flatnonzero(shares[anaphors, best] > null)
        rows = (linked * shares.shape[1] + best[linked]).tolist()
        probabilities = shares.ravel()[rows].tolist()
    else:
        pairs = antecedents.ravel(), np.repeat(anaphors, shares.shape[1]), shares.ravel()
        rows, probabilities, _ = join_by_mass(*pairs, np.full(len(mentions), settings.threshold))
    return Resolution.from_links(
        Link(mentions[row // shares.shape[1]], mentions[antecedents.flat[row]], probability)
        for row, probability in zip(rows, probabilities, strict=True)
    )

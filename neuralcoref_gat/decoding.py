"""From antecedent scores to links between mentions of whole words."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from torch.nn import functional

from featcoref.core.coreference import Link, Mention, Resolution
from featcoref.core.explanation import RIVALS, Explanation, Option
from featcoref.core.linking import join_by_mass
from neuralcoref_gat.antecedents import Choices, Kept
from neuralcoref_gat.settings import Settings


def _mentions(kept: Kept) -> list[Mention]:
    spans = zip(kept.first_word.tolist(), kept.last_word.tolist(), strict=True)
    return [Mention(first, last + 1) for first, last in spans]


def _shares(choices: Choices) -> NDArray[np.float32]:
    """(k, 1 + c), with the null antecedent first."""
    return functional.pad(choices.scores, (1, 0)).softmax(1).cpu().numpy()


def decode(kept: Kept, choices: Choices, settings: Settings) -> Resolution:
    """Link each span to its best option, or to the cluster that holds the most probability."""
    mentions, seen = _mentions(kept), dict[Mention, int]()
    # Spans of subwords may widen to the same words. The first of them stands for all.
    stand_in = np.array([seen.setdefault(mention, i) for i, mention in enumerate(mentions)])
    anaphors, antecedents = np.arange(len(mentions)), stand_in[choices.antecedents.cpu().numpy()]
    shares = _shares(choices)
    null, shares = shares[:, 0], shares[:, 1:] * (stand_in == anaphors)[:, None]
    if settings.decoder == "best":
        best = shares.argmax(1)
        linked = np.flatnonzero(shares[anaphors, best] > null)
        rows = (linked * shares.shape[1] + best[linked]).tolist()
        probabilities = shares.ravel()[rows].tolist()
    else:
        pairs = antecedents.ravel(), np.repeat(anaphors, shares.shape[1]), shares.ravel()
        rows, probabilities, _ = join_by_mass(*pairs, np.full(len(mentions), settings.threshold))
    links = (
        Link(mentions[row // shares.shape[1]], mentions[antecedents.flat[row]], probability)
        for row, probability in zip(rows, probabilities, strict=True)
    )
    # The mention loss makes a span's score the log-odds that it is a mention.
    likely = (kept.scores > 0).tolist() if settings.predict_singletons == "yes" else ()
    return Resolution.from_links(links, compress(mentions, likely))


def explain(
    kept: Kept, choices: Choices, links: Sequence[Link], anaphors: Sequence[Mention]
) -> Iterator[Explanation]:
    """Each mention's link and its likeliest options."""
    mentions, shares = _mentions(kept), _shares(choices)[:, 1:]
    row_of = {mention: row for row, mention in reversed(list(enumerate(mentions)))}
    link_of = {link.anaphor: link for link in links}

    def explanation(anaphor: Mention) -> Explanation:
        row, link = row_of.get(anaphor, 0), link_of.get(anaphor)  # row 0 has no options
        columns = (own[row].tolist() for own in (choices.antecedents, shares, choices.scores))
        found = [Option(mentions[i], p, s) for i, p, s in zip(*columns, strict=True) if p > 0]
        found.sort(
            key=lambda option: (not link or option.antecedent != link.antecedent, -option.score)
        )
        return Explanation(anaphor, link, tuple(found[: RIVALS + 1]))

    return map(explanation, anaphors)

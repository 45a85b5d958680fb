"""Whether a corpus that declares no scheme marks its mentions as the first corpus does."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from featcoref.core import singletons
from featcoref.core.coreference import Example

_COMMON = 10  # occurrences of a word, in each corpus
# For first words and for last ones: a little more than the loss grows between OntoGUM's genres.
_TOLERANCES = 1.1, 1.25
_FEWEST = 1000  # such words, below which the loss is mostly noise


def _edges(examples: Iterable[Example]) -> tuple[Counter[str], ...]:
    """How often each word occurs, begins a mention, and ends one."""
    counts = Counter[str](), Counter[str](), Counter[str]()
    for example in examples:
        words = [word.lower() for word in example.document.words]
        mentions = [m for cluster in example.clusters for m in cluster if m.start < m.end]
        edges = range(len(words)), {m.start for m in mentions}, {m.end - 1 for m in mentions}
        for count, tokens in zip(counts, edges, strict=True):
            count.update(words[token] for token in tokens)
    return counts


def difference(first: Sequence[Example], other: Sequence[Example]) -> str | None:
    """Why ``other`` seems to be in another scheme, if it does.

    It does if it predicts the edges of the first's mentions far worse than the first itself does.
    """
    if singletons.decide("auto", first) != singletons.decide("auto", other):
        return "only one of the two marks singletons"
    ours, theirs, losses, size = _edges(first), _edges(other), [[0.0, 0.0], [0.0, 0.0]], 0
    for own in (_edges([example]) for example in first):
        for word, count in own[0].items():
            rest = [every[word] - held[word] for every, held in zip(ours, own, strict=True)]
            if min(rest[0], theirs[0][word]) < _COMMON:
                continue
            size += count
            for side, (total, *edges) in enumerate([rest, [one[word] for one in theirs]]):
                for loss, marked, held in zip(losses, edges, own[1:], strict=True):
                    share = (marked + 0.2) / (total + 1)
                    loss[side] -= held[word] * math.log(share)
                    loss[side] -= (count - held[word]) * math.log1p(-share)
    pairs = zip(losses, _TOLERANCES, strict=True)
    is_worse = size >= _FEWEST and any(loss[1] > most * loss[0] for loss, most in pairs)
    return "its mentions begin and end at other words" if is_worse else None

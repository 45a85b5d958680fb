"""The metrics of the CoNLL reference scorer v8.01 (Pradhan et al. 2014), and LEA.

Every metric depends only on the entities' sizes and on how many mentions each key entity shares
with each response entity. Each gives four counts a document, which are summed before dividing.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from featcoref.evaluation.assignment import best_assignment

TITLES = {
    "mentions": "Mentions",
    "muc": "MUC",
    "bcub": "B³",
    "ceafm": "CEAF-m",
    "ceafe": "CEAF-e",
    "blanc": "BLANC",
    "lea": "LEA",
}


class Counts(NamedTuple):
    """The two fractions of one metric."""

    recall_numerator: float
    recall_denominator: float
    precision_numerator: float
    precision_denominator: float


@dataclass(frozen=True, slots=True)
class Overlap:
    """The sizes of the key and response entities, and the mentions shared by each pair of them."""

    key: Sequence[int]
    response: Sequence[int]
    shared: Mapping[tuple[int, int], int]

    @classmethod
    def of(
        cls, key: Sequence[Sequence[Hashable]], response: Sequence[Sequence[Hashable]]
    ) -> "Overlap":
        """Compare two clusterings, neither of which repeats a mention."""
        entity_of = {mention: k for k, entity in enumerate(key) for mention in entity}
        pairs = ((mention, r) for r, entity in enumerate(response) for mention in entity)
        shared = Counter((entity_of[mention], r) for mention, r in pairs if mention in entity_of)
        return cls([len(entity) for entity in key], [len(entity) for entity in response], shared)


def _links(sizes: Iterable[int]) -> int:
    return sum(size * (size - 1) // 2 for size in sizes)


def mentions(o: Overlap) -> Counts:
    """Mentions found, whatever their entity."""
    found = sum(o.shared.values())
    return Counts(found, sum(o.key), found, sum(o.response))


def muc(o: Overlap) -> Counts:
    """Links of a spanning tree of each entity (Vilain et al. 1995)."""
    found = sum(o.shared.values()) - len(o.shared)
    return Counts(found, sum(o.key) - len(o.key), found, sum(o.response) - len(o.response))


def bcub(o: Overlap) -> Counts:
    """For each mention, the share of its entity that stays with it (Bagga and Baldwin 1998)."""
    recall = sum(n * n / o.key[k] for (k, _), n in o.shared.items())
    precision = sum(n * n / o.response[r] for (_, r), n in o.shared.items())
    return Counts(recall, sum(o.key), precision, sum(o.response))


def ceafm(o: Overlap) -> Counts:
    """Mentions kept by the best one-to-one alignment of entities (Luo 2005)."""
    total = sum(o.shared[pair] for pair in best_assignment(o.shared))
    return Counts(total, sum(o.key), total, sum(o.response))


def ceafe(o: Overlap) -> Counts:
    """The Dice similarity of entities under their best one-to-one alignment (Luo 2005)."""
    dice = {(k, r): 2 * n / (o.key[k] + o.response[r]) for (k, r), n in o.shared.items()}
    total = sum(dice[pair] for pair in best_assignment(dice))
    return Counts(total, len(o.key), total, len(o.response))


def lea(o: Overlap) -> Counts:
    """The share of each entity's links found, weighted by its size (Moosavi and Strube 2016)."""

    def credit(shared: int, size: int, other: int) -> float:
        if size == 1:  # a singleton's self-link is found only in another singleton
            return other == 1
        return shared * (shared - 1) / (size - 1)

    recall = sum(credit(n, o.key[k], o.response[r]) for (k, r), n in o.shared.items())
    precision = sum(credit(n, o.response[r], o.key[k]) for (k, r), n in o.shared.items())
    return Counts(recall, sum(o.key), precision, sum(o.response))


def blanc_coreference(o: Overlap) -> Counts:
    """Pairs of mentions in one entity: half of BLANC (Luo et al. 2014)."""
    found = _links(o.shared.values())
    return Counts(found, _links(o.key), found, _links(o.response))


def blanc_non_coreference(o: Overlap) -> Counts:
    """Pairs of mentions in different entities: the other half of BLANC."""
    by_key: Counter[int] = Counter()
    by_response: Counter[int] = Counter()
    for (k, r), n in o.shared.items():
        by_key[k] += n
        by_response[r] += n
    together = _links(by_key.values()) + _links(by_response.values()) - _links(o.shared.values())
    found = _links([sum(o.shared.values())]) - together
    in_key, in_response = (_links([sum(sizes)]) - _links(sizes) for sizes in (o.key, o.response))
    return Counts(found, in_key, found, in_response)


COUNTERS = (mentions, muc, bcub, ceafm, ceafe, lea, blanc_coreference, blanc_non_coreference)
ROWS = {counter.__name__: row for row, counter in enumerate(COUNTERS)}
METRICS = ("mentions", "muc", "bcub", "ceafm", "ceafe", "blanc", "lea")
CONLL = ("muc", "bcub", "ceafe")


def count(overlap: Overlap, names: Sequence[str] = METRICS) -> NDArray[np.float64]:
    """One document's counts: a row of four for each of ``ROWS``, zero for metrics not named."""
    counts = np.zeros((len(COUNTERS), 4))
    for row, counter in enumerate(COUNTERS):
        if counter.__name__.partition("_")[0] in names:
            counts[row] = counter(overlap)
    return counts


def _ratio(numerator: NDArray[np.float64], denominator: NDArray[np.float64]) -> NDArray[np.float64]:
    return numerator / np.where(denominator > 0, denominator, np.inf)


def recall_precision_f1(counts: NDArray[np.float64], metric: str) -> NDArray[np.float64]:
    """Percentages, shaped (3, ...), from summed counts shaped (..., rows, 4)."""
    if metric == "blanc":
        # The mean over the kinds of link that the key has.
        kinds = ("blanc_coreference", "blanc_non_coreference")
        present = [1.0 * (counts[..., ROWS[kind], 1] > 0) for kind in kinds]
        first, second = (recall_precision_f1(counts, kind) for kind in kinds)
        return _ratio(first * present[0] + second * present[1], present[0] + present[1])
    row = counts[..., ROWS[metric], :]
    recall, precision = _ratio(row[..., 0], row[..., 1]), _ratio(row[..., 2], row[..., 3])
    f1 = _ratio(2 * recall * precision, recall + precision)
    return 100 * np.stack([recall, precision, f1])


def f1(counts: NDArray[np.float64], metric: str = "conll") -> NDArray[np.float64]:
    """One metric's F1, or the CoNLL average, from summed counts shaped (..., rows, 4)."""
    names = CONLL if metric == "conll" else (metric,)
    return np.asarray(np.mean([recall_precision_f1(counts, name)[2] for name in names], axis=0))

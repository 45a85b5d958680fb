"""Turning a ranker's probabilities into clusters, for classical and neural systems alike."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featcoref.core.coreference import Link, Mention

GUARDS_DOC = "Never join clashing given names, a person and a plural, or a lone title like Captain"
_NEGLIGIBLE_SHARE = 0.005

Options = Mapping[Mention, Sequence[tuple[Mention, float]]]  # antecedents, with their shares


@dataclass(frozen=True, slots=True)
class Evidence:
    """What a model believes of one document, before it makes any chain."""

    options: Options
    likely: Collection[Mention] | None = None  # the mentions, linked or not, if it can tell
    type_names: Sequence[str] = ()
    types: Mapping[Mention, NDArray[Any]] = field(default_factory=dict)  # their probabilities

    @classmethod
    def of_links(cls, links: Iterable[Link]) -> "Evidence":
        """From only the links that a model chose."""
        return cls({link.anaphor: [(link.antecedent, link.confidence)] for link in links})

    @classmethod
    def of_pairs(
        cls,
        mention: Callable[[int], Mention],
        antecedent: NDArray[Any],
        anaphor: NDArray[Any],
        shares: NDArray[Any],
    ) -> "Evidence":
        """From the shares of some pairs of numbered mentions."""
        rows, options = np.flatnonzero(shares >= 2 * _NEGLIGIBLE_SHARE), {}
        columns = (column[rows].tolist() for column in (anaphor, antecedent, shares))
        for number, pairs in groupby(zip(*columns, strict=True), itemgetter(0)):
            options[mention(number)] = [(mention(earlier), share) for _, earlier, share in pairs]
        return cls(options)


def join_by_mass(
    antecedent: NDArray[Any],
    anaphor: NDArray[Any],
    shares: NDArray[Any],
    limits: NDArray[Any],
    marks: NDArray[Any] | None = None,
) -> tuple[list[int], list[float], list[int]]:
    """Join each anaphor to the cluster whose members hold the most probability, if that is enough.

    A ranker spreads its probability over all the right antecedents, so no single one need look
    likely. There is a share for each pair and a limit for each mention. The result is the pairs
    that link to a cluster's likeliest member, those clusters' masses, and each mention's cluster.

    ``marks`` is shaped (facts, mentions). No cluster gets two values of a fact, other than 0.
    """
    hopeful = np.bincount(anaphor, shares, len(limits)) >= limits
    rows = np.flatnonzero(hopeful[anaphor] & (shares >= _NEGLIGIBLE_SHARE))
    rows = rows[np.lexsort((-shares[rows], anaphor[rows]))]
    cluster_of, least = list(range(len(limits))), limits.tolist()
    columns = (column[rows].tolist() for column in (anaphor, antecedent, shares))
    chosen, masses = [], []
    facts = [] if marks is None else marks.tolist()  # a cluster's are kept at its first mention
    for mention, options in groupby(zip(*columns, rows.tolist(), strict=True), itemgetter(0)):
        mass: dict[int, float] = {}
        best_row: dict[int, int] = {}
        for _, earlier, share, row in options:
            cluster = cluster_of[earlier]
            mass[cluster] = mass.get(cluster, 0) + share
            best_row.setdefault(cluster, row)
        held = [(fact, fact[mention]) for fact in facts if fact[mention]]
        for fact, value in held:
            mass = {
                cluster: total for cluster, total in mass.items() if fact[cluster] in (0, value)
            }
        best = max(mass, key=mass.__getitem__, default=-1)
        if mass and mass[best] >= least[mention]:
            cluster_of[mention] = best
            for fact, value in held:
                fact[best] = value
            chosen.append(best_row[best])
            masses.append(min(mass[best], 1.0))
    return chosen, masses, cluster_of

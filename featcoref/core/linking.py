"""Turning a ranker's probabilities into clusters, for classical and neural systems alike."""

from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NEGLIGIBLE_SHARE = 0.005


def join_by_mass(
    antecedent: NDArray[Any], anaphor: NDArray[Any], shares: NDArray[Any], limits: NDArray[Any]
) -> tuple[list[int], list[float], list[int]]:
    """Join each anaphor to the cluster whose members hold the most probability, if that is enough.

    A ranker spreads its probability over all the right antecedents, so no single one need look
    likely. There is a share for each pair and a limit for each mention. The result is the pairs
    that link to a cluster's likeliest member, those clusters' masses, and each mention's cluster.
    """
    hopeful = np.bincount(anaphor, shares, len(limits)) >= limits
    rows = np.flatnonzero(hopeful[anaphor] & (shares >= _NEGLIGIBLE_SHARE))
    rows = rows[np.lexsort((-shares[rows], anaphor[rows]))]
    cluster_of, least = list(range(len(limits))), limits.tolist()
    columns = (column[rows].tolist() for column in (anaphor, antecedent, shares))
    chosen, masses = [], []
    for mention, options in groupby(zip(*columns, rows.tolist(), strict=True), itemgetter(0)):
        mass: dict[int, float] = {}
        best_row: dict[int, int] = {}
        for _, earlier, share, row in options:
            cluster = cluster_of[earlier]
            mass[cluster] = mass.get(cluster, 0) + share
            best_row.setdefault(cluster, row)
        best = max(mass, key=mass.__getitem__)
        if mass[best] >= least[mention]:
            cluster_of[mention] = best
            chosen.append(best_row[best])
            masses.append(min(mass[best], 1.0))
    return chosen, masses, cluster_of

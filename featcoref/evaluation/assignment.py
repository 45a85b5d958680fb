"""The best one-to-one assignment on a sparse table of positive weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pair = tuple[int, int]

_DENSE = 250_000  # cells; up to here a whole table is quicker
_GRAIN = 2**30  # of the greatest weight. The sparse solver may never end on rounding errors


def best_assignment(weights: Mapping[Pair, float]) -> list[Pair]:
    """The pairs of greatest total weight that use no row or column twice."""
    if not weights:
        return []
    pairs, values = np.array(list(weights)), np.array(list(weights.values()), np.float64)
    (rows, row), (columns, column) = (np.unique(side, return_inverse=True) for side in pairs.T)
    solve = _dense if len(rows) * len(columns) <= _DENSE else _sparse
    chosen = solve(row, column, values, (len(rows), len(columns)))
    found = zip(rows[chosen[0]].tolist(), columns[chosen[1]].tolist(), strict=True)
    return list(found)


def _dense(row: Any, column: Any, values: Any, shape: Pair) -> NDArray[np.int64]:
    from scipy.optimize import linear_sum_assignment

    table = np.zeros(shape)
    table[row, column] = values
    chosen = np.array(linear_sum_assignment(table, maximize=True))
    return chosen[:, table[tuple(chosen)] > 0]


def _sparse(row: Any, column: Any, values: Any, shape: Pair) -> NDArray[np.int64]:
    """Solve each connected block alone. Every row has a spare column, which means no match."""
    from scipy.sparse import csr_array, eye_array, hstack
    from scipy.sparse.csgraph import connected_components, min_weight_full_bipartite_matching

    size = sum(shape)
    graph = csr_array((values, (row, shape[0] + column)), (size, size))
    block = connected_components(graph, directed=False)[1][row]
    is_alone = np.bincount(block)[block] == 1
    chosen, order = [np.array([row[is_alone], column[is_alone]])], np.flatnonzero(~is_alone)
    order = order[block[order].argsort(kind="stable")]
    whole = np.round(values / values.max() * _GRAIN) + 1
    for cells in np.split(order, np.flatnonzero(np.diff(block[order])) + 1) if len(order) else ():
        (rows, i), (columns, j) = (
            np.unique(side[cells], return_inverse=True) for side in (row, column)
        )
        if len(rows) * len(columns) <= _DENSE:
            found = _dense(i, j, values[cells], (len(rows), len(columns)))
        else:
            table = hstack([csr_array((whole[cells], (i, j))), eye_array(len(rows))], format="csr")
            table.indices = table.indices.astype("int32")
            table.indptr = table.indptr.astype("int32")
            found = np.array(min_weight_full_bipartite_matching(table, maximize=True))
            found = found[:, found[1] < len(columns)]
        chosen.append(np.array([rows[found[0]], columns[found[1]]]))
    return np.hstack(chosen)

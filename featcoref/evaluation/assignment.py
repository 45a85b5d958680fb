"""The best one-to-one assignment on a sparse table of positive weights."""

from collections.abc import Iterator, Mapping

import numpy as np

Pair = tuple[int, int]


def best_assignment(weights: Mapping[Pair, float]) -> list[Pair]:
    """The pairs of greatest total weight that use no row or column twice.

    Each connected block is solved alone, so a book with thousands of entities needs no huge table.
    """
    from scipy.optimize import linear_sum_assignment

    chosen = []
    for block in _blocks(weights):
        rows, columns = sorted({r for r, _ in block}), sorted({c for _, c in block})
        if len(rows) == 1 or len(columns) == 1:
            chosen.append(max(sorted(block), key=weights.__getitem__))
            continue
        row_of, column_of = ({name: i for i, name in enumerate(names)} for names in (rows, columns))
        table = np.zeros((len(rows), len(columns)))
        for row, column in block:
            table[row_of[row], column_of[column]] = weights[row, column]
        for i, j in zip(*linear_sum_assignment(table, maximize=True), strict=True):
            if table[i, j] > 0:
                chosen.append((rows[i], columns[j]))
    return chosen


def _blocks(weights: Mapping[Pair, float]) -> Iterator[list[Pair]]:
    columns_of: dict[int, list[int]] = {}
    rows_of: dict[int, list[int]] = {}
    for row, column in weights:
        columns_of.setdefault(row, []).append(column)
        rows_of.setdefault(column, []).append(row)
    while columns_of:
        block, waiting = [], [next(reversed(columns_of))]
        while waiting:
            row = waiting.pop()
            for column in columns_of.pop(row, ()):
                block.append((row, column))
                waiting += rows_of.pop(column, ())
        yield block

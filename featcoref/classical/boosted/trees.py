"""Boosted trees: grown by LightGBM, kept as plain arrays, and run by NumPy.

Resolving therefore skips LightGBM's import, which takes longer than a short document does, and a
model folder does not depend on its file format. Evaluation follows QuickScorer (Lucchese et al.
2015): a tree's leaves are bits, each failed test clears those to its left, and the lowest bit that
survives is the leaf reached.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import iand
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from featcoref import storage
from featcoref.classical.mentions.columns import Bools, Floats, Ints
from featcoref.core.errors import InputError

Masks = NDArray[np.uint32]  # shaped (rows, trees), with a bit for each leaf
Objective = Callable[[Floats], tuple[Floats, Floats]]  # scores to gradients and curvatures

MOST_LEAVES = 32
_ALL = 2**MOST_LEAVES - 1
_BLOCK = 512  # rows whose masks fit the processor's cache
_MOST_BINS = 128  # of a table that several columns share
_SPLIT = np.dtype([("feature", "<i4"), ("threshold", "<f8"), ("tree", "<i4"), ("mask", "<u4")])


class View(NamedTuple):
    """Some columns of a table, by number. With ``rows``, the table's row i is their ``rows[i]``."""

    columns: Mapping[int, NDArray[Any]]
    rows: Ints | None = None


class _Tests(NamedTuple):
    """A few columns' thresholds, and the leaves that survive in each combination of their bins."""

    thresholds: dict[int, NDArray[np.float64]]
    masks: Masks

    def bins(self, columns: Mapping[int, NDArray[Any]]) -> NDArray[np.uint16]:
        combined: Any = 0
        for feature, limits in self.thresholds.items():
            values = columns[feature].astype(np.float32, copy=False)
            combined = combined * (len(limits) + 1) + limits.searchsorted(values)
        return np.asarray(combined, np.uint16)


class BoostedTrees:
    """A sum of regression trees. ``leaves`` is shaped (trees, MOST_LEAVES), left to right."""

    def __init__(self, splits: NDArray[Any], leaves: Floats) -> None:
        self.splits, self.leaves = splits, leaves
        self._of_feature = {}
        for feature in np.unique(splits["feature"]).tolist():
            tests = splits[splits["feature"] == feature]
            thresholds, places = np.unique(tests["threshold"], return_inverse=True)
            masks = np.full((len(thresholds) + 1, len(leaves)), _ALL, np.uint32)
            np.bitwise_and.at(masks, (places + 1, tests["tree"]), tests["mask"])
            self._of_feature[feature] = _Tests(
                {feature: thresholds}, np.bitwise_and.accumulate(masks)
            )
        self._merged: dict[tuple[int, ...], list[_Tests]] = {}

    def _tests(self, features: tuple[int, ...]) -> list[_Tests]:
        """Columns with few bins share a table, so that one look-up serves them all."""
        if features not in self._merged:
            used = (self._of_feature[f] for f in features if f in self._of_feature)
            waiting, merged = sorted(used, key=lambda tests: len(tests.masks)), []
            while waiting:
                thresholds, masks = waiting.pop()
                while waiting and len(masks) * len(waiting[0].masks) <= _MOST_BINS:
                    small = waiting.pop(0)
                    thresholds = thresholds | small.thresholds
                    masks = (masks[:, None] & small.masks).reshape(-1, len(self.leaves))
                merged.append(_Tests(thresholds, masks))
            self._merged[features] = merged
        return self._merged[features]

    def _survivors(self, view: View) -> Callable[[slice], Masks]:
        """For a block of rows, the leaves that pass all the tests of a view's columns."""
        tables = [(t.masks, t.bins(view.columns)) for t in self._tests(tuple(view.columns))]

        def of_rows(rows: Ints | slice, count: int) -> Masks:
            alive = np.full((count, len(self.leaves)), _ALL, np.uint32)
            for masks, bins in tables:
                alive &= masks.take(bins[rows], axis=0)
            return alive

        def of_block(block: slice) -> Masks:
            if view.rows is None:
                return of_rows(block, block.stop - block.start)
            distinct, places = np.unique(view.rows[block], return_inverse=True)
            return of_rows(distinct, len(distinct)).take(places, axis=0)

        return of_block

    def predict(self, count: int, *views: View) -> Floats:
        """The score of each of ``count`` rows, whose columns lie in some views."""
        scores, survivors = np.zeros(count, np.float32), list(map(self._survivors, views))
        before_tree = np.arange(len(self.leaves)) * MOST_LEAVES - 1
        for start in range(0, count, _BLOCK):
            block = slice(start, min(start + _BLOCK, count))
            alive = reduce(iand, (of_block(block) for of_block in survivors))
            reached = np.bitwise_count(alive ^ (alive - 1)) + before_tree
            scores[block] = self.leaves.take(reached).sum(axis=1)
        return scores

    @classmethod
    def of(cls, booster: Any) -> "BoostedTrees":
        """Copy a LightGBM model that has only numerical splits."""
        dumped = booster.dump_model()["tree_info"]
        splits, leaves = [], np.zeros((len(dumped), MOST_LEAVES), np.float32)

        def visit(node: Mapping[str, Any], tree: int, first: int) -> int:
            if "leaf_value" in node:
                leaves[tree, first] = node["leaf_value"]
                return first + 1
            middle = visit(node["left_child"], tree, first)
            mask = _ALL ^ (2**middle - 2**first)
            splits.append((node["split_feature"], node["threshold"], tree, mask))
            return visit(node["right_child"], tree, middle)

        for index, tree in enumerate(dumped):
            visit(tree["tree_structure"], index, 0)
        return cls(np.array(splits, _SPLIT), leaves)

    def save(self, path: Path) -> None:
        """Write the splits and the leaves."""
        np.savez_compressed(path, splits=self.splits, leaves=self.leaves)

    @classmethod
    def load(cls, path: Path) -> "BoostedTrees":
        """Read the trees from their file."""
        try:
            return cls(**storage.read_arrays(path))
        except (IndexError, TypeError, ValueError):
            raise InputError(path, None, f"these are not trees; {storage.RESTORE}") from None


def grow(
    rows: Floats,
    labels: Bools,
    rounds: int,
    objective: Objective | None = None,
    weights: Floats | None = None,
    **options: object,
) -> Any:
    """A LightGBM model, of the logistic loss unless ``objective`` is given."""
    import lightgbm

    def weighted(scores: Floats, _: object) -> tuple[Floats, ...]:
        assert objective
        return tuple(part if weights is None else part * weights for part in objective(scores))

    parameters = {
        "objective": weighted if objective else "binary",
        "feature_fraction": 0.3,
        "lambda_l2": 10,
        "max_bin": 63,
        "feature_pre_filter": False,  # it would refuse a corpus too small to split
        "use_missing": False,
        "deterministic": True,
        "force_col_wise": True,
        "verbose": -1,
    }
    return lightgbm.train(
        parameters | options, lightgbm.Dataset(rows, labels, weight=weights), rounds
    )

"""Boosted trees: grown by LightGBM, kept as plain arrays, and run by NumPy.

Resolving therefore skips LightGBM's import, which takes longer than a short document does, and a
model folder does not depend on its file format. Evaluation follows QuickScorer (Lucchese et al.
2015): a tree's leaves are bits, each failed test clears those to its left, and the lowest bit that
survives is the leaf reached.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featcoref import storage
from featcoref.classical.mentions.columns import Bools, Floats
from featcoref.core.errors import InputError

Objective = Callable[[Floats], tuple[Floats, Floats]]  # scores to gradients and curvatures

MOST_LEAVES = 32
_ALL = 2**MOST_LEAVES - 1
_BLOCK = 512  # rows whose masks fit the processor's cache
_SPLIT = np.dtype([("feature", "<i4"), ("threshold", "<f8"), ("tree", "<i4"), ("mask", "<u4")])


class Trees:
    """A sum of regression trees. ``leaves`` is shaped (trees, MOST_LEAVES), left to right."""

    def __init__(self, splits: NDArray[Any], leaves: Floats) -> None:
        self.splits, self.leaves = splits, leaves
        self._tables = []
        for feature in np.unique(splits["feature"]).tolist():
            own = splits[splits["feature"] == feature]
            thresholds, places = np.unique(own["threshold"], return_inverse=True)
            masks = np.full((len(thresholds) + 1, len(leaves)), _ALL, np.uint32)
            np.bitwise_and.at(masks, (places + 1, own["tree"]), own["mask"])
            self._tables.append((feature, thresholds, np.bitwise_and.accumulate(masks)))

    def predict(self, rows: Floats) -> Floats:
        """The score of each row of a (rows, features) matrix."""
        scores, trees = np.zeros(len(rows), np.float32), np.arange(len(self.leaves))
        places = [thresholds.searchsorted(rows[:, f]) for f, thresholds, _ in self._tables]
        for start in range(0, len(rows), _BLOCK):
            block = slice(start, start + _BLOCK)
            alive = np.full((len(scores[block]), len(trees)), _ALL, np.uint32)
            for own, (_, _, masks) in zip(places, self._tables, strict=True):
                alive &= masks.take(own[block], axis=0)
            leaf = np.bitwise_count(alive ^ (alive - 1)) - 1
            scores[block] = self.leaves[trees, leaf].sum(axis=1)
        return scores

    @classmethod
    def of(cls, booster: Any) -> "Trees":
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
        """Write the two arrays."""
        storage.write_arrays(path, {"splits": self.splits, "leaves": self.leaves})

    @classmethod
    def load(cls, path: Path) -> "Trees":
        """Read what ``save`` wrote."""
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

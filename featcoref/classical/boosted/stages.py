"""A stage of boosted trees, with its named columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from featcoref import storage
from featcoref.classical.boosted.dense import Named, Vocabulary, matrix, rows_of
from featcoref.classical.boosted.tree_columns import SIDES
from featcoref.classical.boosted.trees import BoostedTrees, View
from featcoref.classical.mentions.columns import Bools, Floats, Ints
from featcoref.core.errors import FeatcorefError


@dataclass(frozen=True, slots=True)
class TreeInputs:
    """Mentions or pairs: their atoms, which a vocabulary turns into numbers, and other numbers."""

    atoms: Named
    evidence: Named

    def rows(self, rows: Bools | slice) -> "TreeInputs":
        """Some of the rows."""
        return TreeInputs(rows_of(self.atoms, rows), rows_of(self.evidence, rows))

    def columns(self, vocabulary: Vocabulary) -> Named:
        """The atoms and the evidence, all as numbers."""
        return vocabulary.encode(self.atoms) | self.evidence


def both_sides(mentions: Named, antecedent: Ints, anaphor: Ints) -> list[tuple[Named, Ints]]:
    """The columns of mentions as each side of a pair names them, with that side's rows."""
    return [
        ({f"{side}.{name}": column for name, column in mentions.items()}, rows)
        for side, rows in zip(SIDES, (antecedent, anaphor), strict=True)
    ]


@dataclass(frozen=True, slots=True)
class Stage:
    """Trees, the names of their columns, and the vocabulary that turns atoms into those."""

    vocabulary: Vocabulary
    names: Sequence[str]
    trees: BoostedTrees
    gains: Sequence[float] = ()  # of each column's splits, while it is newly grown

    @classmethod
    def fit(cls, table: TreeInputs, labels: Bools, grow: Callable[[Floats], Any]) -> "Stage":
        """The label rates come from the same rows as the trees, and from no others."""
        vocabulary = Vocabulary.fit(table.atoms, labels)
        columns = table.columns(vocabulary)
        booster = grow(matrix(columns, columns))
        gains = booster.feature_importance("gain").tolist()
        return cls(vocabulary, list(columns), BoostedTrees.of(booster), gains)

    def predict(self, columns: Named, *sides: tuple[Named, Ints]) -> Floats:
        """The score of each row. Columns that it was not trained on are passed over."""
        tables = [(columns, None), *sides]
        for name in set(self.names).difference(*(table for table, _ in tables)):
            problem = f"the model's trees need the column {name!r}, which this featcoref lacks"
            raise FeatcorefError(f"{problem}; upgrade featcoref")
        views = (
            View({i: table[name] for i, name in enumerate(self.names) if name in table}, rows)
            for table, rows in tables
        )
        return self.trees.predict(len(next(iter(columns.values()))), *views)

    def save(self, folder: Path, name: str) -> None:
        """Write the vocabulary and the trees. The names go in the manifest."""
        tables: Mapping[str, Any] = self.vocabulary.tables
        np.savez_compressed(folder / f"{name}-values.npz", **tables)
        self.trees.save(folder / f"{name}-trees.npz")

    @classmethod
    def load(cls, folder: Path, name: str, names: Sequence[str]) -> "Stage":
        """Read the stage with this name from a model folder."""
        vocabulary = Vocabulary(storage.read_arrays(folder / f"{name}-values.npz"))
        trees = BoostedTrees.load(folder / f"{name}-trees.npz")
        if trees.splits["feature"].max(initial=-1) >= len(names):
            problem = f"its manifest does not name the columns of {name}-trees.npz"
            raise FeatcorefError(f"{folder}: {problem}; {storage.RESTORE}")
        return cls(vocabulary, names, trees)


def document_slices(sizes: Sequence[int]) -> list[slice]:
    """Each document's rows, in a table of them all."""
    return [slice(*ends) for ends in pairwise(np.cumsum([0, *sizes]).tolist())]

"""Atoms as numbers that decision trees can split on."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from featcoref.classical.features.registry import ATOMS, Atom
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Bools, Floats, Ints
from featcoref.classical.mentions.pairs import Pairs

_SMALL = 64  # values below this are counts and enumerations, whose order means something
_COMMON = 100  # a rarer value would let a tree memorise its few labels
_PRIOR = 20


class Vocabulary:
    """For each atom of strings, its common values with their rate of positive labels."""

    def __init__(self, atoms: Sequence[Atom], tables: Mapping[str, NDArray[np.generic]]) -> None:
        self.atoms, self.tables = atoms, tables

    @classmethod
    def fit(
        cls,
        atoms: Sequence[Atom],
        tables: Sequence[Mentions] | Sequence[Pairs],
        labels: Bools,
        known: Bools,
    ) -> "Vocabulary":
        """Count the values of the training rows whose label is known."""
        labels = labels[known]
        found: dict[str, NDArray[np.generic]] = {}
        for atom in atoms:
            values = np.concatenate([_values(atom, table) for table in tables])[known]
            if len(values) and np.abs(values).max() >= _SMALL:
                codes, index, counts = np.unique(values, return_inverse=True, return_counts=True)
                positive, common = np.bincount(index, labels), counts >= _COMMON
                positive = np.append(positive[common], positive[~common].sum())
                counts = np.append(counts[common], counts[~common].sum())
                found[f"{atom.name} codes"] = np.append(codes[common], np.iinfo(np.int64).max)
                rates = (positive + _PRIOR * labels.mean()) / (counts + _PRIOR)
                found[f"{atom.name} rates"] = rates.astype(np.float32)
        return cls(atoms, found)

    def columns(self, table: Mentions | Pairs) -> dict[str, NDArray[np.generic]]:
        """Each atom's numbers. The last rate stands for every uncommon value."""
        columns: dict[str, NDArray[np.generic]] = {}
        for atom in self.atoms:
            name, values = atom.name.removeprefix("anaphor."), _values(atom, table)
            codes = self.tables.get(f"{atom.name} codes")
            if codes is None:
                columns[name] = values
            else:
                places = codes.searchsorted(values)
                columns[name] = self.tables[f"{atom.name} rates"][
                    np.where(codes[places] == values, places, -1)
                ]
        return columns


def _values(atom: Atom, table: Mentions | Pairs) -> Ints:
    column = atom.column(table)
    return column.values if column.applies is None else np.where(column.applies, column.values, -1)


def as_anaphor(atom: Atom) -> Atom:
    """One name for a feature of mentions, whichever side a template looks at."""
    return ATOMS["anaphor." + atom.name.partition(".")[2]]


def matrix(columns: Mapping[str, NDArray[np.generic]]) -> Floats:
    """Shaped (rows, columns)."""
    return np.array(list(columns.values()), np.float32).T

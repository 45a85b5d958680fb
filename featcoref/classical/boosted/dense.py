"""Atoms as numbers that decision trees can split on."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featcoref.classical.features.registry import ATOMS, Atom
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Bools, Floats
from featcoref.classical.mentions.pairs import Pairs

Named = dict[str, NDArray[Any]]  # columns of equal length

_SMALL = 64  # values below this are counts and enumerations, whose order means something
_COMMON = 100  # a rarer value would let a tree memorise its few labels
_PRIOR = 20


def atom_values(atoms: Sequence[Atom], table: Mentions | Pairs) -> Named:
    """Each atom's integers, with -1 where it does not apply."""
    columns = {atom.name: atom.column(table) for atom in atoms}
    found = ((name, column.values, column.applies) for name, column in columns.items())
    return {name: v if mask is None else np.where(mask, v, -1) for name, v, mask in found}


def joined(tables: Iterable[Named]) -> Named:
    """The rows of several documents, one after another."""
    first, *rest = tables
    return {name: np.concatenate([first[name], *(table[name] for table in rest)]) for name in first}


def rows_of(columns: Named, rows: Any) -> Named:
    """Some rows of every column."""
    return {name: column[rows] for name, column in columns.items()}


def matrix(columns: Named, names: Iterable[str]) -> Floats:
    """Shaped (rows, names)."""
    return np.array([columns[name] for name in names], np.float32).T


class Vocabulary:
    """For each atom of strings, its common values with their rate of positive labels."""

    def __init__(self, tables: Mapping[str, NDArray[Any]]) -> None:
        self.tables = tables

    @classmethod
    def fit(cls, atoms: Named, labels: Bools) -> "Vocabulary":
        """Count the values of some training rows."""
        found: Named = {}
        for name, values in atoms.items():
            if len(values) and np.abs(values).max() >= _SMALL:
                codes, index, counts = np.unique(values, return_inverse=True, return_counts=True)
                positive, common = np.bincount(index, labels), counts >= _COMMON
                positive = np.append(positive[common], positive[~common].sum())
                counts = np.append(counts[common], counts[~common].sum())
                found[f"{name} codes"] = np.append(codes[common], np.iinfo(np.int64).max)
                rates = (positive + _PRIOR * labels.mean()) / (counts + _PRIOR)
                found[f"{name} rates"] = rates.astype(np.float32)
        return cls(found)

    def encode(self, atoms: Named) -> Named:
        """Each atom's numbers. The last rate stands for every uncommon value."""
        columns = {}
        for name, values in atoms.items():
            if (codes := self.tables.get(f"{name} codes")) is not None:
                places = codes.searchsorted(values)
                values = self.tables[f"{name} rates"][np.where(codes[places] == values, places, -1)]
            columns[column_name(name)] = values
        return columns


def column_name(atom_name: str) -> str:
    """An atom's name without its side, which a mention has only once it is in a pair."""
    return atom_name.removeprefix("anaphor.")


def as_anaphor(atom: Atom) -> Atom:
    """One name for a feature of mentions, whichever side a template looks at."""
    return ATOMS["anaphor." + atom.name.partition(".")[2]]

"""Columns: a categorical value for each token, mention or pair, held as an integer."""

import zlib
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

MISSING = "∅"


def _crc(text: str) -> int:
    """Unlike ``hash``, this is the same in every process."""
    return zlib.crc32(text.encode(errors="replace"))


class _Codes(dict[str, int]):
    """The codes of recent strings. Its memory is bounded."""

    def __missing__(self, text: str) -> int:
        if len(self) > 1 << 15:
            self.clear()
        code = self[text] = _crc(text)
        return code


code_of = _Codes().__getitem__


def codes_of(texts: Sequence[str]) -> Ints:
    """An integer for each string, equal where the strings are."""
    return np.fromiter(map(code_of, texts), np.int64, len(texts))


@dataclass(frozen=True, slots=True)
class Column:
    """``values`` are for arithmetic, and ``show(row)`` is the same value for people.

    A row outside ``applies`` yields nothing, and neither does any conjunction with it.
    """

    values: Ints
    show: Callable[[int], str]
    applies: Bools | None = None
    is_text: bool = True  # unless its values are known to be none of a document's words

    @classmethod
    def of(cls, values: "Values") -> "Column":
        """A column from strings, integers or booleans."""
        if isinstance(values, Column):
            return values
        cells: Any = values
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "biu":
            return cls(
                cells.astype(np.int64, copy=False), lambda row: str(cells[row]).lower(), None, False
            )
        if len(cells) and isinstance(cells[0], int | np.integer | np.bool_):
            return cls.of(np.array(cells))
        return cls(codes_of(cells), cells.__getitem__)

    @classmethod
    def described(cls, keys: Ints, describe: Callable[[int], str]) -> "Column":
        """A column of strings that are slow to write. Rows with one key have the same."""
        _, first_rows, places = np.unique(keys, return_index=True, return_inverse=True)
        codes = np.fromiter(map(_crc, map(describe, first_rows.tolist())), np.int64)
        return cls(codes[places], describe)

    @classmethod
    def named(cls, values: NDArray[Any], names: Sequence[str]) -> "Column":
        """A column of small numbers, each standing for a name."""
        return cls(
            values.astype(np.int64, copy=False), lambda row: names[int(values[row])], None, False
        )

    @classmethod
    def enumerated(cls, values: ArrayLike, members: type[IntEnum]) -> "Column":
        """A column of an enumeration's numbers. One that it lacks means no value."""
        names = {int(member): member.name.lower().replace("_", " ") for member in members}
        numbers = np.asarray(values, np.int64)
        return cls(numbers, lambda row: names.get(int(numbers[row]), MISSING), None, False)

    @classmethod
    def labelled(cls, labels: Sequence[str]) -> "Column":
        """A column of strings that are our own, and none of a document's words."""
        return cls(codes_of(labels), labels.__getitem__, None, False)

    def take(self, rows: Ints) -> "Column":
        """The values at some rows; row -1 gives a placeholder."""
        values = np.where(rows < 0, -1, self.values[rows]) if len(self.values) else rows

        def show(row: int) -> str:
            return MISSING if rows[row] < 0 else self.show(int(rows[row]))

        return Column(values, show, None, self.is_text)


Values = Column | NDArray[Any] | Sequence[str] | Sequence[int]


class Labels:
    """A layer with few distinct strings, such as tags, so that each is looked at only once."""

    def __init__(self, cells: Sequence[str]) -> None:
        place_of = {label: place for place, label in enumerate(set(cells))}
        self._distinct = list(place_of)
        self._places = np.fromiter(map(place_of.__getitem__, cells), np.int64, len(cells))
        self.column = Column(codes_of(self._distinct)[self._places], cells.__getitem__)

    def among(self, wanted: Container[str]) -> Bools:
        """Which cells are wanted."""
        return np.array([label in wanted for label in self._distinct], np.bool_)[self._places]

    def numbered(self, number_of: Callable[[str], int]) -> Ints:
        """A number for each cell."""
        return np.array(list(map(number_of, self._distinct)), np.int64)[self._places]


class Buckets:
    """Ranges of counts, given by their lower bounds: ``Buckets(0, 1, 5)`` is 0, 1–4 and 5+."""

    def __init__(self, *bounds: int) -> None:
        self._bucket_of = np.searchsorted(bounds, np.arange(bounds[-1] + 1), side="right") - 1
        ends = [bound - 1 for bound in bounds[1:]]
        self._names = [f"{a}–{b}" if b > a else str(a) for a, b in zip(bounds, ends, strict=False)]
        self._names.append(f"{bounds[-1]}+")

    def __call__(self, counts: Ints) -> Column:
        return Column.named(self._bucket_of.take(counts, mode="clip"), self._names)


def occurrences(keys: Ints) -> tuple[Ints, Ints]:
    """For each row, how many earlier rows and how many later rows have its key."""
    order = np.argsort(keys, kind="stable")
    ordered, place = keys[order], np.empty(len(keys), np.int64)
    place[order] = np.arange(len(keys))
    first, last = (np.searchsorted(ordered, keys, side=side) for side in ("left", "right"))
    return place - first, last - place - 1

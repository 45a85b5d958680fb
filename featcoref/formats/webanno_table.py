"""The table of a WebAnno TSV 3 file: its layers, its rows, and the annotations in their cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from featcoref.core.errors import InputError
from featcoref.formats.layers import Chunk

SPAN, CHAIN, RELATION = "SP", "CH", "RL"
_API = "de.tudarmstadt.ukp.dkpro.core.api."
# INCEpTION's built-in layers.
POS, LEMMA = f"{_API}lexmorph.type.pos.POS", f"{_API}segmentation.type.Lemma"
MORPHOLOGY = f"{_API}lexmorph.type.morph.MorphologicalFeatures"
DEPENDENCY = f"{_API}syntax.type.dependency.Dependency"
COREFERENCE = f"{_API}coref.type.CoreferenceLink"

_LAYER = re.compile(rf"#T_({SPAN}|{CHAIN}|{RELATION})=(.*)")
_ROW = re.compile(r"(\d{1,9})-(\d{1,9})(\.\d+)?\t(\d{1,9})-(\d{1,9})\t")
_ENTRY = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*)\[(\d{1,9}(?:_\d{1,9})?)\]")
_RESERVED = re.compile(r"[\\\[\]|_;*]|->")


def escaped(text: str) -> str:
    """Text that a cell can hold, given that it is on one line."""
    return _RESERVED.sub(r"\\\g<0>", text)


def unescaped(cell: str) -> str:
    """The text of a cell. A tab or a line end becomes a space."""
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "tnr" else found[1], cell)


@dataclass(frozen=True, slots=True)
class Layer:
    """An annotation layer, with a column for each feature. A relation's last has its sources."""

    kind: str
    type: str
    features: tuple[str, ...]
    first_column: int

    @property
    def name(self) -> str:
        """The layer's name without its package."""
        return self.type.rpartition(".")[2]

    @property
    def columns(self) -> range:
        """Where the layer's columns are among a row's annotation cells."""
        return range(self.first_column, self.first_column + len(self.features))


class Entry(NamedTuple):
    """One of the annotations that are stacked in a cell: ``person[7]``. It is still escaped."""

    value: str
    number: str


@dataclass(frozen=True, slots=True)
class Row:
    """A token, or a part of one."""

    line: int
    address: str  # such as 2-14, or 2-14.1 for a part
    token: int
    cells: list[str]

    def entries(self, column: int) -> list[Entry]:
        """The annotations of a cell."""
        entries = _ENTRY.findall(self.cells[column]) if self.cells[column] != "_" else ()
        return [
            Entry(*m.groups()) if (m := _NUMBERED.fullmatch(e)) else Entry(e, "") for e in entries
        ]


class Table:
    """A file's layers, words and rows."""

    def __init__(self, chunk: Chunk) -> None:
        self.layers, self.rows = list[Layer](), list[Row]()
        self.words, self.sentence_starts = list[str](), list[int]()
        self.gaps: list[int] = []  # the characters before each word
        self._chunk, self._width, self._last = chunk, 0, (0, 0, 0)
        texts: list[tuple[int, int, str]] = []
        for number, line in enumerate(chunk.lines, chunk.line):
            if found := _LAYER.match(line):
                name, *features = found[2].rstrip().split("|")
                self.layers.append(Layer(found[1], name, tuple(features or [""]), self._width))
                self._width += len(self.layers[-1].features)
                if self.rows:
                    raise InputError(chunk.path, number, "a layer below the rows; move it up")
            elif line.startswith("#Text="):
                texts.append((number, len(self.words), line.removeprefix("#Text=")))
            elif line.strip() and not line.lstrip('"').startswith("#"):
                self._add(line, number)
        self._check_whole(texts)

    def _check_whole(self, texts: Sequence[tuple[int, int, str]]) -> None:
        """Refuse a table with missing rows, by comparing its words with each ``#Text=``."""
        sentences = [list(lines) for _, lines in groupby(texts, itemgetter(1))]
        ends = [*(lines[0][1] for lines in sentences[1:]), len(self.words)]
        for lines, end in zip(sentences, ends, strict=False):
            text = re.sub(r"\\\w", "", "".join(text for _, _, text in lines))
            words = "".join(self.words[lines[0][1] : end])
            if sum(map(str.isalnum, text)) > sum(map(str.isalnum, words)):
                problem = "#Text= has more words than there are rows below it, so the file is cut"
                raise InputError(self._chunk.path, lines[0][0], f"{problem}; export it again")

    def _add(self, line: str, number: int) -> None:
        path, found = self._chunk.path, _ROW.match(line)
        if not found:
            problem = "this is no row, which begins with tabs between such as 1-2, 5-7 and the word"
            raise InputError(path, number, f"{problem}; export the file again")
        word, *cells = line[found.end() :].split("\t")
        cells = [cell.strip() for cell in cells]
        if len(cells) < self._width or any(cells[self._width :]):
            problem = f"the header declares {self._width} columns after the word, but this row has"
            count = len(line[found.end() :].rstrip().split("\t")) - 1
            raise InputError(path, number, f"{problem} {count}; write _ in empty ones")
        sentence, place, start, end = map(int, found.group(1, 2, 4, 5))
        last_sentence, last_place, last_end = self._last
        if found[3]:
            is_in_order = bool(self.words) and (sentence, place) == (last_sentence, last_place)
        else:
            is_in_order = (sentence, place) == (last_sentence, last_place + 1)
            is_in_order = (is_in_order and bool(self.words)) or (
                sentence > last_sentence and place == 1
            )
        if not is_in_order:
            problem = f"token {sentence}-{place} cannot follow {last_sentence}-{last_place}"
            raise InputError(path, number, f"{problem}; restore the rows between them")
        if not found[3]:
            if place == 1:
                self.sentence_starts.append(len(self.words))
            # Some tools leave words unescaped. Offsets count UTF-16 units.
            is_plain = len(word.encode("utf-16-le")) == 2 * (end - start)
            self.words.append((word if is_plain else unescaped(word)) or "_")
            self.gaps.append(max(start - last_end, 0))
            self._last = sentence, place, end
        self.rows.append(Row(number, line.partition("\t")[0], len(self.words) - 1, cells))

    def layer(self, layer_type: str) -> Layer | None:
        """The layer of this type."""
        return next((layer for layer in self.layers if layer.type == layer_type), None)

    def is_used(self, layer: Layer) -> bool:
        """Whether a layer has any annotation."""
        return any(row.entries(layer.columns[-1]) for row in self.rows)

    def values(self, layer_type: str, feature: str) -> list[str]:
        """A feature's first value on each token, or empty strings."""
        values, layer = [""] * len(self.words), self.layer(layer_type)
        if layer and feature in layer.features:
            column = layer.columns[layer.features.index(feature)]
            for row in reversed(self.rows):
                if (entries := row.entries(column)) and entries[0].value != "*":
                    values[row.token] = unescaped(entries[0].value)
        return values

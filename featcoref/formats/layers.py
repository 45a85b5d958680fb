"""What all readers share when they turn columns into a document's layers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from featcoref.core.document import Dependencies
from featcoref.core.errors import InputError
from featcoref.formats.reading import STRICT, ReadOptions

BLANKS = frozenset({"", "-", "_", "*", "na", "NA"})
_PART = re.compile(r"\bpart\s++(\d{1,9})$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Chunk:
    """One document's lines, cut from its file but not yet read."""

    format: str
    path: str
    line: int
    number: int  # among the file's documents, from 1
    lines: tuple[str, ...]
    header: str = ""  # a declaration in force, or the text that standoff lines point into
    reading: ReadOptions = STRICT

    def error(self, message: str) -> InputError:
        """An error at the document's first line."""
        return InputError(self.path, self.line, message)


def layer(cells: Sequence[str]) -> tuple[str, ...] | None:
    """A column with its blanks emptied, or ``None`` if it has nothing else."""
    if BLANKS.issuperset(cells):
        return None
    return tuple(["" if cell in BLANKS else cell for cell in cells])


def number_in(cell: str) -> int | None:
    """The whole number that a cell holds, if it does."""
    return int(cell) if cell.isdecimal() and len(cell) < 10 else None


def one_line(text: str) -> str:
    """Text that cannot break a row, a column or the encoding."""
    return re.sub("[\t\n\r\0\ud800-\udfff]", " ", text)


def genre_of(document_id: str) -> str | None:
    """The genre that an OntoNotes id begins with: ``nw`` of ``nw/wsj/00/wsj_0001``."""
    genre, slash, _ = document_id.partition("/")
    return genre if slash and genre else None


def title_parts(title: str) -> tuple[str, int]:
    """The name and the part of a CoNLL-2012 title, such as ``(nw/wsj/00/wsj_0001); part 002``."""
    name, part = title.strip(), 0
    if found := _PART.search(name):
        name, part = name[: found.start()].rstrip(), int(found[1])
    name = name.removesuffix(";").rstrip()
    return name[1:-1] if name[:1] + name[-1:] == "()" else name, part


def unnamed_id(path: str, number: int) -> str:
    """An id for the ``number``-th document of a file that gives it none."""
    stem = "document" if path == "-" else PurePath(path.removesuffix(".gz")).stem
    return stem if number == 1 else f"{stem}-{number}"


def check_words(words: Sequence[str], path: str, line: int) -> None:
    """Refuse OntoNotes' skeleton files, which have no words."""
    if words and all(word == "[WORD]" for word in words):
        problem = "the words are missing: this is a skeleton file, with [WORD] for each"
        fix = "fill them in from OntoNotes 5.0 (LDC2013T19) with the CoNLL-2012 skeleton2conll.sh"
        raise InputError(path, line, f"{problem}; {fix}")


def checked_dependencies(
    governors: Sequence[int], relations: Sequence[str], path: str, lines: Sequence[int]
) -> Dependencies:
    """Dependencies in which every token leads to a root."""
    visited_by = [-1] * len(governors)
    for first in range(len(governors)):
        token = first
        while token >= 0 and visited_by[token] < 0:
            visited_by[token], token = first, governors[token]
        if token >= 0 and visited_by[token] == first:
            problem = "the dependency heads form a cycle; make one of its words a root (head 0)"
            raise InputError(path, lines[token], problem)
    return Dependencies(tuple(governors), tuple(relations))

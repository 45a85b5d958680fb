"""Texts that come as the rows of a table: CSV, Parquet, or a JSON array."""

import csv
import json
import logging
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import chain, islice
from typing import IO, Any

from more_itertools import peekable

from featcoref.core import limits
from featcoref.core.errors import FeatcorefError, InputError, short_list
from featcoref.core.text_files import check_decoded, whole_lines

log = logging.getLogger(__name__)

Row = tuple[int, Any]  # its line or number; and its fields, its text or what is wrong with it

_DELIMITERS = ",;\t|"
_TOP = 10  # lines, among which is the header
_DECLARED = re.compile(r'"?sep=(.)"?\s*')  # as Excel reads it
_REREAD = 1000  # lines
_BLOCK = 1 << 16  # characters
_BETWEEN_ITEMS = re.compile(r"\s*(?:\]\s*(?:\[\s*)?|,\s*)*")  # also of arrays joined with cat


@dataclass(frozen=True, slots=True)
class Fields:
    """Which of a record's fields to read. A name may be in any letter case."""

    text: str | None = None
    id: str | None = None
    keep: tuple[str, ...] = ()

    @property
    def _asked(self) -> dict[str, str]:
        """The names that must be there, each with the word in its option."""
        asked = dict.fromkeys(self.keep, "keep") | ({self.id: "id"} if self.id else {})
        return {self.text or "text": "text"} | asked

    def among(self, names: Sequence[str], may_lack: bool = False) -> dict[str, str]:
        """The real name of each wanted field. With ``may_lack``, only the text's must exist."""
        found = {}
        for wanted in {*self._asked, self.id or "id"}:
            alike = [name for name in names if name.strip().lower() == wanted.lower()]
            alike = [name for name in alike if name == wanted] or alike
            if len(alike) > 1:
                raise FeatcorefError(f"two fields are called {wanted!r}; rename one")
            if alike:
                found[wanted] = alike[0]
        for name, option in self._asked.items():
            if name in found:
                continue
            if may_lack and option != "text":
                log.warning("some records have no field %r, which --%s-field names", name, option)
                continue
            known = short_list(map(repr, names), 12) or "none"
            raise FeatcorefError(f"no field {name!r}; give --{option}-field one of: {known}")
        return found

    def record(self, row: object) -> dict[str, Any]:
        """A row as the object that ``RawText.of`` takes, with the ``fields`` to keep."""
        fields = {self.text or "text": row} if isinstance(row, str) else row
        if not isinstance(fields, Mapping):
            raise FeatcorefError(f"this item is {row!r:.40}; give an object, or a string")
        if isinstance(fields.get("turns"), list) and not (self.text or fields.get("text")):
            fields = {**fields, "text": fields["turns"]}
        values = {ours: fields[name] for ours, name in self.among(list(fields), True).items()}
        text, name = values[self.text or "text"], values.get(self.id or "id")
        if not isinstance(text, str | list | None):
            problem = f"the field {self.text or 'text'!r} holds {text!r:.40}"
            raise FeatcorefError(f"{problem}; give --text-field one that holds text")
        name = None if isinstance(name, float) and math.isnan(name) else name
        record = {"id": name if isinstance(name, int | None) else str(name) or None}
        kept = {"fields": {name: values.get(name) for name in self.keep}} if self.keep else {}
        kept |= {"known": fields["known"]} if isinstance(fields.get("known"), list) else {}
        return {**record, "turns" if isinstance(text, list) else "text": text or "", **kept}


def _header(top: Sequence[str], text_field: str) -> tuple[int, str]:
    """The index of the header among the first lines, and its delimiter.

    It has the text's column, and any line above it is a title, with fewer cells filled.
    """
    declared = _DECLARED.fullmatch(top[0])
    options = []
    for delimiter in declared[1] if declared else _DELIMITERS:
        most = 0
        for index, line in list(enumerate(top))[bool(declared) :]:
            cells = next(csv.reader([line], delimiter=delimiter), [])
            names = [cell.strip().lower() for cell in cells if cell.strip()]
            if len(names) > most:
                options.append((text_field.lower() in names, -index, len(names), delimiter))
                most = len(names)
    _, index, _, delimiter = max(options, default=(False, 0, 0, ","))
    return -index, delimiter


def csv_rows(stream: IO[str], path: str, fields: Fields) -> Iterator[Row]:
    """The rows under a header. The delimiter is the one that leaves a column for the text."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))
    lines = whole_lines(stream, path)
    if not "".join(top := list(islice(lines, _TOP))).strip():
        return
    skipped, delimiter = _header(top, fields.text or "text")
    names = next(csv.reader([top[skipped]], delimiter=delimiter))
    check_decoded([top[skipped]], path, skipped + 1)
    _checked(fields, names, path, skipped + 1)
    is_tabbed = delimiter == "\t" or (len(names) == 1 and ".tsv" in path.lower())
    rest, line = peekable(chain(top[skipped + 1 :], lines)), skipped + 2
    while rest:
        taken, cells = _tabbed_row(rest, len(names)) if is_tabbed else _quoted_row(rest, delimiter)
        if cells is None or any(cell.strip() for cell in cells):
            yield line, _undecoded("".join(taken), path, line) or _row(names, cells, len(taken))
        line += len(taken)


def _quoted_row(lines: "peekable[str]", delimiter: str) -> tuple[list[str], list[str] | None]:
    """The next row's lines and cells. A stray quote costs one line, unless it runs on and on."""
    taken = list[str]()

    def noted() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    try:
        return taken, next(csv.reader(noted(), delimiter=delimiter, strict=True))
    except csv.Error:
        if len(taken) > _REREAD:
            return taken, None
        lines.prepend(*taken[1:])
        return taken[:1], None


def _tabbed_row(lines: "peekable[str]", width: int) -> tuple[list[str], list[str] | None]:
    """The next row of a TSV, in which a quote may be quoting or part of the text.

    It is, if quoting makes no row of the right width, or would swallow a line that is a whole row.
    """
    plain, below = (line.rstrip("\r\n").split("\t") for line in (lines.peek(), *lines[1:2], "")[:2])
    stands_alone = len(plain) == len(below) == width > 1 and bool(below[0])
    taken, cells = _quoted_row(peekable([next(lines)]) if stands_alone else lines, "\t")
    if len(plain) != width or (cells and len(cells) == width):
        return taken, cells
    lines.prepend(*taken[1:])
    return taken[:1], plain


def _undecoded(text: str, path: str, line: int) -> InputError | None:
    try:
        check_decoded([text], path, line)
    except InputError as error:
        return error
    return None


def _row(names: Sequence[str], cells: Sequence[str] | None, lines: int) -> object:
    if cells is None:
        lost = f", which takes {lines:,} lines with it" if lines > 1 else ""
        fix = 'put its cell in quotes, and write each " inside as ""'
        return FeatcorefError(f"a stray or unclosed quote{lost}; {fix}")
    if len(cells) < len(names) or any(cells[len(names) :]):
        problem = f"{len(cells)} cells under {len(names)} headings"
        return FeatcorefError(f"{problem}; put quotes around a cell with a comma or a line end")
    return dict(zip(names, cells, strict=False))


def _checked(fields: Fields, names: Sequence[str], path: str, line: int | None) -> list[str]:
    """The columns to read. A missing one is one fault, and not one for each row."""
    try:
        return sorted(set(fields.among(names).values()))
    except FeatcorefError as error:
        raise InputError(path, line, str(error)) from None


def parquet_rows(path: str, fields: Fields) -> Iterator[Row]:
    """Read the wanted columns of a Parquet file, a row at a time: any row may be a book."""
    if not find_spec("pyarrow"):
        raise InputError(path, None, 'Parquet needs pyarrow; run: pip install ".[parquet]"')
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            names = file.schema_arrow.names
            turns = ["turns"] if "turns" in names and not fields.text else []
            wanted = replace(fields, text="turns") if turns and "text" not in names else fields
            columns = sorted({*_checked(wanted, names, path, None), *turns})
            parts = file.iter_batches(1, columns=columns, use_threads=False)
            yield from enumerate(map(_parquet_row, parts), 1)
    except (ArrowException, OSError, ValueError) as error:
        raise InputError(path, None, f"not valid Parquet ({error}); write it again") from None


def _parquet_row(part: Any) -> object:
    from pyarrow import ArrowException

    row = {}
    for name, column in zip(part.schema.names, part.columns, strict=True):
        try:
            try:
                row[name] = column[0].as_py()
            except (ValueError, OverflowError):  # a time that Python's own types cannot hold
                row[name] = column.cast("string")[0].as_py()
        except (ArrowException, ValueError) as error:
            return FeatcorefError(f"the field {name!r} cannot be read ({error}); store it as text")
    return row


def json_rows(stream: IO[str], path: str, is_array: bool) -> Iterator[Row]:
    """The items of an array, or some indented objects, without holding them all."""
    decoder, number, line = json.JSONDecoder(strict=False), 0, 1
    text = stream.read(_BLOCK)
    at, is_open = text.find("[") + 1 if is_array else 0, is_array
    line += text.count("\n", 0, at)
    while True:
        between = _BETWEEN_ITEMS.match(text, at)
        assert between
        start, item, fault = between.end(), None, None
        try:
            item, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            fault, end = error, len(text)
        if end == len(text) < at + limits.LINE and (more := stream.read(max(_BLOCK, end - at))):
            text, at = text[at:] + more, 0  # the item may go on
            continue
        is_open = is_open and not between[0].rstrip().endswith("]")
        if start == len(text) and not is_open:
            return
        line += text.count("\n", at, start)
        if fault:
            line += text.count("\n", start, getattr(fault, "pos", start))
            problem = f"not valid JSON after item {number} ({getattr(fault, 'msg', fault)})"
            raise InputError(path, line, f"{problem}; correct it there")
        number += 1
        yield number, _undecoded(text[start:end], path, line) or item
        line, at = line + text.count("\n", start, end), end

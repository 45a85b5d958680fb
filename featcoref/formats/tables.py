"""Texts that come as the rows of a table: CSV, Parquet, or a JSON array."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import chain, islice
from typing import IO, Any

from featcoref.core import limits
from featcoref.core.errors import FeatcorefError, InputError, some
from featcoref.core.text_files import decoded, whole_lines

log = logging.getLogger(__name__)

Row = tuple[int, Any]  # its line or number; and its fields, its text or what is wrong with it

_DELIMITERS = ",;\t|"
_TOP = 10  # lines, among which is the header
_DECLARED = re.compile(r'"?sep=(.)"?\s*')  # as Excel reads it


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
        """The real name of each that is there. With ``may_lack``, only the text's must be."""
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
            known = some(map(repr, names), 12) or "none"
            raise FeatcorefError(f"no field {name!r}; give --{option}-field one of: {known}")
        return found

    def record(self, row: object) -> dict[str, Any]:
        """A row as the object that ``RawText.of`` takes, with the ``fields`` to keep."""
        fields = {self.text or "text": row} if isinstance(row, str) else row
        if not isinstance(fields, Mapping):
            raise FeatcorefError(f"this item is {row!r:.40}; give an object, or a string")
        if "turns" in fields and not self.text:
            fields = {**fields, "text": fields["turns"]}
        values = {ours: fields[name] for ours, name in self.among(list(fields), True).items()}
        text, name = values[self.text or "text"], values.get(self.id or "id")
        if not isinstance(text, str | list | None):
            problem = f"the field {self.text or 'text'!r} holds {text!r:.40}"
            raise FeatcorefError(f"{problem}; give --text-field one that holds text")
        record = {"id": name if isinstance(name, int | None) else str(name) or None}
        kept = {"fields": {name: values.get(name) for name in self.keep}} if self.keep else {}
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
    """Rows under a header, parted by whichever usual sign leaves a column for the text."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))
    lines = whole_lines(stream, path)
    if not "".join(top := list(islice(lines, _TOP))).strip():
        return
    skipped, delimiter = _header(top, fields.text or "text")
    reader = csv.reader(chain(top[skipped:], lines), delimiter=delimiter, strict=True)
    line = skipped + 1
    try:
        names = _decoded(next(reader), path, line)
        _checked(fields, names, path, line)
        line = skipped + reader.line_num + 1
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, _row(names, cells, path, line)
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        fix = 'put its cell in quotes, and write each " inside as ""'
        raise InputError(path, line, f"a stray or unclosed quote ({error}); {fix}") from None


def _decoded(cells: Iterable[str], path: str, line: int) -> list[str]:
    try:
        return decoded("\x1f".join(cell.replace("\x1f", " ") for cell in cells), path).split("\x1f")
    except InputError as error:
        raise InputError(path, line, error.message) from None


def _row(names: Sequence[str], cells: Sequence[str], path: str, line: int) -> object:
    if len(cells) < len(names) or any(cells[len(names) :]):
        problem = f"{len(cells)} cells under {len(names)} headings"
        return FeatcorefError(f"{problem}; put quotes around a cell with a comma or a line end")
    try:
        return dict(zip(names, _decoded(cells, path, line), strict=False))
    except InputError as error:
        return FeatcorefError(error.message)


def _checked(fields: Fields, names: Sequence[str], path: str, line: int | None) -> list[str]:
    """The columns to read. A missing one is one fault, and not one for each row."""
    try:
        return sorted(set(fields.among(names).values()))
    except FeatcorefError as error:
        raise InputError(path, line, str(error)) from None


def parquet_rows(path: str, fields: Fields) -> Iterator[Row]:
    """Only the columns that are wanted, a few rows at a time."""
    if not find_spec("pyarrow"):
        raise InputError(path, None, 'Parquet needs pyarrow; run: pip install ".[parquet]"')
    from pyarrow import ArrowException, parquet

    try:
        with parquet.ParquetFile(path) as file:
            names = file.schema_arrow.names
            has_turns = "turns" in names and not fields.text
            columns = None if has_turns else _checked(fields, names, path, None)
            parts = file.iter_batches(256, columns=columns)
            yield from enumerate((row for part in parts for row in part.to_pylist()), 1)
    except (ArrowException, OSError, ValueError) as error:
        raise InputError(path, None, f"not valid Parquet ({error}); write it again") from None


class _Utf8:
    """A text stream as the bytes that ijson wants."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream

    def read(self, size: int) -> bytes:
        return self._stream.read(size // 4).encode(errors="surrogateescape")


def json_rows(stream: IO[str], path: str, is_array: bool) -> Iterator[Row]:
    """The items of an array, or some indented objects, without holding them all."""
    import ijson

    number = 0
    items = ijson.items(
        _Utf8(stream), "item" if is_array else "", use_float=True, multiple_values=True
    )
    try:
        for number, item in enumerate(items, 1):
            yield number, item
    except (ijson.JSONError, UnicodeError) as error:
        (reason,) = error.args[:1]
        reason = reason.decode(errors="replace") if isinstance(reason, bytes) else str(reason)
        problem = f"not valid JSON in UTF-8 after item {number} ({' '.join(reason.split())})"
        raise InputError(path, None, f"{problem}; mend it there") from None

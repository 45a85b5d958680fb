"""A collection as a stream of unread documents, so memory is bounded and a fault stays local."""

import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import IO

from featcoref.core import limits
from featcoref.core.coreference import Example
from featcoref.core.errors import FeatcorefError, InputError
from featcoref.core.raw_text import RawText
from featcoref.core.text_files import (
    check_decoded,
    is_decoded,
    open_text,
    peek,
    plain_line,
    whole_lines,
)
from featcoref.formats import brat, files, folders, jsonlines, tables, webanno
from featcoref.formats.json_layouts import TOKEN_FIELDS
from featcoref.formats.layers import Chunk
from featcoref.formats.reading import WITHOUT_CHAINS
from featcoref.formats.tables import Fields

log = logging.getLogger(__name__)

TEXT, MARKDOWN, ROW = "text", "markdown", "row"
_MARKDOWN, _TABLES = (".md", ".markdown"), (".csv", ".tsv", ".parquet")
_IN_FOLDERS = (".txt", ".ndjson")
_AS_USUAL = Fields()
_SNIFFED = 5  # lines, in case the first of some JSON Lines is broken
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
# An array of objects, an indented object, or an array of strings.
_ONE_VALUE = re.compile(
    rf"\s*(\[\s*\{{\s*{_STRING}\s*:|\{{ *\r?\n\s*{_STRING}\s*:"
    rf"|\[\s*{_STRING}\s*(,\s*{_STRING}|\]\s*$))"
)


@dataclass(frozen=True, slots=True)
class Failure:
    """A document that could not be read or resolved."""

    id: str | int
    message: str
    is_row: bool = field(default=False, repr=False)


Record = Chunk | Failure


def records(
    path: str,
    is_output: Callable[[Path], bool] | None = None,
    as_corpus: bool = False,
    fields: Fields = _AS_USUAL,
    encoding: str | None = None,
) -> Iterator[Record]:
    """The documents of a file, a folder and those below it, a pattern, or standard input.

    ``as_corpus``, brat's texts have the tokens that a key read from them has.
    """

    def is_wanted(file: Path) -> bool:
        """Beside a corpus lie its README, and tables of other things."""
        if suffix_of(str(file)) in _MARKDOWN:
            return "*" in path or not file.name.lower().startswith("readme")
        if suffix_of(str(file)) not in (*_TABLES, ".json"):
            return False
        if "*" in path or fields.text:
            return True
        first = next(_file(str(file), False, fields, encoding), None)
        return _is_row(first)

    found = folders.many(path)
    try:
        if found is None:
            yield from _file(path, as_corpus, fields, encoding)
            return
        for file in files.among(path, found, _IN_FOLDERS, is_output, is_wanted):
            yield from _file(file, as_corpus, fields, encoding)
    except InputError as error:
        yield Failure(path, str(error))


def suffix_of(path: str) -> str:
    """In lower case, and under any ``.gz``."""
    return Path(path.lower().removesuffix(".gz")).suffix


def _is_row(record: Record | None) -> bool:
    """Whether a record comes from a table of texts, though its own row may be faulty."""
    return record.format == ROW if isinstance(record, Chunk) else bool(record and record.is_row)


def _file(path: str, as_corpus: bool, fields: Fields, encoding: str | None) -> Iterator[Record]:
    try:
        if (annotations := brat.annotations_of(path)) and (as_corpus or path.endswith(".ann")):
            yield brat.chunk_of(annotations, encoding)
        elif suffix_of(path) == ".parquet":
            yield from _rows(tables.parquet_rows(path, fields), path, fields)
        else:
            with open_text(path, encoding) as stream:
                yield from _stream(stream, path, fields)
    except InputError as error:
        yield Failure(path, str(error))


def _stream(stream: IO[str], path: str, fields: Fields) -> Iterator[Record]:
    opening, suffix = peek(stream), suffix_of(path)
    is_array = opening.lstrip().startswith("[")
    if suffix in _MARKDOWN:
        yield Chunk(MARKDOWN, path, 1, 1, (stream.read(4 * limits.CHARACTERS),))
    elif _ONE_VALUE.match(opening) or (is_array and suffix == ".json"):
        yield from _rows(tables.json_rows(stream, path, is_array), path, fields)
    elif _is_table(opening, path, fields):
        yield from _rows(tables.csv_rows(stream, path, fields), path, fields)
    else:
        for chunk in _chunks(stream, path):
            is_asked = fields != _AS_USUAL and chunk.format == jsonlines.NAME
            is_asked = is_asked and is_decoded(chunk.lines[0])
            row = _json(chunk.lines[0]) if is_asked else None
            yield from _rows([(chunk.line, row)], path, fields) if row else [chunk]


def _is_table(opening: str, path: str, fields: Fields) -> bool:
    is_piped = bool(fields.text) and not suffix_of(path) and not opening.lstrip().startswith("{")
    may_be = is_piped or suffix_of(path) in _TABLES
    return may_be and files.detect(list(map(plain_line, opening.split("\n")))) is None


def _rows(rows: Iterable[tables.Row], path: str, fields: Fields) -> Iterator[Record]:
    for number, (line, row) in enumerate(rows, 1):
        try:
            if isinstance(row, FeatcorefError):
                raise row
            kind = jsonlines.NAME if _has_tokens(row) and not fields.text else ROW
            record = fields.record(row) if kind == ROW else row
            yield Chunk(kind, path, line, number, (json.dumps(record, default=str),))
        except FeatcorefError as error:
            message = str(error) if isinstance(error, InputError) else f"{path}:{line}: {error}"
            yield Failure(f"{path}:{line}", message, is_row=isinstance(row, FeatcorefError))


def _chunks(stream: IO[str], path: str) -> Iterator[Chunk]:
    lines = whole_lines(stream, path)
    head = files.head(lines, 1)
    if not any(map(_is_record, head)):  # a pipe may keep us waiting for more
        head += files.head(lines, _SNIFFED - 1)
    plain, announced = list(map(plain_line, head)), files.format_of_name(path)
    found = files.detect(plain)
    if found in (None, jsonlines.NAME):  # prose, too, may begin with a brace
        is_named = suffix_of(path) in (".json", ".ndjson") or announced == jsonlines.NAME
        found = jsonlines.NAME if is_named or _is_json_lines(plain) else None
    if found is None and not announced:
        yield Chunk(TEXT, path, 1, 1, ("".join(head) + stream.read(4 * limits.CHARACTERS),))
    else:
        yield from files.split(map(plain_line, chain(head, lines)), path, found)


def _is_json_lines(head: Sequence[str]) -> bool:
    filled = [line for line in head if line.strip()]
    are_objects = bool(filled) and all(isinstance(_json(line), dict) for line in filled)
    return are_objects or any(map(_is_record, filled))


def _is_record(line: str) -> bool:
    fields = _json(line) if "{" in line[:100] else None
    return isinstance(fields, dict) and bool(fields.keys() & {"text", "turns", *TOKEN_FIELDS})


def _json(line: str) -> object:
    try:
        return json.loads(plain_line(line))
    except (ValueError, RecursionError):
        return None


def is_raw(chunk: Chunk) -> bool:
    """Whether a document is text, and not tokens. A broken JSON line counts as text."""
    if chunk.format != jsonlines.NAME:
        return chunk.format in (TEXT, MARKDOWN, ROW)
    return not _has_tokens(_json(chunk.lines[0]))


def _has_tokens(fields: object) -> bool:
    if not isinstance(fields, dict) or not fields.keys() & TOKEN_FIELDS:
        return False
    rows = fields.get("sentences")
    is_nested = isinstance(rows, list) and bool(rows) and isinstance(rows[0], list)
    return is_nested or not fields.keys() & {"text", "turns"}


def read(record: Record) -> RawText | Example | Failure:
    """Read one document, and never raise for its faults."""
    if isinstance(record, Failure):
        return record
    is_whole_file = record.format in (TEXT, MARKDOWN)
    name: str | int = record.path if is_whole_file else f"{record.path}:{record.line}"
    try:
        if is_whole_file:
            check_decoded(record.lines, record.path, 1)
            return RawText(name, record.lines[0], is_markdown=record.format == MARKDOWN)
        if record.format == ROW:
            row = json.loads(record.lines[0], parse_constant=lambda _: None)  # JSON has no NaN
            name = name if row["id"] is None else row["id"]
            return replace(RawText.of(row, str(name)), kept=row.get("fields"))
        fields = _json(record.lines[0]) if record.format == jsonlines.NAME else None
        if not isinstance(fields, dict) or _has_tokens(fields):
            return _example(record)
        check_decoded(record.lines, record.path, record.line)
        name = given if isinstance(given := fields.get("id"), str | int) else name
        return RawText.of(fields, str(name))
    except InputError as error:
        return Failure(name, str(error))
    except FeatcorefError as error:
        return Failure(name, f"{record.path}:{record.line}: {error}")


def _example(chunk: Chunk) -> Example:
    is_export = chunk.format in (webanno.NAME, brat.NAME)  # whose links may need options
    example = files.parse(replace(chunk, reading=WITHOUT_CHAINS) if is_export else chunk)
    if example.source and example.source.unread and not example.clusters:
        notation = example.source.unread.notation
        log.warning("%s: the chains in %s are not read, and stay as they are", chunk.path, notation)
    return example


def size(record: Record) -> int:
    """A record's characters."""
    return sum(map(len, record.lines)) if isinstance(record, Chunk) else 0

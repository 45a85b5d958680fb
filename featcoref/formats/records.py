"""A collection as a stream of unread documents, so memory is bounded and a fault stays local."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from featcoref.core import limits
from featcoref.core.coreference import Example
from featcoref.core.errors import FeatcorefError, InputError
from featcoref.core.raw_text import RawText
from featcoref.core.text_files import check_decoded, is_decoded, open_text
from featcoref.formats import brat, files, folders, jsonlines, sniffing, tables, webanno
from featcoref.formats.json_layouts import TOKEN_FIELDS
from featcoref.formats.layers import Chunk
from featcoref.formats.reading import WITHOUT_CHAINS
from featcoref.formats.sniffing import MARKDOWN, TEXT, parse_json, suffix_of
from featcoref.formats.tables import Fields

log = logging.getLogger(__name__)

ROW = "row"  # the format of a record from a table
_IN_FOLDERS = (".txt", ".ndjson")
_AS_USUAL = Fields()


@dataclass(frozen=True, slots=True)
class Failure:
    """A document that could not be read or resolved."""

    id: str | int
    message: str
    is_row: bool = False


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
        """Whether a file holds texts. A folder may also have a README, and other tables."""
        if suffix_of(str(file)) in sniffing.MARKDOWN_SUFFIXES:
            return "*" in path or not file.name.lower().startswith("readme")
        if suffix_of(str(file)) not in (*sniffing.TABLE_SUFFIXES, ".json"):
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
    sniffed = sniffing.sniff(stream, path, texts=True, has_text_field=bool(fields.text))
    if (found := sniffed.format) in (TEXT, MARKDOWN):
        text = "".join(sniffed.head) + stream.read(4 * limits.CHARACTERS)
        yield Chunk(found, path, 1, 1, (text,))
    elif found in (sniffing.JSON_ARRAY, sniffing.JSON_OBJECTS):
        yield from _rows(tables.json_rows(stream, path, found == sniffing.JSON_ARRAY), path, fields)
    elif found == sniffing.TABLE:
        yield from _rows(tables.csv_rows(stream, path, fields), path, fields)
    else:
        has_fields = fields != _AS_USUAL and found == jsonlines.NAME
        for chunk in files.split(sniffed, path):
            row = parse_json(chunk.lines[0]) if has_fields and is_decoded(chunk.lines[0]) else None
            yield from _rows([(chunk.line, row)], path, fields) if row else [chunk]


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


def is_raw(chunk: Chunk) -> bool:
    """Whether a document is text, and not tokens. A broken JSON line counts as text."""
    if chunk.format != jsonlines.NAME:
        return chunk.format in (TEXT, MARKDOWN, ROW)
    return not _has_tokens(parse_json(chunk.lines[0]))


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
        fields = parse_json(record.lines[0]) if record.format == jsonlines.NAME else None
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

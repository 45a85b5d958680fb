"""A collection as a stream of unread documents, so memory is bounded and a fault stays local."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO

from featcoref.core import limits
from featcoref.core.coreference import Example
from featcoref.core.errors import FeatcorefError, InputError
from featcoref.core.raw_text import RawText
from featcoref.core.text_files import as_prose, check_decoded, open_text, plain_line, whole_lines
from featcoref.formats import files, jsonlines
from featcoref.formats.layers import Chunk

TEXT = "text"
_IN_FOLDERS = (".txt", ".ndjson")
_SNIFFED = 5  # lines, in case the first of some JSON Lines is broken


@dataclass(frozen=True, slots=True)
class Failure:
    """A document that could not be read or resolved."""

    id: str | int
    message: str


Record = Chunk | Failure


def records(path: str, ignored: Collection[Path] = ()) -> Iterator[Record]:
    """The documents of a file, of a folder and those below it, or of standard input (``-``)."""
    is_folder = path != "-" and Path(path).is_dir()
    try:
        for file in files.in_folder(Path(path), _IN_FOLDERS, ignored) if is_folder else [path]:
            yield from _file(str(file))
    except InputError as error:
        yield Failure(path, str(error))


def _file(path: str) -> Iterator[Record]:
    try:
        with open_text(path) as stream:
            yield from _chunks(stream, path)
    except InputError as error:
        yield Failure(path, str(error))


def _chunks(stream: IO[str], path: str) -> Iterator[Chunk]:
    lines = whole_lines(stream, path)
    head = files.head(lines, _SNIFFED)
    found, announced = files.detect(list(map(plain_line, head))), files.format_of_name(path)
    is_named = path.lower().removesuffix(".gz").endswith((".json", ".ndjson"))
    if found in (None, jsonlines.NAME):  # prose, too, may begin with a brace
        objects = (fields for fields in map(_json, head) if isinstance(fields, dict))
        has_record = any(fields.keys() & {"text", "turns", "sentences"} for fields in objects)
        is_json = has_record or is_named or announced == jsonlines.NAME
        found = jsonlines.NAME if is_json else None
    if found is None and not announced:
        yield Chunk(TEXT, path, 1, 1, ("".join(head) + stream.read(4 * limits.CHARACTERS),))
    else:
        yield from files.split(map(plain_line, chain(head, lines)), path, found)


def _json(line: str) -> object:
    try:
        return json.loads(plain_line(line))
    except (ValueError, RecursionError):
        return None


def is_raw(chunk: Chunk) -> bool:
    """Whether a document is text, and not tokens. A broken JSON line counts as text."""
    if chunk.format != jsonlines.NAME:
        return chunk.format == TEXT
    return not _has_tokens(_json(chunk.lines[0]))


def _has_tokens(fields: object) -> bool:
    if not isinstance(fields, dict) or "sentences" not in fields:
        return False
    rows = fields["sentences"]
    is_nested = isinstance(rows, list) and bool(rows) and isinstance(rows[0], list)
    return is_nested or not fields.keys() & {"text", "turns"}


def read(record: Record) -> RawText | Example | Failure:
    """Read one document, and never raise for its faults."""
    if isinstance(record, Failure):
        return record
    name: str | int = record.path if record.format == TEXT else f"{record.path}:{record.line}"
    try:
        if record.format == TEXT:
            return RawText(name, as_prose(record.lines[0], record.path))
        fields = _json(record.lines[0]) if record.format == jsonlines.NAME else None
        if not isinstance(fields, dict) or _has_tokens(fields):
            return files.parse(record)
        check_decoded(record.lines, record.path, record.line)
        name = given if isinstance(given := fields.get("id"), str | int) else name
        return RawText.of(fields, str(name))
    except InputError as error:
        return Failure(name, str(error))
    except FeatcorefError as error:
        return Failure(name, f"{record.path}:{record.line}: {error}")


def size(record: Record) -> int:
    """A record's characters."""
    return sum(map(len, record.lines)) if isinstance(record, Chunk) else 0

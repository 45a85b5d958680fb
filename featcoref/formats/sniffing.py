"""Telling a file's format, from its name and its first lines. Every reader asks here."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import IO, NamedTuple

from featcoref.core.text_files import peek, plain_line, whole_lines
from featcoref.formats import conll2012, corefud, jsonlines, ptb, webanno
from featcoref.formats.json_layouts import TOKEN_FIELDS

# The formats of raw text. Those of corpora have the NAME of their modules.
TEXT, MARKDOWN, TABLE, JSON_ARRAY, JSON_OBJECTS = "text", "markdown", "table", "array", "objects"
MARKDOWN_SUFFIXES, TABLE_SUFFIXES = (".md", ".markdown"), (".csv", ".tsv", ".parquet")
_CONLLU_COMMENT = re.compile(r"# (newdoc$|(newdoc[ _]id|sent_id|global\.\w+) *=)", re.IGNORECASE)
# With spaces for tabs, it takes features and enhanced arcs, or their blanks, to make a row.
_CONLLU_ROW = re.compile(
    r"\d[\d.-]*(\t[^\t]*){9}|1(-\d+)?( +\S+){4} +(_|\S+=\S+) +(\d+|_) +\S+ +(_|\S+:\S+) +\S+$"
)
_CONLL_ROW = re.compile(r"\t|\s[-_*]$|\(\d|\d\)$|\*|^\S+$|^(\S+ +)?\d+ +\S")
_HEAD = 1_000_000  # characters in which a format must show
_SUFFIX = re.compile(r"[._](conll|conllu|jsonlines|jsonl)(\.gz)?$", re.IGNORECASE)
_SNIFFED = 5  # lines, in case the first of some JSON Lines is broken
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
# An array of objects, an indented object, or an array of strings.
_ONE_VALUE = re.compile(
    rf"\s*(\[\s*\{{\s*{_STRING}\s*:|\{{ *\r?\n\s*{_STRING}\s*:"
    rf"|\[\s*{_STRING}\s*(,\s*{_STRING}|\]\s*$))"
)


class Sniffed(NamedTuple):
    """A stream's format, the lines that were read to tell it, and the lines after those."""

    format: str | None
    head: list[str]
    rest: Iterator[str]

    @property
    def lines(self) -> Iterator[str]:
        """All the lines, without their ends."""
        return map(plain_line, chain(self.head, self.rest))


def sniff(stream: IO[str], path: str, texts: bool = False, has_text_field: bool = False) -> Sniffed:
    """Tell the corpus format of an open file or, with ``texts``, also a format of raw text.

    Nothing is read from Markdown, a table or a JSON value. A pipe has no name to show that it is a
    table, so it can be one only if the user ``has_text_field``.
    """
    lines, suffix = whole_lines(stream, path), suffix_of(path)
    if texts and (found := _by_opening(peek(stream), suffix, has_text_field)):
        return Sniffed(found, [], lines)
    head = _head(lines, 1)
    if texts and not any(map(_is_record, head)):  # a pipe may keep us waiting for more
        head += _head(lines, _SNIFFED - 1)
    found = _corpus_format(plain := list(map(plain_line, head)))
    if texts and found in (None, jsonlines.NAME):  # prose, too, may begin with a brace
        named = jsonlines.NAME if suffix in (".json", ".ndjson") else format_of_name(path)
        is_json = named == jsonlines.NAME or _is_json_lines(plain)
        found = jsonlines.NAME if is_json else None if named else TEXT
    return Sniffed(found, head, lines)


def _by_opening(opening: str, suffix: str, has_text_field: bool) -> str | None:
    first = opening.lstrip()[:1]
    if suffix in MARKDOWN_SUFFIXES:
        return MARKDOWN
    if _ONE_VALUE.match(opening) or (first, suffix) == ("[", ".json"):
        return JSON_ARRAY if first == "[" else JSON_OBJECTS
    if suffix in TABLE_SUFFIXES or (has_text_field and not suffix and first != "{"):
        return None if _corpus_format(list(map(plain_line, opening.split("\n")))) else TABLE
    return None


def _corpus_format(lines: Sequence[str]) -> str | None:
    """The corpus format of some lines. Prose may have a line that looks like a header or a row."""
    announced = None
    for text in map(str.strip, lines):
        if webanno.FORMAT.match(text):
            return webanno.NAME
        if conll2012.BEGIN.match(text):
            if text[1:2].strip():  # "# Begin document review" is a heading
                return conll2012.NAME
            announced = conll2012.NAME
        elif _CONLLU_COMMENT.match(text):
            announced = announced or corefud.NAME
        elif text and not text.startswith("#"):
            if announced == conll2012.NAME:
                return announced if _CONLL_ROW.search(text) else None
            if ptb.OPENING.match(text):
                return ptb.NAME
            if text.startswith("{"):
                return jsonlines.NAME
            return corefud.NAME if _CONLLU_ROW.match(text) else announced
    return announced


def _head(lines: Iterator[str], wanted: int) -> list[str]:
    """The first lines, until ``wanted`` of them are neither blank nor a comment."""
    taken, size = [], 0
    for line in lines:
        taken.append(line)
        size += len(line) + 1
        wanted -= plain_line(line).lstrip()[:1] not in ("", "#")
        if not wanted or size > _HEAD:
            break
    return taken


def _is_json_lines(head: Sequence[str]) -> bool:
    filled = [line for line in head if line.strip()]
    are_objects = bool(filled) and all(isinstance(parse_json(line), dict) for line in filled)
    return are_objects or any(map(_is_record, filled))


def _is_record(line: str) -> bool:
    fields = parse_json(line) if "{" in line[:100] else None
    return isinstance(fields, dict) and bool(fields.keys() & {"text", "turns", *TOKEN_FIELDS})


def parse_json(line: str) -> object:
    """A line's JSON value, or ``None`` if it has none."""
    try:
        return json.loads(plain_line(line))
    except (ValueError, RecursionError):
        return None


def suffix_of(path: str) -> str:
    """A path's suffix in lower case, under any ``.gz``."""
    return Path(path.lower().removesuffix(".gz")).suffix


def format_of_name(path: str | PathLike[str]) -> str | None:
    """The format that a file's name announces. OntoNotes' ``*_gold_conll`` counts."""
    suffix = _SUFFIX.search(Path(path).name)
    return {"jsonl": "jsonlines"}.get(suffix[1].lower(), suffix[1].lower()) if suffix else None


def format_to_write(path: str | PathLike[str]) -> str | None:
    """The format that a new file's name asks for. Only here does ``.tsv`` mean WebAnno."""
    is_table = str(path).lower().removesuffix(".gz").endswith(".tsv")
    return webanno.NAME if is_table else format_of_name(path)

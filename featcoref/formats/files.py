"""Paths in, paths out: finding files, telling their formats apart, and writing safely."""

import gzip
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import IO

from featcoref import storage
from featcoref.core.coreference import Example
from featcoref.core.errors import InputError, UsageError, some, unknown
from featcoref.core.text_files import read_text
from featcoref.formats import conll2012, corefud, jsonlines

log = logging.getLogger(__name__)

FORMATS = {module.NAME: module for module in (conll2012, corefud, jsonlines)}
_TITLES = {"conll": "CoNLL-2012", "conllu": "CoNLL-U", "jsonlines": "jsonlines"}
_SUFFIX = re.compile(r"[._](conll|conllu|jsonlines|jsonl)(\.gz)?$", re.IGNORECASE)


def format_of_name(path: str | PathLike[str]) -> str | None:
    """The format that a file's name announces. OntoNotes' ``*_gold_conll`` counts."""
    suffix = _SUFFIX.search(Path(path).name)
    return {"jsonl": "jsonlines"}.get(suffix[1].lower(), suffix[1].lower()) if suffix else None


def detect(lines: Sequence[str]) -> str | None:
    """The format of a file's content."""
    newdoc = False
    for line in lines:
        text = line.strip()
        if conll2012.BEGIN.match(text):
            return conll2012.NAME
        if text.startswith("{"):
            return jsonlines.NAME
        newdoc = newdoc or text.startswith(("# newdoc", "# sent_id", "# global."))
        if text and not text.startswith("#"):
            is_row = re.match(r"\d[\d.-]*(\t.*){9}|1(-\d+)?( +\S+){9}$", text)
            return corefud.NAME if is_row or newdoc else None
    return corefud.NAME if newdoc else None


def read(path: str | PathLike[str]) -> Iterator[Example]:
    """The documents of a file, of a folder and those below it, or of standard input (``-``)."""
    if str(path) == "-" or not Path(path).is_dir():
        yield from _read_file(str(path))
        return
    files = sorted(
        file
        for file in Path(path).rglob("*")
        if file.is_file() and not any(p.startswith(".") for p in file.relative_to(path).parts)
    )
    corpus_files = [file for file in files if format_of_name(file) or _looks_like_corpus(file)]
    if not corpus_files:
        raise InputError(path, None, "no CoNLL-2012, CoNLL-U or jsonlines files; check the folder")
    if skipped := sorted(set(files) - set(corpus_files)):
        log.warning("%s: skipped files of other kinds: %s", path, some(f.name for f in skipped))
    for file in corpus_files:
        yield from _read_file(str(file))


def _looks_like_corpus(file: Path) -> bool:
    if file.name.endswith("_skel"):  # OntoNotes leaves one beside each file made from it
        return not file.with_name(file.name.removesuffix("skel") + "conll").exists()
    try:
        lines = read_text(file).split("\n", 200)[:200]
    except InputError:
        return False
    found = detect(lines)
    return found is not None and (found != jsonlines.NAME or '"sentences"' in "".join(lines[:2]))


def _read_file(path: str) -> Iterator[Example]:
    lines = read_text(path).removesuffix("\n").split("\n")
    first = next((number for number, line in enumerate(lines, 1) if line.strip()), None)
    if first is None:
        raise InputError(path, None, "the file is empty; give one that holds documents")
    found, announced = detect(lines), format_of_name(path)
    if found is None:
        problem = "not CoNLL-2012 (which starts with '#begin document'), CoNLL-U or jsonlines"
        raise InputError(path, first, f"{problem}; convert it to one of these")
    if announced and announced != found:
        log.warning("%s: read as %s, which it is, despite its name", path, _TITLES[found])
    yield from FORMATS[found].read(lines, path)


def write(
    examples: Iterable[Example], path: str | PathLike[str], format: str | None = None
) -> None:
    """Write a file, all or nothing, in the format given or else that of its suffix."""
    format = format or format_of_name(path)
    if format is None:
        problem = f"{path}: its name does not say which format to write"
        raise UsageError(f"{problem}; end it in .conll, .conllu or .jsonlines")
    with storage.new_file(Path(path)) as stream:
        if Path(path).suffix == ".gz":
            with gzip.GzipFile("", "wb", fileobj=stream, mtime=0) as compressed:
                write_stream(examples, compressed, format)
        else:
            write_stream(examples, stream, format)


def write_stream(
    examples: Iterable[Example], stream: IO[bytes] | gzip.GzipFile, format: str
) -> None:
    """Write UTF-8 to an open binary stream."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    for line in FORMATS[format].write(examples):
        stream.write(line.encode() + b"\n")

"""Paths in, paths out: finding files, telling their formats apart, and writing safely."""

import gzip
import logging
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import IO

from featcoref import storage
from featcoref.core.coreference import Example
from featcoref.core.errors import InputError, UsageError, some, unknown
from featcoref.core.text_files import check_decoded, open_text, plain_line, whole_lines
from featcoref.formats import conll2012, corefud, jsonlines, sizes
from featcoref.formats.layers import Chunk

log = logging.getLogger(__name__)

FORMATS = {module.NAME: module for module in (conll2012, corefud, jsonlines)}
_TITLES = {"conll": "CoNLL-2012", "conllu": "CoNLL-U", "jsonlines": "jsonlines"}
_CONLLU_COMMENT = re.compile(r"# (newdoc|sent_id|global\.\w)", re.IGNORECASE)
_HEAD = 1_000_000  # characters in which a format must show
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
        newdoc = newdoc or bool(_CONLLU_COMMENT.match(text))
        if text and not text.startswith("#"):
            is_row = re.match(r"\d[\d.-]*(\t.*){9}|1(-\d+)?( +\S+){5} +(\d+|_)( +\S+){3}$", text)
            return corefud.NAME if is_row or newdoc else None
    return corefud.NAME if newdoc else None


def read(path: str | PathLike[str]) -> Iterator[Example]:
    """The documents of a file, of a folder and those below it, or of standard input (``-``)."""
    return (parse(chunk) for file in paths(path) for chunk in chunks(file))


def paths(path: str | PathLike[str]) -> Iterator[str]:
    """The corpus files of a folder, or else the path itself."""
    is_folder = str(path) != "-" and Path(path).is_dir()
    return map(str, in_folder(Path(path)) if is_folder else [path])


def chunks(file: str) -> Iterator[Chunk]:
    """A file's documents, not yet read."""
    with open_text(file) as stream:
        lines = map(plain_line, whole_lines(stream, file))
        first = head(lines, 1)
        yield from split(chain(first, lines), file, detect(first))


def head(lines: Iterator[str], wanted: int) -> list[str]:
    """The first lines, until ``wanted`` of them are neither blank nor a comment."""
    taken, size = [], 0
    for line in lines:
        taken.append(line)
        size += len(line) + 1
        wanted -= plain_line(line).lstrip()[:1] not in ("", "#")
        if not wanted or size > _HEAD:
            break
    return taken


def parse(chunk: Chunk) -> Example:
    """Read one document."""
    sizes.check_rows(chunk)
    check_decoded(chunk.lines, chunk.path, chunk.line)
    example: Example = FORMATS[chunk.format].parse(chunk)
    sizes.check_example(example)
    return example


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Everything below a folder. One that cannot be listed is given itself, to fail when read."""
    above = (*above, folder.resolve())
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208 (a million names are smaller than paths)
    except OSError:
        yield folder
        return
    for path in (folder / name for name in names if not name.startswith(".")):
        if not path.is_dir():
            yield path
        elif path.resolve() not in above:  # a link may lead back up
            yield from _walk(path, above)


def in_folder(
    folder: Path, suffixes: tuple[str, ...] = (), ignored: Collection[Path] = ()
) -> Iterator[Path]:
    """The corpus files in and below a folder, and those with one of the ``suffixes``, in order."""
    found, skipped = False, list[str]()
    for file in _walk(folder):
        if ignored and file.resolve() in ignored:
            continue
        is_named = file.name.lower().removesuffix(".gz").endswith(suffixes) or format_of_name(file)
        if is_named or file.is_dir() or (file.is_file() and _looks_like_corpus(file)):
            found = True
            yield file
        elif len(skipped) < 10_000:
            skipped.append(file.name)
    if not found:
        kinds = ", ".join([*suffixes[:1], "CoNLL-2012", "CoNLL-U or jsonlines"])
        raise InputError(folder, None, f"no {kinds} files; check the folder")
    if skipped:
        log.warning("%s: skipped files of other kinds: %s", folder, some(skipped))


def _looks_like_corpus(file: Path) -> bool:
    if file.name.endswith("_skel"):  # OntoNotes leaves one beside each file made from it
        return not file.with_name(file.name.removesuffix("skel") + "conll").exists()
    try:
        with open_text(file) as stream:
            lines = list(map(plain_line, stream.read(1 << 16).split("\n")))
    except InputError:
        return False
    found = detect(lines)
    return found is not None and (found != jsonlines.NAME or '"sentences"' in "".join(lines[:2]))


def split(lines: Iterable[str], path: str, found: str | None) -> Iterator[Chunk]:
    """The documents of a file, in which ``detect`` has ``found`` a format or none."""
    if found is None:
        first = next((number for number, line in enumerate(lines, 1) if line.strip()), None)
        if first is None:
            raise InputError(path, None, "the file is empty; give one that holds documents")
        problem = "not CoNLL-2012 (which starts with '#begin document'), CoNLL-U or jsonlines"
        raise InputError(path, first, f"{problem} (an object a line); convert it to one of these")
    if format_of_name(path) not in (None, found):
        log.warning("%s: read as %s, which it is, despite its name", path, _TITLES[found])
    held = sizes.HeldLines(lines, path)
    for chunk in FORMATS[found].split(held, path):
        held.release()
        yield chunk


def write(
    examples: Iterable[Example], path: str | PathLike[str], format: str | None = None
) -> None:
    """Write a file, all or nothing, in the format given or else that of its suffix."""
    format = format or format_of_name(path)
    if format is None:
        problem = f"{path}: its name does not say which format to write"
        raise UsageError(f"{problem}; end it in .conll, .conllu or .jsonlines")
    with storage.new_file(Path(path)) as stream:
        if Path(path).suffix.lower() == ".gz":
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

"""Paths in, paths out: finding files, telling their formats apart, and writing safely."""

import gzip
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, filterfalse
from os import PathLike
from pathlib import Path
from typing import IO

from featcoref import storage
from featcoref.core.coreference import Example
from featcoref.core.errors import InputError, UsageError, some, unknown
from featcoref.core.text_files import check_decoded, open_text, plain_line, whole_lines
from featcoref.formats import conll2012, corefud, folders, jsonlines, sizes
from featcoref.formats.corefud_writer import CorefudWriter
from featcoref.formats.layers import Chunk
from featcoref.formats.writer import Writer, Written

log = logging.getLogger(__name__)

FORMATS = {module.NAME: module for module in (conll2012, corefud, jsonlines)}
WRITERS: dict[str, Writer[Example]] = {
    writer.name: writer
    for writer in (conll2012.ConllWriter(), CorefudWriter(), jsonlines.JsonlinesWriter())
}
_TITLES = {"conll": "CoNLL-2012", "conllu": "CoNLL-U", "jsonlines": "jsonlines"}
_CONLLU_COMMENT = re.compile(r"# (newdoc$|(newdoc[ _]id|sent_id|global\.\w+) *=)", re.IGNORECASE)
# With spaces for tabs, it takes features and enhanced arcs, or their blanks, to make a row.
_CONLLU_ROW = re.compile(
    r"\d[\d.-]*(\t[^\t]*){9}|1(-\d+)?( +\S+){4} +(_|\S+=\S+) +(\d+|_) +\S+ +(_|\S+:\S+) +\S+$"
)
_CONLL_ROW = re.compile(r"\t|\s[-_*]$|\(\d|\d\)$|\*|^\S+$|^(\S+ +)?\d+ +\S")
_HEAD = 1_000_000  # characters in which a format must show
_SUFFIX = re.compile(r"[._](conll|conllu|jsonlines|jsonl)(\.gz)?$", re.IGNORECASE)


def format_of_name(path: str | PathLike[str]) -> str | None:
    """The format that a file's name announces. OntoNotes' ``*_gold_conll`` counts."""
    suffix = _SUFFIX.search(Path(path).name)
    return {"jsonl": "jsonlines"}.get(suffix[1].lower(), suffix[1].lower()) if suffix else None


def detect(lines: Sequence[str]) -> str | None:
    """The format of a file's content. Prose may have a line that looks like a header or a row."""
    announced = None
    for text in map(str.strip, lines):
        if conll2012.BEGIN.match(text):
            if text[1:2].strip():  # "# Begin document review" is a heading
                return conll2012.NAME
            announced = conll2012.NAME
        elif _CONLLU_COMMENT.match(text):
            announced = announced or corefud.NAME
        elif text and not text.startswith("#"):
            if announced == conll2012.NAME:
                return announced if _CONLL_ROW.search(text) else None
            if text.startswith("{"):
                return jsonlines.NAME
            return corefud.NAME if _CONLLU_ROW.match(text) else announced
    return announced


def read(
    path: str | PathLike[str], is_output: Callable[[Path], bool] | None = None
) -> Iterator[Example]:
    """The documents of a file, a folder and those below it, a pattern, or standard input."""
    found = (chunk for file in paths(path, is_output) for chunk in chunks(file))
    return map(with_known_chains, map(parse, found))


def with_known_chains(example: Example) -> Example:
    """Refuse a document whose chains are in a notation that we would pass over."""
    if example.source and example.source.unread:
        line, notation = example.source.unread
        problem = f"its chains seem to be in {notation}, which featcoref does not read"
        fix = 'write them as "clusters" or as CorefUD 1.0\'s Entity= (see docs/formats.md)'
        raise InputError(example.source.path, line, f"{problem}; {fix}")
    return example


def paths(
    path: str | PathLike[str], is_output: Callable[[Path], bool] | None = None
) -> Iterator[str]:
    """The corpus files of a folder or a pattern, or else the path itself."""
    found = folders.many(str(path))
    return iter([str(path)]) if found is None else among(str(path), found, (), is_output)


def format_of_file(file: str) -> str | None:
    """The format of a file, by its content."""
    with open_text(file) as stream:
        return detect(head(map(plain_line, whole_lines(stream, file)), 1))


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


def among(
    folder: str,
    found: Iterable[Path],
    suffixes: tuple[str, ...] = (),
    is_output: Callable[[Path], bool] | None = None,
) -> Iterator[str]:
    """Of the files ``found`` in a folder, the corpus files and those with some ``suffixes``."""
    is_empty, skipped = True, list[str]()
    for file in filterfalse(is_output, found) if is_output else found:
        is_named = file.name.lower().removesuffix(".gz").endswith(suffixes) or format_of_name(file)
        if is_named or file.is_dir() or (file.is_file() and _looks_like_corpus(file)):
            is_empty = False
            yield str(file)
        elif len(skipped) < 10_000:
            skipped.append(file.name)
    if is_empty:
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
    if format not in WRITERS:
        raise unknown("format", format, WRITERS)
    writer, written = WRITERS[format], Written()
    stream.write(writer.opening().encode())
    for example in examples:
        stream.write(writer.document(example, written).encode())
    stream.write(writer.closing().encode())

"""Reading the corpus files that a path names, and writing one safely."""

import gzip
import logging
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import filterfalse
from os import PathLike
from pathlib import Path, PurePath
from typing import IO
from urllib.parse import quote

from featcoref import storage
from featcoref.core.coreference import Example
from featcoref.core.errors import InputError, UsageError, short_list, unknown
from featcoref.core.text_files import check_decoded, open_text
from featcoref.formats import (
    brat,
    brat_writer,
    conll2012,
    corefud,
    folders,
    jsonlines,
    losses,
    ptb,
    sizes,
    webanno,
    webanno_writer,
)
from featcoref.formats.corefud_writer import CorefudWriter
from featcoref.formats.json_layouts import TOKEN_FIELDS
from featcoref.formats.layers import Chunk
from featcoref.formats.reading import STRICT, ReadOptions
from featcoref.formats.sniffing import Sniffed, format_of_name, format_to_write, sniff
from featcoref.formats.writer import Writer, Written

log = logging.getLogger(__name__)

FORMATS = {module.NAME: module for module in (brat, conll2012, corefud, jsonlines, ptb, webanno)}
WRITERS: dict[str, Writer[Example]] = {
    writer.name: writer
    for writer in (
        conll2012.ConllWriter(),
        CorefudWriter(),
        jsonlines.JsonlinesWriter(),
        webanno_writer.WebannoWriter(),
    )
}
_TITLES = {
    "conll": "CoNLL-2012",
    "conllu": "CoNLL-U",
    "jsonlines": "jsonlines",
    "webanno": "WebAnno TSV",
    "ptb": "bracketed trees",
}


def read(
    path: str | PathLike[str],
    reading: ReadOptions = STRICT,
    is_output: Callable[[Path], bool] | None = None,
) -> Iterator[Example]:
    """The documents of a file, a folder and those below it, a pattern, or standard input."""
    found = (chunk for file in paths(path, is_output) for chunk in chunks(file, reading))
    return map(with_known_chains, map(parse, found))


def with_known_chains(example: Example) -> Example:
    """Refuse a document that has no chains, only because they were not read."""
    source = example.source
    if source and source.unread and not source.is_predicted:
        is_linked = any(len(cluster) > 1 for cluster in example.clusters)
        if not is_linked:
            raise source.unread.error(source.path)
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
        return sniff(stream, file).format


def chunks(file: str, reading: ReadOptions = STRICT) -> Iterator[Chunk]:
    """A file's documents, not yet read."""
    return (replace(chunk, reading=reading) for chunk in _chunks(file, reading.encoding))


def _chunks(file: str, encoding: str | None) -> Iterator[Chunk]:
    if annotations := brat.annotations_of(file):
        yield brat.chunk_of(annotations, encoding)
        return
    with open_text(file, encoding) as stream:
        yield from split(sniff(stream, file), file)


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
    is_wanted: Callable[[Path], bool] = lambda _: False,
) -> Iterator[str]:
    """Pick from a folder's files the corpus files, some ``suffixes``, and those wanted."""
    is_empty, skipped, treebank, pairs = True, list[str](), list[str](), set[Path]()
    for file in filterfalse(is_output, found) if is_output else found:
        pair = brat.annotations_of(str(file))
        if pair in pairs:
            continue
        if pair:  # it counts once, and as its text where texts are wanted
            pairs.add(pair)
            file = pair.with_suffix(".txt") if ".txt" in suffixes else pair
        is_named = file.name.lower().removesuffix(".gz").endswith(
            (".ann", *suffixes)
        ) or format_of_name(file)
        is_read = is_named or (file.is_file() and (is_wanted(file) or _looks_like_corpus(file)))
        if is_read or file.is_dir():
            is_empty = False
            yield str(file)
        elif file.suffix != ".conf":  # brat's settings
            skipped += [file.name] if len(skipped) < 10_000 else []
            treebank += [str(file)] if file.suffix.lower() in ptb.SUFFIXES else []
    if is_empty and treebank:
        yield from treebank
        return
    if is_empty:
        kinds = ", ".join([*suffixes[:1], "CoNLL-2012", "CoNLL-U", "jsonlines", "WebAnno or brat"])
        raise InputError(folder, None, f"no {kinds} files; check the folder")
    if skipped:
        log.warning("%s: skipped files of other kinds: %s", folder, short_list(skipped))


def _looks_like_corpus(file: Path) -> bool:
    if file.name.endswith("_skel"):  # OntoNotes leaves one beside each file made from it
        return not file.with_name(file.name.removesuffix("skel") + "conll").exists()
    try:
        with open_text(file) as stream:
            found, head, _ = sniff(stream, str(file))
    except InputError:
        return False
    if found == jsonlines.NAME:
        return any(f'"{name}"' in "".join(head) for name in TOKEN_FIELDS)
    return found not in (None, ptb.NAME)  # beside a corpus, trees are its syntax


def split(sniffed: Sniffed, path: str) -> Iterator[Chunk]:
    """The documents of a corpus file. A file of no known format is refused."""
    found, lines = sniffed.format, sniffed.lines
    if found is None:
        first = next((number for number, line in enumerate(lines, 1) if line.strip()), None)
        if first is None:
            raise InputError(path, None, "the file is empty; give one that holds documents")
        problem = "not CoNLL-2012 (which starts with '#begin document'), CoNLL-U, jsonlines"
        problem += " (an object a line), WebAnno TSV 3, brat (a .txt with its .ann) or trees"
        raise InputError(path, first, f"{problem}; convert it to one of these")
    if format_of_name(path) not in (None, found):
        log.warning("%s: read as %s, which it is, despite its name", path, _TITLES[found])
    held = sizes.HeldLines(lines, path)
    for chunk in FORMATS[found].split(held, path):
        held.release()
        yield chunk


def write(
    examples: Iterable[Example],
    path: str | PathLike[str],
    format: str | None = None,
    *,
    lose: Collection[str] = (),
) -> None:
    """Write a file, all or nothing, in the format given or else that of its suffix.

    brat is a new folder, with files for each document, as is WebAnno if the path is no ``.tsv``.
    What the format cannot hold is refused, unless its kind is among those to ``lose``.
    """
    format = format or format_to_write(path)
    if is_folder_of_files(path, format):
        _write_folder(examples, Path(path), str(format), lose)
        return
    if format is None:
        problem = f"{path}: its name does not say which format to write"
        raise UsageError(f"{problem}; end it in .conll, .conllu, .jsonlines or .tsv")
    with storage.new_file(Path(path)) as stream:
        if Path(path).suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", fileobj=stream, mtime=0) as compressed:
                write_stream(examples, compressed, format, lose)
        else:
            write_stream(examples, stream, format, lose)


def is_folder_of_files(path: str | PathLike[str], format: str | None) -> bool:
    """Whether ``write`` would make a folder."""
    is_file = str(path) == "-" or format_to_write(path) or storage.is_stream(Path(path))
    return format == brat.NAME or (format == webanno.NAME and not is_file)


def _stems(name: str) -> list[str]:
    """Names for a document's files: its source's, and one from which a reader gets the id back."""
    path = PurePath(name.removesuffix(".gz"))
    is_file = path.suffix.lower() in (".txt", ".text", ".md", ".html", ".htm")
    quoted = "".join(c if c.isalnum() else quote(c, " +,=@", errors="replace") for c in name)
    stems = [path.stem] * is_file + [quoted or "_"]
    return [re.sub(r"^\.", "%2E", stem) for stem in stems]  # a folder's hidden files are not read


def _write_folder(
    examples: Iterable[Example], folder: Path, format: str, lose: Collection[str]
) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise UsageError(f"{folder} exists, and may hold corrections; choose a new folder's name")
    suffix = ".ann" if format == brat.NAME else ".tsv"
    with storage.new_folder(folder) as temporary:
        for example in examples:
            files = (temporary / (stem + suffix) for stem in _stems(example.document.id))
            if not (file := next(filterfalse(Path.exists, files), None)):
                raise UsageError(f"{example.place} has the id of an earlier one; give each its own")
            if format == brat.NAME:
                losses.check(example, format, lose)
                for ending, text in brat_writer.files(example).items():
                    file.with_suffix(ending).write_bytes(text.encode(errors="replace"))
            else:
                write([example], file, lose=lose)
        if format == brat.NAME:
            (temporary / "annotation.conf").write_bytes(brat_writer.CONFIGURATION.encode())


def write_stream(
    examples: Iterable[Example],
    stream: IO[bytes] | gzip.GzipFile,
    format: str,
    lose: Collection[str] = (),
) -> None:
    """Write UTF-8 to an open binary stream."""
    if format not in WRITERS:
        raise unknown("format", format, WRITERS)
    writer, written = WRITERS[format], Written()
    stream.write(writer.opening().encode())
    for example in examples:
        losses.check(example, format, [lose] if isinstance(lose, str) else lose)
        stream.write(writer.document(example, written).encode())
    stream.write(writer.closing().encode())

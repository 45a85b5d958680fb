"""Bracketed trees, as treebanks are published. A file is one document, and has no chains."""

import re
from collections.abc import Iterable, Iterator

from featcoref.core.coreference import Example, Source
from featcoref.core.document import Document
from featcoref.core.errors import InputError
from featcoref.formats.layers import Chunk, unnamed_id
from featcoref.syntax.trees import TreeBuilder, TreeError, leaves

NAME = "ptb"
SUFFIXES = (".mrg", ".parse", ".ptb", ".tree")
OPENING = re.compile(
    r"\(\s*[A-Z\d-]*\s*\([A-Z][-=A-Z\d]*(?:\s*\(|\s*$)|\((?:TOP|ROOT|S1)(?:\s*\(|$)|\($"
)


def split(lines: Iterable[str], path: str) -> Iterator[Chunk]:
    """The one document of a file."""
    yield Chunk(NAME, path, 1, 1, tuple(lines))


def _sentences(chunk: Chunk) -> Iterator[tuple[int, str]]:
    """Each tree, with its first line."""
    pieces, depth, first = list[str](), 0, chunk.line
    for number, line in enumerate(chunk.lines, chunk.line):
        for piece in re.findall(r"[^)]*\)|[^)]+", line) if line[:1] != "#" else ():
            if not pieces and not piece.strip():
                continue
            first = first if pieces else number
            pieces.append(piece)
            if (depth := depth + piece.count("(") - piece.count(")")) <= 0:
                yield first, " ".join(pieces)
                pieces, depth = [], 0
    if pieces:
        yield first, " ".join(pieces)


def parse(chunk: Chunk) -> Example:
    """Read the words, tags and trees. Traces and function tags are left out."""
    builder, words, starts = TreeBuilder(), list[str](), []
    for line, brackets in _sentences(chunk):
        try:
            builder.add_brackets(brackets)
        except TreeError as error:
            raise InputError(chunk.path, line, str(error)) from None
        starts += [len(words)] if len(builder.tags) > len(words) else []
        words += leaves(brackets)
    name, tags = unnamed_id(chunk.path, 1), tuple(builder.tags)
    document = Document(name, tuple(words), tuple(starts), tags=tags, trees=builder.build())
    return Example(document, (), Source(NAME, chunk.path, 1, (), (), named=False))

"""Refusing documents that are past the limits, at the earliest point where that shows."""

from collections.abc import Iterable, Iterator
from itertools import count

from featcoref.core import limits
from featcoref.core.coreference import Example
from featcoref.core.document import Dependencies
from featcoref.core.errors import FeatcorefError, InputError
from featcoref.formats.layers import Chunk

_SPLIT = "split it into parts"


class HeldLines:
    """A file's lines, of which only so many may be taken between two releases."""

    def __init__(self, lines: Iterable[str], path: str) -> None:
        self._lines, self._path = lines, path
        self._first = self._number = self._size = 0

    def release(self) -> None:
        """Note that a document has ended."""
        self._first, self._size = self._number, 0

    def __iter__(self) -> Iterator[str]:
        for line in self._lines:
            self._number += 1
            self._size += len(line)
            if self._number - self._first > limits.HELD_LINES:
                raise self._over(limits.HELD_LINES, "lines")
            if self._size > limits.HELD_CHARACTERS:
                raise self._over(limits.HELD_CHARACTERS, "characters")
            yield line

    def _over(self, limit: int, unit: str) -> InputError:
        problem = limits.over("this document", limit, unit, _SPLIT)
        return InputError(self._path, max(self._first, 1), problem)


def check_tokens(tokens: int, path: str, line: int) -> None:
    """Refuse a document that is too long."""
    if tokens > limits.TOKENS:
        raise InputError(path, line, limits.over("this document", limits.TOKENS, "tokens", _SPLIT))


def check_rows(chunk: Chunk) -> None:
    """Refuse a document with too many rows, before spending seconds on reading them."""
    if len(chunk.lines) > limits.TOKENS:
        rows = sum(line[:1] not in ("", "#") for line in chunk.lines)
        check_tokens(rows, chunk.path, chunk.line)


def check_example(example: Example) -> None:
    """Refuse too long a sentence or chain, and too deep a dependency tree."""
    document = example.document
    with example.located_errors():
        for number, (start, end) in enumerate(document.sentences(), 1):
            if end - start > limits.SENTENCE:
                what, fix = f"sentence {number}", "mark where its sentences end"
                raise FeatcorefError(limits.over(what, limits.SENTENCE, "tokens", fix))
            arcs = document.dependencies
            if end - start > limits.DEPTH and arcs and _depth(arcs, start, end) > limits.DEPTH:
                what, fix = f"the tree of sentence {number}", "split the sentence"
                raise FeatcorefError(limits.over(what, limits.DEPTH, "levels", fix))
        for cluster in example.clusters:
            if len(cluster) > limits.CHAIN:
                what, fix = f"the chain of {cluster[0].text(document)!r}", "split the document"
                raise FeatcorefError(limits.over(what, limits.CHAIN, "mentions", fix))


def _depth(dependencies: Dependencies, start: int, end: int) -> int:
    depths = {-1: 0}
    for token in range(start, end):
        below = []
        while token not in depths:
            below.append(token)
            token = dependencies.governors[token]
        depths.update(zip(reversed(below), count(depths[token] + 1)))
    return max(depths.values())

"""Building phrase-structure trees, and reading and writing them as Penn brackets."""

import re
from collections.abc import Iterable, Iterator, Sequence

from featcoref.core import limits
from featcoref.core.document import Origin, Trees

ROOT = "TOP"
_ROOT_LABELS = {ROOT, "ROOT", ""}
_PIECE = re.compile(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|\(\s*([^\s()]*)|(\))|(\S+)", re.ASCII)
_TRACE = "-NONE-"
_FUNCTION_TAGS = re.compile(r"(?<=[^-])[-=].*")
_BLANK = re.compile(r"[\s\0]")
_UNWRITABLE = re.compile("[\\s\0*\ud800-\udfff]")  # in a label, by one format or another


class TreeError(ValueError):
    """Brackets that make no tree. The reader adds the place."""


class TreeBuilder:
    """Collects a document's trees from left to right. It adds each sentence's root itself."""

    def __init__(self) -> None:
        self._labels: list[str] = []
        self._parents: list[int] = []
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._path: list[int] = []
        self._depth = 0  # brackets open in the input, which may or may not include a root
        self.tags: list[str] = []

    def _add(self, label: str) -> int:
        self._labels.append(label)
        self._parents.append(self._path[-1] if self._path else -1)
        self._starts.append(len(self.tags))
        self._ends.append(len(self.tags) + 1)
        return len(self._labels) - 1

    def _enter_sentence(self) -> None:
        if not self._path:
            self._path.append(self._add(ROOT))

    def open(self, label: str) -> None:
        """Start a phrase. Function tags go, as in CoNLL-2012: they would leak dependencies."""
        self._enter_sentence()
        self._depth += 1
        if len(self._path) > limits.DEPTH:  # the root is not counted
            raise TreeError(limits.over("the tree", limits.DEPTH, "levels", "split the sentence"))
        if len(self._path) > 1 or label not in _ROOT_LABELS:
            self._path.append(self._add(_UNWRITABLE.sub("_", _FUNCTION_TAGS.sub("", label)) or "X"))

    def leaf(self, tag: str) -> None:
        """Add the next token."""
        self._enter_sentence()
        self._add(tag)
        self.tags.append(tag)

    def close(self) -> None:
        """End the innermost phrase."""
        if not self._depth:
            raise TreeError("a ')' in the tree closes nothing; remove it or add its '('")
        self._depth -= 1
        if len(self._path) > 1:
            self._finish(self._path.pop())

    def end_sentence(self) -> None:
        """End the sentence, whose brackets must all be closed."""
        if self._depth:
            raise TreeError(f"the sentence's tree lacks {self._depth} ')'; close its brackets")
        if self._path:
            self._finish(self._path.pop())

    def _finish(self, node: int) -> None:
        if self._starts[node] == len(self.tags):
            raise TreeError(f"the tree's {self._labels[node]} has no words; remove it")
        self._ends[node] = len(self.tags)

    def add_brackets(self, brackets: str, length: int | None = None) -> None:
        """Add one sentence such as ``(S (NP (PRP It)) (VP (VBD sank)))`` of ``length`` words.

        Its traces are left out, unless the length counts them.
        """
        before, pieces = len(self.tags), _PIECE.findall(brackets)
        if _TRACE in brackets and length != sum(bool(tag) for tag, *_ in pieces):
            pieces = _without_traces(pieces)
        for tag, _word, label, closing, stray in pieces:
            if stray:
                raise TreeError(f"{stray!r} in the tree has no tag; write each word as (TAG word)")
            if tag:
                self.leaf(tag)
            elif closing:
                self.close()
            else:
                self.open(label)
        self.end_sentence()
        leaves = len(self.tags) - before
        if length is not None and leaves != length:
            raise TreeError(f"the tree has {leaves} words but its sentence {length}; align them")

    def add_flat(self, tags: Sequence[str]) -> None:
        """Add a sentence that has no parse."""
        for tag in tags:
            self.leaf(tag)
        self.end_sentence()

    def build(self, origin: Origin = "given") -> Trees:
        """The finished trees."""
        labels, parents = tuple(self._labels), tuple(self._parents)
        return Trees(labels, parents, tuple(self._starts), tuple(self._ends), origin)


def _without_traces(pieces: Iterable[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """A tree without its traces, or the phrases that hold nothing else."""
    kept: list[tuple[str, ...]] = []
    for piece in pieces:
        tag, _, _, closing, _ = piece
        if closing and kept and not (kept[-1][0] or kept[-1][3] or kept[-1][4]):
            kept.pop()
        elif tag != _TRACE:
            kept.append(piece)
    return kept


def leaves(brackets: str) -> list[str]:
    """The words of a bracketed tree, without its traces."""
    return [word for tag, word, *_ in _PIECE.findall(brackets) if word and tag != _TRACE]


def escape(word: str) -> str:
    """A word or tag as it may stand between brackets."""
    return _BLANK.sub("_", word).replace("(", "-LRB-").replace(")", "-RRB-") or "_"


def token_brackets(trees: Trees) -> Iterator[tuple[list[str], str, int]]:
    """For each token: the phrases that open at it, its tag, and how many close after it."""
    opening: list[str] = []
    ends: list[int] = []
    for label, end, children in zip(trees.labels, trees.ends, trees.children(), strict=True):
        if children:
            opening.append(label)
            ends.append(end)
            continue
        depth = len(ends)
        while ends and ends[-1] == end:
            ends.pop()
        yield opening, label, depth - len(ends)
        opening = []


def to_brackets(trees: Trees, words: Sequence[str]) -> list[str]:
    """One line of Penn brackets a sentence."""
    sentences, pieces, depth = [], [], 0
    for word, (opening, tag, closing) in zip(words, token_brackets(trees), strict=True):
        pieces += [f"({label}" for label in opening]
        pieces.append(f"({escape(tag)} {escape(word)})" + ")" * closing)
        depth += len(opening) - closing
        if not depth:
            sentences.append(" ".join(pieces))
            pieces = []
    return sentences


def leaf_nodes(trees: Trees) -> list[int]:
    """The node of each token. In preorder, a phrase's first child comes right after it."""
    return [node for node, parent in enumerate((*trees.parents[1:], -1)) if parent != node]


def productions(trees: Trees) -> Iterator[tuple[int, list[int]]]:
    """Each phrase with its children, after all the phrases below it."""
    waiting: dict[int, list[int]] = {}  # the children met so far, from the right
    for node, parent in zip(range(len(trees.parents))[::-1], trees.parents[::-1], strict=True):
        if node in waiting:
            yield node, waiting.pop(node)[::-1]
        if parent in waiting:
            waiting[parent].append(node)
        else:
            waiting[parent] = [node]

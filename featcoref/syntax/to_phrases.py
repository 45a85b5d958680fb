"""Dependencies to phrase structure. Each word projects a few nested phrases, its shells."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from featcoref.core.document import Dependencies, Span, Trees
from featcoref.syntax.trees import ROOT

Phrase = tuple[int, int, str]  # start, end and label
Node = tuple[str, int, int, int]  # label, parent, start and end


class Word(NamedTuple):
    """What projection rules may know of a word."""

    tag: str
    relation: str
    governs: frozenset[str]  # those relations of its dependents that are ``watched_relations``


@dataclass(frozen=True, slots=True)
class Shells:
    """A word's phrases from the inside out, and the one that each of its dependents joins.

    A shell that gains no dependent is left out, unless it is ``kept``. A dependent whose level is
    ``None`` (punctuation) joins the shell of its outer neighbour.
    """

    labels: tuple[str, ...]
    kept: frozenset[int]
    levels: tuple[int | None, ...]


class _Shell(NamedTuple):
    """One that is made. Its edges are places among the word's dependents, if they moved."""

    label: str
    is_kept: bool
    leftmost: int | None
    rightmost: int | None


class ProjectionRules:
    """A language's projection. ``trim`` sheds a span's edge punctuation and conjunctions."""

    def __init__(
        self,
        shells: Callable[[Word, tuple[Word, ...], tuple[Word, ...]], Shells],  # word, left, right
        trim: Callable[[int, int, Sequence[str]], Span],
        watched_relations: frozenset[str],
    ) -> None:
        self._shells, self.trim, self.watched_relations = shells, trim, watched_relations
        # Most words have dependents like those of an earlier one.
        self.word = lru_cache(maxsize=1 << 13)(Word)
        self.made = lru_cache(maxsize=1 << 14)(self._made)

    def _made(self, word: Word, on_left: int, *dependents: Word) -> tuple[_Shell, ...]:
        shells = self._shells(word, dependents[:on_left], dependents[on_left:])
        left = _outermost(range(on_left)[::-1], shells.levels)
        right = _outermost(range(on_left, len(dependents)), shells.levels)
        return tuple(
            _Shell(label, level in shells.kept, left.get(level), right.get(level))
            for level, label in enumerate(shells.labels)
            if level in shells.kept or level in left or level in right
        )


def _outermost(outward: range, levels: Sequence[int | None]) -> dict[int, int]:
    """The last of one side's dependents in each shell. None is further in than a nearer one."""
    reached, found = 0, {}
    for place in outward:
        level = levels[place]
        if level is not None or place == outward[-1]:
            reached = max(reached, level or 0)
            found[reached] = place
    return found


def to_phrases(
    dependencies: Dependencies,
    tags: Sequence[str],
    sentences: Iterator[Span],
    rules: ProjectionRules,
) -> Trees:
    """Project every sentence. Crossing arcs are lifted first, as no tree can hold them."""
    governs = [frozenset[str]()] * len(tags)
    for governor, relation in zip(dependencies.governors, dependencies.relations, strict=True):
        if relation in rules.watched_relations and governor >= 0:
            governs[governor] |= {relation}
    words = list(map(rules.word, tags, dependencies.relations, governs))
    nodes: list[Node] = []
    for start, end in sentences:
        governors = [g - start if g >= 0 else -1 for g in dependencies.governors[start:end]]
        inside_out = list(
            zip(range(end - start), range(1, end - start + 1), tags[start:end], strict=True)
        )
        inside_out += _phrases(governors, words[start:end], tags[start:end], rules)
        inside_out.append((0, end - start, ROOT))
        nodes += _in_preorder(inside_out, start, len(nodes))
    labels, parents, starts, ends = zip(*nodes, strict=True) if nodes else [()] * 4
    return Trees(labels, parents, starts, ends, "converted")


def _bottom_up(governors: Sequence[int]) -> tuple[list[int], list[list[int]]]:
    """The tokens with each before its governor, and their dependents; roots are at index -1."""
    dependents: list[list[int]] = [[] for _ in range(len(governors) + 1)]
    for token, governor in enumerate(governors):
        dependents[governor].append(token)
    order = list(dependents[-1])
    for token in order:
        order += dependents[token]
    return order[::-1], dependents


def _lifted(governors: list[int]) -> list[int]:
    """Lift to its grandparent each dependent that is cut off from its governor's other words."""
    order, dependents = _bottom_up(governors)
    extent = [(token, token + 1) for token in range(len(governors))]
    for token in order:
        start, end = extent[token]
        for dependent in sorted(dependents[token], key=lambda d: abs(d - token)):
            if extent[dependent][1] == start:
                start = extent[dependent][0]
            elif extent[dependent][0] == end:
                end = extent[dependent][1]
            else:
                governors[dependent] = governors[token]
                dependents[governors[token]].append(dependent)
        extent[token] = start, end
    return governors


def _phrases(
    governors: list[int], words: Sequence[Word], tags: Sequence[str], rules: ProjectionRules
) -> list[Phrase]:
    """Every phrase of a sentence, each after those inside it."""
    order, dependents = _bottom_up(governors)
    starts, ends, sizes = list(range(len(words))), list(range(1, len(words) + 1)), [1] * len(words)
    phrases, word_at, size_of = [], words.__getitem__, sizes.__getitem__
    for token in order:
        below, start, end, made = dependents[token], token, token + 1, None
        shells = rules.made(words[token], bisect_left(below, token), *map(word_at, below))
        for label, is_kept, leftmost, rightmost in shells:
            start = start if leftmost is None else starts[below[leftmost]]
            end = end if rightmost is None else ends[below[rightmost]]
            span = rules.trim(start, end, tags)
            if span[0] < span[1] and (span != made or is_kept):
                phrases.append((*span, label))
                made = span
        if below:
            starts[token], ends[token] = start, end
            sizes[token] += sum(map(size_of, below))
            if end - start != sizes[token]:
                return _phrases(_lifted(governors), words, tags, rules)
        if governors[token] < 0 and made and made[1] - made[0] > 1:
            phrases[-1] = (start, end, phrases[-1][2])  # final punctuation has nowhere higher
    return phrases


def _in_preorder(inside_out: list[Phrase], first_token: int, first_node: int) -> list[Node]:
    """A sentence's nodes, placed in their document. No phrase ends after its parent."""
    inside_out.sort(key=lambda phrase: (-phrase[0], phrase[1]))
    nodes, path, ends = list[Node](), [-1], [len(inside_out)]
    for node, (start, end, label) in enumerate(reversed(inside_out), first_node):
        while ends[-1] <= start:
            del path[-1], ends[-1]
        end = end if end < ends[-1] else ends[-1]
        nodes.append((label, path[-1], first_token + start, first_token + end))
        path.append(node)
        ends.append(end)
    return nodes

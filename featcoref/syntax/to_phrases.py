"""Dependencies to phrase structure. Each word projects a few nested phrases, its shells."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from featcoref.core.document import Dependencies, Span, Trees
from featcoref.syntax.trees import TreeBuilder


class Word(NamedTuple):
    """What projection rules may know of a word."""

    tag: str
    relation: str
    governs: frozenset[str]  # those relations of its dependents that are ``telling``


@dataclass(frozen=True, slots=True)
class Shells:
    """A word's phrases from the inside out, and the one that each of its dependents joins.

    A shell that gains no dependent is left out, unless it is ``kept``. A dependent whose level is
    ``None`` (punctuation) joins the shell of its outer neighbour.
    """

    labels: tuple[str, ...]
    kept: frozenset[int]
    levels: tuple[int | None, ...]


@dataclass(frozen=True, slots=True)
class ProjectionRules:
    """A language's projection."""

    shells: Callable[[Word, tuple[Word, ...], tuple[Word, ...]], Shells]  # word, left, right
    trim: Callable[[int, int, Sequence[str]], Span]  # sheds edge punctuation and conjunctions
    telling: frozenset[str]


def to_phrases(
    dependencies: Dependencies,
    tags: Sequence[str],
    sentences: Iterator[Span],
    rules: ProjectionRules,
) -> Trees:
    """Project every sentence. Crossing arcs are lifted first, as no tree can hold them."""
    builder = TreeBuilder()
    for start, end in sentences:
        governors = [g - start if g >= 0 else -1 for g in dependencies.governors[start:end]]
        relations = dependencies.relations[start:end]
        governs: list[frozenset[str]] = [frozenset()] * (end - start)
        for governor, relation in zip(governors, relations, strict=True):
            if governor >= 0 and relation in rules.telling:
                governs[governor] |= {relation}
        words = list(map(Word, tags[start:end], relations, governs))
        phrases = _phrases(_projective(governors), words, rules)
        _add_sentence(builder, phrases, tags[start:end])
    return builder.build("converted")


def _bottom_up(governors: Sequence[int]) -> tuple[list[int], list[list[int]]]:
    """The tokens with each before its governor, and their dependents; roots are at index -1."""
    dependents: list[list[int]] = [[] for _ in range(len(governors) + 1)]
    for token, governor in enumerate(governors):
        dependents[governor].append(token)
    order = list(dependents[-1])
    for token in order:
        order += dependents[token]
    return order[::-1], dependents


def _projective(governors: list[int]) -> list[int]:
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
    governors: Sequence[int], words: Sequence[Word], rules: ProjectionRules
) -> list[tuple[int, int, str]]:
    """Every phrase of a projective sentence, each after those inside it."""
    order, dependents = _bottom_up(governors)
    tags = [word.tag for word in words]
    extent = [(token, token + 1) for token in range(len(words))]
    phrases = []
    for token in order:
        left = [d for d in dependents[token] if d < token]
        right = dependents[token][len(left) :]
        shells = rules.shells(
            words[token], tuple([words[d] for d in left]), tuple([words[d] for d in right])
        )
        joining: list[list[int]] = [[] for _ in shells.labels]
        _assign(left[::-1], shells.levels[: len(left)][::-1], joining)
        _assign(right, shells.levels[len(left) :], joining)
        start, end = extent[token]
        made = None
        for level, label in enumerate(shells.labels):
            for dependent in joining[level]:
                start, end = min(start, extent[dependent][0]), max(end, extent[dependent][1])
            if joining[level] or level in shells.kept:
                span = rules.trim(start, end, tags)
                if span[0] < span[1] and (span != made or level in shells.kept):
                    phrases.append((*span, label))
                    made = span
        extent[token] = start, end
        if governors[token] < 0 and made and made[1] - made[0] > 1:
            phrases[-1] = (start, end, phrases[-1][2])  # final punctuation has nowhere higher
    return phrases


def _assign(outward: list[int], levels: Sequence[int | None], joining: list[list[int]]) -> None:
    """Put one side's dependents in shells. None can be further in than one nearer the word."""
    reached, waiting = 0, []
    for dependent, level in zip(outward, levels, strict=True):
        waiting.append(dependent)
        if level is not None:
            reached = max(reached, level)
            joining[reached] += waiting
            waiting = []
    joining[reached] += waiting


def _add_sentence(
    builder: TreeBuilder, phrases: list[tuple[int, int, str]], tags: Sequence[str]
) -> None:
    opening: list[list[tuple[int, str]]] = [[] for _ in tags]
    for start, end, label in reversed(phrases):
        opening[start].append((end, label))
    ends: list[int] = []
    for token, tag in enumerate(tags):
        for end, label in sorted(opening[token], key=lambda phrase: -phrase[0]):
            builder.open(label)
            ends.append(min(end, ends[-1]) if ends else end)
        builder.leaf(tag)
        while ends and ends[-1] == token + 1:
            builder.close()
            ends.pop()
    builder.end_sentence()

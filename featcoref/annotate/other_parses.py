"""Syntax from a second file, such as another parser's output or held-out parses."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from featcoref.core.coreference import Example
from featcoref.core.document import Document
from featcoref.core.errors import FeatcorefError
from featcoref.evaluation.words import on_words_of

_TAG_LAYERS = ("tags", "upos", "feats")


def parses_of(examples: Sequence[Example], parses: Iterable[Example]) -> list[Document]:
    """For each example, the parsed document that has its id and its tokens."""
    by_id, found = {parse.document.id: parse for parse in parses}, []
    for example in examples:
        original, parse = example.document, by_id.get(example.document.id)
        if parse is None or not (parse.document.dependencies or parse.document.trees):
            raise FeatcorefError(f"{example.place} is not among the parses; add one with its id")
        other = parse.document
        if list(other.sentences()) != list(original.sentences()):
            problem = f"{parse.place} has other tokens or sentences than the corpus"
            raise FeatcorefError(f"{problem}; parse it with the corpus's own")
        on_words_of(example, parse)  # which refuses another text of the same length
        found.append(other)
    return found


def with_dependencies_from(examples: Sequence[Example], parses: Iterable[Example]) -> list[Example]:
    """The examples with the dependencies of their parses."""
    replaced = []
    for example, other in zip(examples, parses_of(examples, parses), strict=True):
        if other.dependencies is None:
            raise FeatcorefError(f"{example.place} has no dependencies in --deps-from; use CoNLL-U")
        original, arcs = example.document, replace(other.dependencies, origin="parsed")
        tags = {name: getattr(original, name) or getattr(other, name) for name in _TAG_LAYERS}
        document = replace(original, dependencies=arcs, **tags)
        replaced.append(replace(example, document=document))
    return replaced


def with_trees_from(examples: Sequence[Example], parses: Iterable[Example]) -> list[Example]:
    """The examples with the trees of their parses, and with those trees' tags if they have none."""
    replaced = []
    for example, other in zip(examples, parses_of(examples, parses), strict=True):
        if other.trees is None:
            problem = f"{example.place} has no trees in --trees-from"
            raise FeatcorefError(f"{problem}; give bracketed files")
        tags = example.document.tags or other.tags
        document = replace(example.document, trees=other.trees, tags=tags)
        replaced.append(replace(example, document=document))
    return replaced

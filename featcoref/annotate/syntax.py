"""Giving a document both kinds of syntax, from whichever it has."""

from dataclasses import replace
from typing import Literal

from featcoref.core.document import Document
from featcoref.languages.language import Language
from featcoref.syntax.to_dependencies import to_dependencies
from featcoref.syntax.to_phrases import to_phrases

Deps = Literal["converted", "parsed", "given"]


def default_deps(document: Document) -> Deps:
    """Where dependencies come from when the user does not say."""
    return "given" if document.dependencies and not document.trees else "converted"


def with_syntax(document: Document, language: Language, deps: Deps) -> Document:
    """A tagged document that has some syntax, with both kinds.

    ``deps`` says which dependencies to prefer. A document with only one kind of syntax gets the
    other by conversion, so that a model runs on either kind of file.
    """
    if not document.words:
        return document
    tags, trees, dependencies = document.tags, document.trees, document.dependencies
    assert tags is not None
    tags = tuple(map(language.native_tag, tags, document.words))
    if trees is None:
        assert dependencies is not None
        trees = to_phrases(dependencies, tags, document.sentences(), language.projection)
    if dependencies is None or deps == "converted":
        dependencies = to_dependencies(trees, document.words, language.relations)
    return replace(document, tags=tags, trees=trees, dependencies=dependencies)

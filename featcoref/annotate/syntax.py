"""Giving a document both kinds of syntax, from whichever it has."""

from dataclasses import replace
from typing import Literal

from featcoref.core.document import Document
from featcoref.core.errors import FeatcorefError
from featcoref.languages.language import Language
from featcoref.syntax.to_dependencies import to_dependencies
from featcoref.syntax.to_phrases import to_phrases

Deps = Literal["converted", "given"]


def default_deps(document: Document) -> Deps:
    """Where dependencies come from when the user does not say."""
    return "converted" if document.trees else "given"


def with_syntax(document: Document, language: Language, deps: Deps) -> Document:
    """The document with tags, trees and dependencies.

    ``deps`` says which dependencies to prefer. A document with only one kind of syntax gets the
    other by conversion, so that a model runs on either kind of file.
    """
    if not document.words:
        return document
    tags, trees, dependencies = document.tags, document.trees, document.dependencies
    if tags is None or not (trees or dependencies):
        lacking = "no part-of-speech tags" if trees or dependencies else "no trees or dependencies"
        fix = "parse it first, and give it as CoNLL-U or in the 12 columns of CoNLL-2012"
        raise FeatcorefError(f"document {document.id!r} has {lacking}; {fix}")
    tags = tuple(map(language.native_tag, tags, document.words))
    if trees is None:
        assert dependencies is not None
        trees = to_phrases(dependencies, tags, document.sentences(), language.projection)
    if dependencies is None or deps == "converted":
        dependencies = to_dependencies(trees, document.words, language.relations)
    return replace(document, tags=tags, trees=trees, dependencies=dependencies)

"""Giving a document the syntax that its language needs, from whichever kind it has."""

from dataclasses import replace
from typing import Literal

from featcoref.core.document import Document
from featcoref.languages.language import Language
from featcoref.languages.universal.tags import universal_tags
from featcoref.syntax.to_dependencies import to_dependencies

Deps = Literal["converted", "parsed", "given"]


def default_deps(document: Document, language: Language) -> Deps:
    """Where dependencies come from when the user does not say."""
    has_only_arcs = document.dependencies and not document.trees
    return "given" if has_only_arcs or language.is_universal else "converted"


def with_syntax(document: Document, language: Language, deps: Deps) -> Document:
    """A tagged document that has some syntax, with both kinds; under UD's rules, with its own.

    ``deps`` says which dependencies to prefer. A document with only one kind of syntax gets the
    other by conversion, so that a model runs on either kind of file.
    """
    if not document.words:
        return document
    if language.phrase_rules is None:
        upos = tuple(universal_tags(document) or ())
        return replace(document, tags=document.tags or upos, upos=upos)
    assert document.tags is not None
    tags = language.native_tags(document.tags, document.words)
    trees, dependencies = language.with_trees(document).trees, document.dependencies
    assert trees is not None
    if dependencies is None or deps == "converted":
        dependencies = to_dependencies(trees, document.words, language.phrase_rules.relations)
    return replace(document, tags=tags, trees=trees, dependencies=dependencies)

"""What a parser must offer, and the parsers by name."""

import re
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Protocol

from featcoref.core.document import Document, Span
from featcoref.core.errors import FeatcorefError, UsageError

BUNDLED = "bundled"


class Parser(Protocol):
    """A tokenizer, tagger and parser."""

    @property
    def identity(self) -> str:
        """It changes whenever the parser's answers might."""

    def tokenize(self, paragraph: str) -> list[list[Span]]:
        """The offsets of the words, grouped by those sentence boundaries that are already sure."""

    def parse(self, documents: Sequence[Document], split: bool) -> list[Document]:
        """The same words with the parser's layers. Only if ``split`` may it add sentences."""

    def trained_on(self, document: Document) -> str | None:
        """The corpus of its training data that the document seems to come from."""


def check_parser(name: str | None) -> None:
    """Refuse a name that is no parser's."""
    if name and name not in (BUNDLED, "stanza") and not re.match("spacy:.", name):
        raise UsageError(f"unknown parser {name!r}; choose from: bundled, spacy:NAME, stanza")


def open_parser(name: str, language: str) -> Parser:
    """Load ``bundled``, ``spacy:NAME`` or ``stanza``."""
    check_parser(name)
    library, extra = ("stanza", "stanza") if name == "stanza" else ("spacy", "text")
    if not find_spec(library):
        problem = f"this input needs the parser {name}, and {library} is not installed"
        raise FeatcorefError(f'{problem}; run: pip install ".[{extra}]"')
    if name == "stanza":
        from featcoref.annotate.stanza_parser import StanzaParser

        return StanzaParser(language)
    from featcoref.annotate.spacy_parser import SpacyParser

    return SpacyParser(name, language)

"""Giving documents the layers that they lack, and no others."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from featcoref.annotate import characters
from featcoref.annotate.cache import ParseCache
from featcoref.annotate.parser import Parser, check_parser, open_parser
from featcoref.annotate.syntax import Deps, with_syntax
from featcoref.annotate.tokenizing import tokenize
from featcoref.core.document import Document
from featcoref.core.raw_text import RawText
from featcoref.languages import better_language
from featcoref.languages.language import Language

log = logging.getLogger(__name__)


class Annotator:
    """With no ``deps``, syntax is not wanted. The parser is loaded only if a document needs it."""

    def __init__(
        self, language: Language, deps: Deps | None, parser: str | None, cached: bool = False
    ) -> None:
        self.language, self.deps, self._cached = language, deps, cached
        default = language.independent_parser if deps == "parsed" else language.parser
        self.parser_name = parser or default
        check_parser(self.parser_name)
        self._warned = self._warned_of_language = False

    @cached_property
    def parser(self) -> Parser:
        """The parser, loaded."""
        return open_parser(self.parser_name, self.language.code)

    @cached_property
    def _cache(self) -> ParseCache:
        return ParseCache(self.parser)

    def needs_parser(self, document: Document) -> bool:
        """Whether rules alone cannot complete the document."""
        arcs = document.dependencies
        if not self.deps or not document.words:
            return False
        if self.deps == "parsed" and not (arcs and arcs.origin == "parsed"):
            return True
        return document.tags is None or not (document.trees or arcs)

    def complete(self, documents: Sequence[Document]) -> list[Document]:
        """The documents with tags and both kinds of syntax. Tokens and sentences never change."""
        self._check_language(documents)
        lacking = [i for i, document in enumerate(documents) if self.needs_parser(document)]
        documents = list(documents)
        for index, parsed in zip(
            lacking, self._parse([documents[i] for i in lacking]), strict=True
        ):
            documents[index] = self._filled(documents[index], parsed)
        deps = self.deps
        return [with_syntax(d, self.language, deps) for d in documents] if deps else documents

    def _check_language(self, documents: Sequence[Document]) -> None:
        for document in () if self._warned_of_language else documents:
            if other := better_language(document.words, self.language):
                self._warned_of_language = True
                log.warning(
                    "document %r seems to be in the language %s, but the model is for %s; "
                    "train one with --language %s",
                    *(document.id, other, self.language.code, other),
                )
                return

    def _parse(self, documents: Sequence[Document]) -> list[Document]:
        if not documents:
            return []
        if not self._warned and (
            seen := next(filter(None, map(self.parser.trained_on, documents)), None)
        ):
            self._warned = True
            log.warning(
                "the parser %s was trained on %s, as these documents are, so its parses of them "
                "are too good; use another --parser, or held-out parses with --deps-from",
                *(self.parser_name, seen),
            )
        unescaped = [
            replace(d, words=tuple(map(self.language.normal_word, d.words))) for d in documents
        ]
        joined = [characters.as_words(d, self.language, self.parser) for d in unescaped]
        parsed = self._cache.parse(joined) if self._cached else self.parser.parse(joined, False)
        return [
            characters.spread(*own, self.language) for own in zip(unescaped, parsed, strict=True)
        ]

    def _filled(self, document: Document, parsed: Document) -> Document:
        assert parsed.dependencies
        arcs = document.dependencies
        if self.deps == "parsed" or not (arcs or document.trees):
            arcs = replace(parsed.dependencies, origin="parsed")
        return replace(
            document,
            tags=document.tags or parsed.tags,
            lemmas=document.lemmas or parsed.lemmas,
            trees=document.trees or parsed.trees,
            dependencies=arcs,
            entities=document.entities or parsed.entities,
        )

    def read(self, texts: Sequence[RawText]) -> list[Document]:
        """Tokenize, split and parse raw texts."""
        if not texts:
            return []
        documents = [tokenize(text, self.parser, self.language) for text in texts]
        parsed = iter(self.parser.parse([d for d in documents if d.words], split=True))
        return self.complete([next(parsed) if d.words else d for d in documents])

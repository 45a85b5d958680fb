"""Giving documents the layers that they lack, and no others."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from featcoref import shipped
from featcoref.annotate import characters
from featcoref.annotate.cache import ParseCache
from featcoref.annotate.parser import BUNDLED, TAGGER, Parser
from featcoref.annotate.parsers import check_parser, open_parser
from featcoref.annotate.syntax import Deps, with_syntax
from featcoref.annotate.tokenizing import tokenize
from featcoref.core.document import Document
from featcoref.core.errors import UsageError
from featcoref.core.raw_text import RawText
from featcoref.languages import better_language, misfit
from featcoref.languages.language import Language
from featcoref.languages.universal.tags import universal_tags

log = logging.getLogger(__name__)

_TELLING = 60  # words; fewer may be a heading or a list


class Annotator:
    """With no ``deps``, syntax is not wanted. The parser is loaded only if a document needs it.

    ``expected`` is the fingerprint that the parser had when a model was trained.
    """

    def __init__(
        self,
        language: Language,
        deps: Deps | None,
        parser: str | None,
        cached: bool = False,
        expected: str | None = None,
    ) -> None:
        self.language, self.deps, self._cached = language, deps, cached
        default = language.independent_parser if deps == "parsed" else language.parser
        self.parser_name = parser or default
        check_parser(self.parser_name)
        if self.parser_name == TAGGER and (deps or not language.segment):
            problem = "the parser tagger is only for English models that read no syntax"
            raise UsageError(f"{problem}; choose from: bundled, spacy:NAME, stanza")
        self._expected, self._warned, self._warned_of_language = expected, False, False

    def __getstate__(self) -> dict[str, Any]:
        """Another process loads the parser for itself."""
        return {k: v for k, v in vars(self).items() if k not in ("parser", "_cache")}

    @cached_property
    def parser(self) -> Parser:
        """The parser, loaded."""
        parser = open_parser(self.parser_name, self.language)
        if self._expected and parser.fingerprint != self._expected:
            log.warning(
                "the parser %s has changed since the model was trained, so its answers may too; "
                "install the earlier one, or retrain",
                self.parser_name,
            )
        return parser

    @property
    def parser_fingerprint(self) -> str | None:
        """That of the parser, if it can be had without loading one."""
        if self.parser_name == BUNDLED == self.language.parser:
            return shipped.parser_fingerprint(self.language.code)
        return self.parser.fingerprint if "parser" in vars(self) else None

    @cached_property
    def _cache(self) -> ParseCache:
        return ParseCache(self.parser, self.language)

    def needs_parser(self, document: Document) -> bool:
        """Whether rules alone cannot complete the document."""
        arcs = document.dependencies
        if not self.deps or not document.words:
            return self.parser_name == TAGGER and bool(document.words) and not document.tags
        if self.deps == "parsed" and not (arcs and arcs.origin == "parsed"):
            return True
        if self.language.is_universal:
            return not (arcs and universal_tags(document))
        return document.tags is None or not (document.trees or arcs)

    def complete(self, documents: Sequence[Document]) -> list[Document]:
        """The documents with tags and syntax. Tokens and sentences never change."""
        for document in documents:
            self.check_language([document], _TELLING)
        lacking = [i for i, document in enumerate(documents) if self.needs_parser(document)]
        documents = list(documents)
        for index, parsed in zip(
            lacking, self._parse([documents[i] for i in lacking]), strict=True
        ):
            documents[index] = self._filled(documents[index], parsed)
        deps = self.deps
        return [with_syntax(d, self.language, deps) for d in documents] if deps else documents

    def check_language(self, documents: Sequence[Document], fewest: int) -> None:
        """Warn, once, if these documents together seem to be in another language."""
        if self._warned_of_language or not documents:
            return
        first, code = documents[0], self.language.code
        if other := better_language(first.words, self.language):
            log.warning(
                "document %r seems to be in the language %s, but the model is for %s; "
                "train one with --language %s",
                *(first.id, other, code, other),
            )
        elif reason := misfit(documents, self.language, fewest):
            log.warning(
                "document %r does not seem to be in the language %s (%s), whose rules will "
                "misread it; train with its own --language, which may be any that has UD trees",
                *(first.id, code, reason),
            )
        else:
            return
        self._warned_of_language = True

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
        is_cached = self._cached and self.deps
        parsed = self._cache.parse(joined) if is_cached else self.parser.parse(joined, False)
        return [
            characters.spread(*both, self.language) for both in zip(unescaped, parsed, strict=True)
        ]

    def _filled(self, document: Document, parsed: Document) -> Document:
        if parsed.dependencies is None:
            return replace(document, tags=parsed.tags)
        arcs, can_convert = document.dependencies, document.trees and self.language.phrase_rules
        if self.deps == "parsed" or not (arcs or can_convert):
            arcs = replace(parsed.dependencies, origin="parsed")
        return replace(
            document,
            tags=document.tags or parsed.tags,
            lemmas=document.lemmas or parsed.lemmas,
            trees=document.trees or parsed.trees,
            dependencies=arcs,
            entities=document.entities or parsed.entities,
            upos=document.upos or parsed.upos,
            feats=document.feats or parsed.feats,
        )

    def read(self, texts: Sequence[RawText]) -> list[Document]:
        """Tokenize, split and parse raw texts."""
        if not texts:
            return []
        documents = [tokenize(text, self.parser, self.language) for text in texts]
        parsed = iter(self.parser.parse([d for d in documents if d.words], split=True))
        return self.complete([next(parsed) if d.words else d for d in documents])

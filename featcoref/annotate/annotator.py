"""Giving documents the layers that they lack, and no others."""

import logging
import threading
from collections import Counter
from collections.abc import Collection, Sequence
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
from featcoref.core.errors import FeatcorefError, UsageError, short_list
from featcoref.core.raw_text import RawText
from featcoref.languages.identification import other_language, other_tags
from featcoref.languages.language import Language
from featcoref.languages.ud_labels import RELATIONS
from featcoref.languages.universal.tags import universal_tags

log = logging.getLogger(__name__)

_PARSING = threading.RLock()  # no parser is safe in two threads at once
_UNPARSED: dict[str, Any] = dict.fromkeys(
    ("tags", "upos", "feats", "lemmas", "trees", "dependencies")
)


def relations_of(documents: Sequence[Document]) -> Counter[str]:
    """How often each dependency relation occurs, without its subtype."""
    arcs = (document.dependencies for document in documents if document.dependencies)
    return Counter(label.partition(":")[0].lower() for one in arcs for label in one.relations)


class Annotator:
    """Completes documents. It adds syntax only with ``deps``, and loads a parser only if needed.

    ``expected`` is the fingerprint that the parser had when a model was trained, and
    ``relations`` are the labels that it learnt. One that ``reparses`` keeps no given syntax.
    """

    def __init__(
        self,
        language: Language,
        deps: Deps | None,
        parser: str | None,
        cached: bool = False,
        expected: str | None = None,
        any_language: bool = False,
        reparses: bool = False,
        relations: Collection[str] | None = None,
    ) -> None:
        self.language, self.deps, self._cached = language, deps, cached
        self.reparses, self._relations = reparses, relations
        default = language.independent_parser if deps == "parsed" else language.parser
        self.parser_name = parser or default
        check_parser(self.parser_name)
        if self.parser_name == TAGGER and (deps or not language.segment):
            problem = "the parser tagger is only for English models that read no syntax"
            raise UsageError(f"{problem}; choose from: bundled, spacy:NAME, stanza")
        self._expected, self._warned, self.any_language = expected, False, any_language

    def __getstate__(self) -> dict[str, Any]:
        """Leave the parser out of a pickle: another process loads it for itself."""
        return {k: v for k, v in vars(self).items() if k not in ("parser", "_cache")}

    @cached_property
    def parser(self) -> Parser:
        """The parser, which is loaded at first use."""
        parser = open_parser(self.parser_name, self.language)
        if self._expected and parser.fingerprint != self._expected:
            problem = (
                "the parser %s has changed since the model was trained, so its answers may too"
            )
            log.warning(f"{problem}; install the earlier one, or retrain", self.parser_name)
        return parser

    @property
    def parser_fingerprint(self) -> str | None:
        """The hash of the parser's weights, if it can be had without loading the parser."""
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
        if (self.deps == "parsed" or self.reparses) and not (arcs and arcs.origin == "parsed"):
            return True
        if self.language.is_universal:
            return not (arcs and universal_tags(document))
        return document.tags is None or not (document.trees or arcs)

    def complete(self, documents: Sequence[Document]) -> list[Document]:
        """The documents with tags and syntax. Tokens and sentences never change."""
        for document in documents:
            self._check_language(document)
        return self._completed(documents)

    def _completed(self, documents: Sequence[Document]) -> list[Document]:
        lacking = [i for i, document in enumerate(documents) if self.needs_parser(document)]
        with _PARSING:
            parses = self._parse([documents[i] for i in lacking])
        documents = list(documents)
        for index, parsed in zip(lacking, parses, strict=True):
            given = replace(documents[index], **_UNPARSED) if self.reparses else documents[index]
            documents[index] = self._filled(given, parsed)
        for document in documents if self.deps and not self.any_language else ():
            self._check_relations(document)
        deps = self.deps
        return [with_syntax(d, self.language, deps) for d in documents] if deps else documents

    def _check_language(self, document: Document) -> None:
        if self.any_language:
            return
        language, code = self.language, self.language.code
        reason = other_language([document], language)
        if reason := reason or (other_tags([document], language) if self.deps else None):
            problem = f"document {document.id!r} is not in the language {code} ({reason})"
            fix = "use a model for its language, or insist with --any-language"
            raise FeatcorefError(f"{problem}; {fix} (in Python, any_language=True)")

    def _check_relations(self, document: Document) -> None:
        """Refuse relations unlike the training data's, such as TIGER's labels for UD's."""
        arcs = document.dependencies
        # A model that lists none may have learnt any file's, so only a parser's are doubted.
        if self._relations is None or not arcs or not (self._relations or arcs.origin == "parsed"):
            return
        known, found = set(self._relations or RELATIONS), relations_of([document])
        known |= RELATIONS if len(known & RELATIONS) > len(known) / 2 else set()
        others = [label for label in found if label not in known]
        if len(others) > 2 and sum(map(found.__getitem__, others)) > found.total() / 4:
            problem = f"document {document.id!r} has the relations {short_list(others, 3)}"
            fix = "train with this --parser, or insist with --any-language"
            raise FeatcorefError(f"{problem}, which the model never learnt; {fix}")

    def _parse(self, documents: Sequence[Document]) -> list[Document]:
        if not documents:
            return []
        if not self._warned and (
            seen := next(filter(None, map(self.parser.trained_on, documents)), None)
        ):
            self._warned = True
            problem = "the parser %s was trained on %s, as these documents are"
            fix = "use another --parser, or held-out parses with --deps-from"
            log.warning(f"{problem}, so its parses are too good; {fix}", self.parser_name, seen)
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
        names = "tags", "lemmas", "trees", "entities", "upos", "feats"
        layers = {name: getattr(document, name) or getattr(parsed, name) for name in names}
        return replace(document, dependencies=arcs, **layers)

    def tokens(self, text: RawText) -> Document:
        """The words of a raw text, which must be in the language."""
        with _PARSING:
            document = tokenize(text, self.parser, self.language)
        self._check_language(document)
        return document

    def parsed(self, documents: Sequence[Document]) -> list[Document]:
        """Split tokenized documents into sentences, and parse them."""
        with _PARSING:
            filled = [document for document in documents if document.words]
            parsed = iter(self.parser.parse(filled, split=True) if filled else ())
        return self._completed([next(parsed) if d.words else d for d in documents])

    def read(self, texts: Sequence[RawText]) -> list[Document]:
        """Tokenize, split and parse raw texts."""
        return self.parsed(list(map(self.tokens, texts)))

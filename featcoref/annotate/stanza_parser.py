"""Stanza as a parser: UD's layers, and for English and Chinese real trees and named entities."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from typing import Any

from featcoref.annotate.parser import ONTONOTES_ID
from featcoref.annotate.tokenizing import plain
from featcoref.core.document import Dependencies, Document, NamedEntity, Span
from featcoref.core.errors import FeatcorefError
from featcoref.formats.layers import layer
from featcoref.languages.language import Language
from featcoref.syntax.trees import TreeBuilder

_UD_LAYERS = "tokenize,pos,lemma,depparse"  # which it has for every language


class StanzaParser:
    """A Stanza pipeline. Its models are downloaded when they are first needed."""

    def __init__(self, language: Language) -> None:
        self.stanza: Any = import_module("stanza")
        self.language = language
        # Each release of Stanza names the models that it downloads.
        release = f"stanza {self.stanza.__version__} {language.code}"
        self.fingerprint = hashlib.sha256(release.encode()).hexdigest()

    def _pipeline(self, processors: str, **options: object) -> Any:
        reuse = self.stanza.DownloadMethod.REUSE_RESOURCES
        try:
            options |= {"processors": processors, "download_method": reuse, "verbose": False}
            return self.stanza.Pipeline(self.language.code, **options)
        except Exception as error:  # its downloads fail in several libraries' ways
            download = f"import stanza; stanza.download('{self.language.code}')"
            fix = f'once online, run: python -c "{download}"'
            problem = f"Stanza's models cannot be loaded ({type(error).__name__})"
            raise FeatcorefError(f"{problem}; {fix}") from None

    @cached_property
    def _tokenizer(self) -> Any:
        return self._pipeline("tokenize")  # Stanza adds `mwt` where a language has it

    @cached_property
    def _parser(self) -> Any:
        layers = _UD_LAYERS if self.language.is_universal else f"{_UD_LAYERS},constituency,ner"
        return self._pipeline(layers, tokenize_pretokenized=True)

    def trained_on(self, document: Document) -> str | None:
        """Which of Stanza's training corpora (GUM, Penn Treebank, OntoNotes) has the document."""
        if document.id.startswith("GUM_"):
            return "GUM"
        if document.id.startswith("nw/wsj/"):
            return "the Penn Treebank"
        return "OntoNotes" if ONTONOTES_ID.match(document.id) else None

    def tokenize(self, paragraph: str) -> list[list[Span]]:
        """The words' offsets, by sentence."""
        sentences = self._tokenizer(paragraph).sentences if paragraph.strip() else ()
        return [[span for token in one.tokens for span in _offsets(token)] for one in sentences]

    def parse(self, documents: Sequence[Document], split: bool) -> list[Document]:
        """Parse the sentences as they stand."""
        parsed = []
        for document in documents:
            words = [plain(word, self.language).strip() or "_" for word in document.words]
            sentences = [words[start:end] for start, end in document.sentences()]
            parsed.append(with_parse(document, self._parser(sentences)))
        return parsed


def _offsets(token: Any) -> Iterator[Span]:
    """Words' offsets. A multi-word token is split only if its words spell it, as in *didn't*."""
    parts, at = [word.text for word in token.words], token.start_char
    for part in parts if "".join(parts) == token.text else [token.text]:
        yield at, (at := at + len(part))


def _add_tree(builder: TreeBuilder, tree: Any) -> None:
    """Add a Stanza tree node by node: in brackets, a word with a space would become two."""
    if tree.is_preterminal():
        builder.leaf(tree.label)
        return
    builder.open(tree.label)
    for child in tree.children:
        _add_tree(builder, child)
    builder.close()


def with_parse(document: Document, doc: Any) -> Document:
    """The document with the layers of a Stanza document, whose words are its words."""
    builder, governors, entities = TreeBuilder(), list[int](), []
    for sentence in doc.sentences:
        start = len(governors)
        governors += [start + word.head - 1 if word.head else -1 for word in sentence.words]
        if sentence.constituency:
            _add_tree(builder, sentence.constituency)
            builder.end_sentence()
        for entity in sentence.ents:
            first, last = entity.words[0].id, entity.words[-1].id
            entities.append(NamedEntity(start + first - 1, start + last, entity.type))
    words = list(doc.iter_words())
    return replace(
        document,
        tags=tuple(word.xpos or word.upos for word in words),
        lemmas=tuple(word.lemma or "" for word in words),
        trees=builder.build("parsed") if builder.tags else None,
        dependencies=Dependencies(tuple(governors), tuple(w.deprel for w in words), "parsed"),
        entities=tuple(entities) or None,
        upos=layer([word.upos or "" for word in words]),
        feats=layer([word.feats or "" for word in words]),
    )

"""spaCy's pipelines as parsers: the bundled one, or any that is installed."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

import spacy
from spacy.tokens import Doc

from featcoref import shipped
from featcoref.annotate.parser import BUNDLED, ONTONOTES_ID
from featcoref.annotate.tokenizing import plain
from featcoref.core.document import Dependencies, Document, Span
from featcoref.core.errors import FeatcorefError
from featcoref.formats.layers import layer
from featcoref.languages.language import Language
from featcoref.languages.universal.tags import universal_tags

_LONGEST = 500  # words parsed in one piece
_BATCH = 48  # pieces
_MOST_STRINGS = 100_000  # new ones, before the pipeline is reloaded to forget them
_STOPS = frozenset(".!?。！？")


class SpacyParser:
    """A spaCy pipeline's tags and dependencies; under UD's rules also its lemmas."""

    def __init__(self, name: str, language: Language) -> None:
        self.language, self._is_bundled = language, name == BUNDLED
        self._source = shipped.folder(language.code, "parser") if self._is_bundled else name[6:]
        self._load()
        # A code such as pt-BR or por names no pipeline's language exactly.
        fits = self.nlp.lang in (language.code, "xx") or len(language.code) > 2
        if not fits or "parser" not in self.nlp.pipe_factories.values():
            problem = f"{name} has no dependency parser for the language {language.code}"
            raise FeatcorefError(f"{problem}; choose another --parser")
        self._seen = set(self.nlp.meta.get("documents", ()))

    def _load(self) -> None:
        unused = ["ner"] if self.language.is_universal else ["ner", "lemmatizer"]
        try:
            self.nlp = spacy.load(self._source, exclude=unused)
        except OSError:
            fix = f"run: python -m spacy download {self._source}"
            raise FeatcorefError(f"spaCy has no pipeline {self._source}; {fix}") from None
        except ImportError as error:  # some tokenizers are separate packages
            fix = 'for Chinese, run: pip install ".[zh]"'
            raise FeatcorefError(f"{self._source} cannot be loaded ({error}); {fix}") from None
        self._string_limit = len(self.nlp.vocab.strings) + _MOST_STRINGS

    @property
    def fingerprint(self) -> str:
        """A hash of the pipeline's weights."""
        if self._is_bundled:
            return shipped.parser_fingerprint(self.language.code)
        parts = (pipe.model.to_bytes() for _, pipe in self.nlp.pipeline if hasattr(pipe, "model"))
        return hashlib.sha256(b"".join(parts)).hexdigest()

    def trained_on(self, document: Document) -> str | None:
        """The training corpus that has this document: by a stored list, or by OntoNotes' ids."""
        if document.id in self._seen:
            return "GUM"
        from_ontonotes = "OntoNotes" in str(self.nlp.meta.get("sources"))
        return "OntoNotes" if from_ontonotes and ONTONOTES_ID.match(document.id) else None

    def tokenize(self, paragraph: str) -> list[list[Span]]:
        """The words' offsets, as one run: the parser will find the sentences."""
        # Tokenized with single spaces, which some of spaCy's special cases depend on.
        chunks = [found.span() for found in re.finditer(r"[^ ]+", paragraph)]
        doc = self.nlp.tokenizer(" ".join(paragraph[start:end] for start, end in chunks))
        offsets, starts, at = [], iter(chunks), -1
        for length, spaced in doc.to_array(["LENGTH", "SPACY"]).tolist():
            at = next(starts)[0] if at < 0 else at
            offsets.append((at, at + length))
            at = -1 if spaced else at + length
        return [offsets]

    def _piece(self, document: Document, start: int, end: int, split: bool) -> Doc:
        offsets = document.offsets and document.offsets[start:end]
        spaces = [*(a[1] < b[0] for a, b in pairwise(offsets)), True] if offsets else None
        words = list(document.words[start:end])
        if " " in (text := "".join(words)) or plain(text, self.language) != text or not all(words):
            words = [plain(word, self.language).strip() or "_" for word in words]
        starts: Any = None if split else [True] + [False] * (end - start - 1)
        return Doc(self.nlp.vocab, words, spaces, sent_starts=starts)

    def parse(self, documents: Sequence[Document], split: bool) -> list[Document]:
        """Parse the documents, all in one call of the pipeline."""
        if len(self.nlp.vocab.strings) > self._string_limit:
            self._load()
        cuts = [list(_pieces(document)) for document in documents]
        pairs = list(zip(documents, cuts, strict=True))
        pieces = (
            self._piece(document, *span, split) for document, spans in pairs for span in spans
        )
        parsed = self.nlp.pipe(pieces, batch_size=_BATCH)
        found = (
            with_parse(document, islice(parsed, len(spans)), self.language)
            for document, spans in pairs
        )
        return [
            new if split else replace(new, sentence_starts=old.sentence_starts)
            for old, new in zip(documents, found, strict=True)
        ]


def _pieces(document: Document) -> Iterator[Span]:
    """The sentences known so far. A very long one is cut after a full stop, if it has one."""
    for start, end in document.sentences():
        while end - start > _LONGEST:
            places = range(start + _LONGEST, start + _LONGEST // 4, -1)
            words = document.words
            cut = next(
                (i for i in places if words[i - 1] in _STOPS and words[i].isalpha()), places[0]
            )
            yield start, cut
            start = cut
        yield start, end


def with_parse(document: Document, docs: Iterator[Doc], language: Language) -> Document:
    """The document with the layers of some parsed ``Doc``s, whose words are its words.

    Tokens of white space are passed over.
    """
    tags, governors, relations, starts = list[str](), [], [], []
    analyses: list[tuple[str, str, str]] = []
    for doc in docs:
        names = doc.vocab.strings
        table = doc.to_array(["TAG", "POS", "DEP", "HEAD", "SENT_START", "IS_SPACE"])
        heads = [i + step for i, step in enumerate(table[:, 3].view("int64").tolist())]
        kept = (table[:, 5] == 0).nonzero()[0].tolist()
        position = {token: len(tags) + place for place, token in enumerate(kept)}
        if language.is_universal:
            analyses += [(doc[i].pos_, str(doc[i].morph), doc[i].lemma_) for i in kept]
        is_new = True
        for token, (tag, pos, relation, _, starts_sentence, _) in enumerate(table.tolist()):
            is_new = is_new or starts_sentence == 1
            if token in position:
                head = heads[token]
                while head not in position and heads[head] != head:
                    head = heads[head]
                if is_new:
                    starts.append(len(tags))
                is_new = False
                tags.append(names[tag or pos] or "XX")
                governors.append(-1 if head == token else position.get(head, -1))
                relations.append(names[relation].lower().partition("||")[0] or "dep")
    arcs = Dependencies(tuple(governors), tuple(relations), "parsed")
    parsed = replace(
        document, sentence_starts=tuple(starts), tags=tuple(tags), trees=None, dependencies=arcs
    )
    if analyses:
        upos, feats, lemmas = map(layer, zip(*analyses, strict=True))
        parsed = replace(parsed, upos=upos, feats=feats, lemmas=lemmas)
        if not universal_tags(parsed):
            problem = f"the language {language.code} needs UD tags, and this pipeline gives none"
            raise FeatcorefError(f"{problem}; use one with a morphologizer")
    return language.repaired(parsed) if tags else parsed

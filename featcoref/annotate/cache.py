"""Parses kept on disk by content, so that only the first training on a corpus parses it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from featcoref import storage
from featcoref.annotate.parser import Parser
from featcoref.core.coreference import Example
from featcoref.core.digests import digest
from featcoref.core.document import Document
from featcoref.core.errors import FeatcorefError
from featcoref.formats import files, jsonlines
from featcoref.formats.layers import Chunk
from featcoref.languages.language import Language
from featcoref.version import __version__


class ParseCache:
    """A parser whose results are kept, in a jsonlines file for each document."""

    def __init__(self, parser: Parser, language: Language) -> None:
        self.parser, self._fingerprint, self._language = parser, parser.fingerprint, language

    def _path(self, document: Document) -> Path:
        key = digest(
            parser=self._fingerprint,
            # Our repairs of a parse depend on the code and on the word lists.
            repairs=(__version__, self._language.code, self._language.rules),
            tokens=(document.words, document.sentence_starts, document.offsets),
        )
        return storage.home() / "parses" / key[:2] / f"{key}.jsonlines"

    def parse(self, documents: Sequence[Document]) -> list[Document]:
        """The documents with the parser's layers and no others."""
        paths, found = list(map(self._path, documents)), dict[Path, Document]()
        for path in paths:
            with suppress(FeatcorefError):  # a missing or damaged entry is made again
                found[path] = next(files.read(path)).document
        new = {
            path: Document("parse", d.words, d.sentence_starts, offsets=d.offsets)
            for path, d in zip(paths, documents, strict=True)
            if path not in found
        }
        for path, parsed in zip(new, self.parser.parse(list(new.values()), False), strict=True):
            line = jsonlines.line(Example(parsed))
            with suppress(FeatcorefError, OSError):  # a failed write only costs time
                storage.write_text(path, line + "\n")
            stored = Chunk(jsonlines.NAME, str(path), 1, 1, (line,))
            found[path] = jsonlines.parse(stored).document  # as every later run will see it
        return [found[path] for path in paths]

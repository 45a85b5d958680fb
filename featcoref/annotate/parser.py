"""What a parser must offer."""

import re
from collections.abc import Sequence
from typing import Protocol

from featcoref.core.document import Document, Span

BUNDLED, TAGGER = "bundled", "tagger"
ONTONOTES_ID = re.compile(r"(bc|bn|mz|nw|pt|tc|wb)/[^/]+/\d\d/")


class Parser(Protocol):
    """A tokenizer, tagger and parser."""

    @property
    def fingerprint(self) -> str:
        """A hash that changes whenever the parser's weights do."""

    def tokenize(self, paragraph: str) -> list[list[Span]]:
        """The offsets of the words, grouped by those sentence boundaries that are already sure."""

    def parse(self, documents: Sequence[Document], split: bool) -> list[Document]:
        """The documents with the parser's layers. Only if ``split`` may it add sentences."""

    def trained_on(self, document: Document) -> str | None:
        """The name of the parser's training corpus that the document seems to come from, if any."""

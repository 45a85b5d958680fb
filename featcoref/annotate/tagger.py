"""The parser ``tagger``: words and sentences by rule, and tags by a linear model. No syntax."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featcoref import storage
from featcoref.annotate.tokenizing import plain
from featcoref.core.document import Document, Span
from featcoref.languages.language import Language

WEIGHTS = "weights.npz"
OFFSETS = (-2, -1, 0, 1, 2)  # the words that have a say in a word's tag
_REPEATS = re.compile(r"(.)\1+")


def features(word: str) -> list[str]:
    """The tagger's features of a word. An empty word pads the edge of a sentence."""
    lower = word.lower()
    kinds = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word
    )
    shape = _REPEATS.sub(r"\1", "".join(kinds))[:5]
    endings = [f"-{lower[-size:]}" for size in (1, 2, 3, 4) if size < len(lower)]
    return [f"={lower}", f"#{shape}", f"{shape[:1]}={lower}", f"+{lower[:2]}", *endings]


def padded(document: Document) -> tuple[list[str], list[int]]:
    """The words with empty ones around each sentence, and the places of the real ones."""
    margin = [""] * max(OFFSETS)
    words, places = margin.copy(), list[int]()
    for start, end in document.sentences():
        places += range(len(words), len(words) + end - start)
        words += [*document.words[start:end], *margin]
    return words, places


class Tagger:
    """A tagger in NumPy. It is enough for a model that reads no syntax to name its entities."""

    def __init__(self, folder: Path, language: Language) -> None:
        self._path, self._language = folder / WEIGHTS, language
        arrays = storage.read_arrays(self._path)
        self._tags, self._weights = arrays["tags"], arrays["weights"]  # (features, offsets, tags)
        names = arrays["features"].tobytes().decode().split("\n")
        self._row_of = {name: row for row, name in enumerate(names)}
        self._votes = lru_cache(1 << 15)(self._votes_of)

    @property
    def fingerprint(self) -> str:
        """A hash of the weights."""
        return hashlib.sha256(self._path.read_bytes()).hexdigest()

    def trained_on(self, document: Document) -> str | None:
        """Never a corpus: the tagger gives no syntax that could inflate a score."""
        return None

    def tokenize(self, paragraph: str) -> list[list[Span]]:
        """Split a text into sentences, and give the offsets of their words."""
        assert self._language.segment
        return self._language.segment(paragraph)

    def _votes_of(self, word: str) -> NDArray[Any]:
        names = features(plain(word, self._language))
        rows = [self._row_of[name] for name in names if name in self._row_of]
        return self._weights[rows].sum(0, np.int16)

    def _tagged(self, document: Document) -> Document:
        words, places = padded(document)
        numbers = dict[str, int]()
        types = np.array([numbers.setdefault(word, len(numbers)) for word in words])
        votes, at = np.stack(list(map(self._votes, numbers))), np.array(places, np.int64)
        scores: Any = sum(votes[types[at + step], i] for i, step in enumerate(OFFSETS))
        return replace(document, tags=tuple(self._tags[scores.argmax(1)].tolist()))

    def parse(self, documents: Sequence[Document], split: bool) -> list[Document]:
        """Tag the documents. Their sentences stay as they are."""
        return [self._language.repaired(self._tagged(document)) for document in documents]

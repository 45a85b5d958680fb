"""From a document to the arrays that describe its tokens. Nothing here needs PyTorch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic

import numpy as np
from numpy.typing import NDArray

from featcoref.core.document import Document, Span
from featcoref.languages.language import Language
from neuralcoref_gat.inputs.batches import Array
from neuralcoref_gat.inputs.subwords import Splitter
from neuralcoref_gat.inputs.windows import Ints, Pieces, Windows
from neuralcoref_gat.settings import Settings

MOST_FORMS = 4096  # beyond this, forms share the columns in which strings are matched
_ANAPHORS = 512  # scored at a time, which bounds memory


@dataclass(frozen=True, slots=True)
class TokenInfo(Generic[Array]):
    """What each token belongs to, numbered through the document. Each is shaped (n,)."""

    word: Array
    form: Array  # equal for words that differ only in case
    sentence: Array
    speaker: Array
    window: Array


@dataclass(frozen=True, slots=True)
class Inputs:
    """All that is worked out once for a document. It never holds a gold cluster."""

    settings: Settings
    pieces: Pieces
    windows: Windows
    segments: list[Span]
    blocks: list[Span]  # runs of segments, pruned separately so that a long text keeps its share
    forms: Ints
    sentences: Ints
    speakers: Ints
    genre: int
    likely_spans: Ints | None  # (2, spans) of words: the given mentions, or the tree filter's

    @classmethod
    def of(
        cls,
        document: Document,
        settings: Settings,
        language: Language,
        splitter: Splitter,
        genres: Sequence[str],
    ) -> "Inputs":
        """Split the words, and lay out the windows."""
        words = list(map(language.normal_word, document.words))
        # Otherwise a heading runs into the name that follows it.
        starts = document.sentence_starts[1:] if settings.full_stops else ()
        stops = {start for start in starts if words[start - 1][-1:].isalnum()}
        pieces, size = splitter.pieces(words, document.speakers, stops), splitter.capacity
        segments = pieces.segments(document.sentence_starts, size)
        if settings.overlap:
            windows = Windows.overlapping(len(pieces.ids), size)
        else:
            windows = Windows.disjoint(pieces, segments)
        count = max(int(settings.most_kept / settings.keep_ratio / size), 1)
        runs = (segments[at : at + count] for at in range(0, len(segments), count))
        likely = None
        if document.mentions is not None:
            likely = np.array(document.mentions, np.int64).reshape(-1, 2).T
        elif settings.tree_filter and (trees := document.trees):
            wanted = [label in language.tags.mention for label in trees.labels]
            likely = np.array([trees.starts, trees.ends])[:, wanted]
        return cls(
            settings,
            pieces,
            windows,
            segments,
            [(run[0][0], run[-1][1]) for run in runs],
            _numbered([word.lower() for word in words]),
            np.searchsorted(document.sentence_starts, np.arange(len(words)), "right"),
            _numbered(document.speakers or [""] * len(words)),
            genres.index(document.genre) if document.genre in genres else 0,
            likely,
        )

    @property
    def form_columns(self) -> int:
        """How many kinds of word string matches tell apart."""
        return min(int(self.forms.max()) + 1, MOST_FORMS)

    def token_info(self, first: int, last: int) -> TokenInfo[Ints]:
        """What each token of the words ``first:last`` belongs to."""
        if self.settings.unit == "word":
            position, word = self.pieces.starts[first:last], np.arange(first, last)
        else:
            position, word = self.pieces.of_words(first, last)
        of_words = (values[word] for values in (self.forms, self.sentences, self.speakers))
        form, sentence, speaker = of_words
        return TokenInfo(word, form, sentence, speaker, self.windows.owner[position])

    def candidates(self, token_info: TokenInfo[Ints]) -> NDArray[np.bool_]:
        """(n, W): which spans lie inside one sentence."""
        room = token_info.sentence.searchsorted(token_info.sentence, "right") - np.arange(
            len(token_info.word)
        )
        return np.arange(self.settings.widest_span) < room[:, None]

    def chosen(self, token_info: TokenInfo[Ints]) -> Ints | None:
        """The spans to keep, if they are not to be pruned by score."""
        if self.likely_spans is None:
            return None
        found = span_indices(self.likely_spans, token_info.word, self.settings.widest_span)
        return np.unique(found[found >= 0] if any(found >= 0) else [0])


def reaches(
    spans: int, options: int, most_kept: int, first: int = 0
) -> Iterator[tuple[slice, int]]:
    """Runs of kept spans to score together, each with the first of them that is an anaphor."""
    step = max(_ANAPHORS, options)
    for start in range(first, spans, step):
        yield slice(max(start - most_kept, 0), start + step), start


def span_indices(spans: Ints, word: Ints, widest: int) -> Ints:
    """Spans of words, (2, spans), as indices among the spans of a passage; -1 if there is none."""
    start, end = word.searchsorted(spans)
    fits = (spans[0] >= word[0]) & (spans[1] <= word[-1] + 1) & (start < end)
    return np.where(fits & (end - start <= widest), start * widest + end - start - 1, -1)


def _numbered(values: Sequence[str]) -> Ints:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)

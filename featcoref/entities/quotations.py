"""Finding a text's quotations, those that run over paragraphs or never close included."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from featcoref.core.document import Span
from featcoref.languages.language import Language, Text

_LONGEST = 1500  # tokens after an opening quote, beyond which it was never closed
_SINGLE = {"‘": 1, "`": 1, "’": -1, "´": -1, "'": 0}
_LONGEST_TERM = 8  # tokens between single quotes that close after a word, as apostrophes do


class Quotations(NamedTuple):
    """Spans of tokens, with their marks, in order. ``inner`` ones lie within the ``outer``."""

    outer: list[Span]
    inner: list[Span]

    @classmethod
    def of(cls, text: Text, language: Language) -> "Quotations":
        """Find them."""
        found = cls([], [])
        pairs = [*_paired(text, language, False), *_paired(text, language, True)]
        for start, end in sorted(pairs):
            is_inner = found.outer and start < found.outer[-1][1]
            (found.inner if is_inner else found.outer).append((start, end))
        return found

    def around(self, token: int) -> Span | None:
        """The innermost quotation that holds a token."""
        for spans in (self.inner, self.outer):
            place = bisect_right(spans, token, key=lambda span: span[0]) - 1
            if place >= 0 and token < spans[place][1]:
                return spans[place]
        return None


def _marks(text: Text, language: Language, is_single: bool) -> Iterator[tuple[int, int]]:
    """Each quote of one kind, with 1 if it opens, -1 if it closes, and 0 if that is not known."""
    document, shapes = text.document, _SINGLE if is_single else language.quotes
    sides, edges = dict(document.quote_sides), {*document.sentence_starts, len(text.words)}
    for token in [i for i, word in enumerate(text.words) if word in shapes]:
        side = 0 if language.is_universal else sides.get(token, 0)  # „ closes with “
        if not (side := side or shapes[text.words[token]]) and document.offsets is None:
            side = (token in edges) - (token + 1 in edges)
        yield token, side


def _paired(text: Text, language: Language, is_single: bool) -> Iterator[Span]:
    document, size = text.document, len(text.words)
    breaks = (*(document.paragraph_starts or document.sentence_starts), size)
    firsts, speakers = set(document.sentence_starts), document.speakers or [""] * size
    opened = latest = -1  # the first quote of a quotation, and that of its latest paragraph

    def next_break() -> int:
        return breaks[bisect_right(breaks, latest)]

    def unclosed(limit: int) -> list[Span]:
        """A lone single quote is an apostrophe. A double one lasts to its paragraph's end."""
        return [] if is_single or opened < 0 else [(opened, min(next_break(), limit))]

    for token, side in _marks(text, language, is_single):
        if opened >= 0 and (token - latest > _LONGEST or speakers[token] != speakers[opened]):
            yield from unclosed(token)
            opened = -1
        side = side or (1 if opened < 0 else -1)
        last = text.words[token - 1][-1:]
        longest = _LONGEST_TERM // (1 + (last == "s")) if is_single and last.isalnum() else size
        if side < 0 and opened >= 0:
            if token - opened <= longest:
                yield opened, token + 1
                opened = -1
        elif side > 0 and not (is_single and _is_apostrophe(text, token, opened >= 0, firsts)):
            goes_on = token == next_break() if document.paragraph_starts else token in firsts
            if opened < 0 or not goes_on:
                yield from unclosed(token)
                opened = token
            latest = token
    yield from unclosed(size)


def _is_apostrophe(text: Text, token: int, is_inside: bool, firsts: set[int]) -> bool:
    """Whether a single quote that seems to open is that of *'em*, *'90s* or *boys '*."""
    following = "".join(text.words[token + 1 : token + 2])
    is_elided = following[:1].isdigit() or (is_inside and following.islower())
    is_marked = text.document.offsets or text.words[token] != "'" or token in firsts
    return is_elided or not (is_marked or following.istitle())

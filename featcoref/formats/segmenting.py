"""Words and sentences for chains that come as offsets into raw text, in any language."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from itertools import pairwise

import regex

from featcoref.core.coreference import Mention
from featcoref.core.document import Document, Span

_LETTER = r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}]]"  # those two scripts go by characters
_CLITIC = rf"(?i:n['’]t|['’](?:s|re|ve|ll|d|m))(?!{_LETTER})"
_WORD = regex.compile(
    rf"(?:\p{{Lu}}\.){{2,}}|\p{{Lu}}[rs]{{0,2}}\.(?= \p{{Lu}})|\d+(?:[.,:]\d+)+|{_CLITIC}"
    rf"|(?:(?!{_CLITIC}){_LETTER})+(?:(?!{_CLITIC})['’](?={_LETTER}))?"  # l'eau is l' and eau
    r"|\.{2,}|(?![\s\p{Cc}\ufeff\u200b])\X",
    regex.VERSION1,
)
_STOP = regex.compile(r"[\p{Sentence_Terminal}…]+")
_CLOSER = regex.compile(r"[\p{Pe}\p{Pf}\"']")


def sentence_starts(
    words: Sequence[str], gaps: Sequence[str], kept_whole: Collection[Span]
) -> tuple[int, ...]:
    """Split after full stops and line ends, but not before lower case or in a mention.

    ``gaps`` has the white space before each word.
    """
    inside = {token for start, end in kept_whole for token in range(start + 1, end)}
    starts, has_ended = [], False
    for token, (word, gap) in enumerate(zip(words, gaps, strict=True)):
        closes = _STOP.fullmatch(word) or (
            _CLOSER.fullmatch(word) and (not gap or word not in "\"'")
        )
        may_start = (has_ended and not closes) or "\n" in gap
        if not token or (
            token not in inside
            and (
                gap.count("\n") > 1
                or (may_start and word[:1].upper() == word[:1] and word not in ",;:")
            )
        ):
            starts.append(token)
        has_ended = bool(_STOP.fullmatch(word) or (has_ended and closes))
    return tuple(starts)


class Segmented:
    """A text's words. One is also cut wherever a mention begins or ends inside it."""

    def __init__(self, text: str, extents: Collection[Span]) -> None:
        self._text, self._extents, self.offsets = text, extents, list[Span]()
        edges = sorted({edge for extent in extents for edge in extent})
        for start, end in (word.span() for word in _WORD.finditer(text)):
            cuts = edges[bisect_right(edges, start) : bisect_left(edges, end)]
            self.offsets += [
                cut for cut in pairwise([start, *cuts, end]) if text[slice(*cut)].strip()
            ]

    def _tokens(self, extent: Span) -> Span:
        first = bisect_right(self.offsets, extent[0], key=lambda word: word[1])
        return first, bisect_left(self.offsets, extent[1], key=lambda word: word[0])

    def mention(self, extents: Sequence[Span]) -> Mention | None:
        """The mention of the words in some stretches of the text, if there are any."""
        tokens = sorted({token for extent in extents for token in range(*self._tokens(extent))})
        return Mention.over(tokens, None) if tokens else None

    def document(self, document_id: str) -> Document:
        """The words, in sentences."""
        text, offsets = self._text, self.offsets
        words = tuple(text[start:end].strip() for start, end in offsets)
        gaps = [text[before[1] : word[0]] for before, word in pairwise([(0, 0), *offsets])]
        starts = sentence_starts(words, gaps, list(map(self._tokens, self._extents)))
        return Document(document_id, words, starts, offsets=tuple(offsets))

"""From raw text to words with exact offsets, however the text was wrapped or typeset."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap

from featcoref.annotate.layout import Layout, Respelling, overwritten, touching
from featcoref.annotate.parser import Parser
from featcoref.core.document import Document, Span
from featcoref.core.raw_text import RawText
from featcoref.languages.language import Language

_BLANK = re.compile(r"[\s\x00-\x1f\x7f\u200b\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_BLANK_LINE = re.compile(r"(?>\r\n|\r|\n)[^\S\r\n]*+[\r\n]|[\f\u2029]")
# Tokenizers take quadratic time over a long unbroken run, such as an encoded image, and make a
# token of every sign in a rule of =====.
_RULE = r"[!-/:-@\[-`{-~\u2010-\u2017\u2022\u2500-\u25ff]{12,}"
_UNBROKEN = re.compile(rf"(?<!\S)\S{{300,}}|{_RULE}")
_UNBROKEN_ASCII = re.compile(rf"(?<![!-~])[!-~]{{300,}}|{_RULE}")
_WRAP = re.compile(r"(?<=[^\s!-~])(?:\r\n|\r|\n)(?=[^\s!-~])")
_ACCENT = re.compile(r"(?<=[^\W\d])[\u0300-\u036f]+")
_LINE = re.compile(r"[^\r\n]+")
_PRINTABLE = re.compile(r"[!-~](?:[ -~]*[!-~])?")
_FULL = 0.75  # of the longest line
_FEW_LINES = 30
_SHAPES = {"“": 1, "‘": 1, "”": -1, "’": -1, '"': 0, "'": 0}
# How closely a quote clings to the character beside it. To any other, it is 3.
_NEARNESS = (
    dict.fromkeys(["", *"\n\r\f"], 0)
    | dict.fromkeys(" \t\xa0", 1)
    | dict.fromkeys("([—–-.,;:?!)]", 2)
)


def plain(text: str, language: Language) -> str:
    """The text as parsers see it, with one kind of space. Each character stays one."""
    return _SURROGATE.sub("\ufffd", _BLANK.sub(" ", text.translate(language.typography)))


def _wraps(text: str) -> Iterator[int]:
    """The line ends that follow a full line. A short one, such as a title, really ends there."""
    lines = list(_LINE.finditer(text))
    width = max((len(line[0]) for line in lines), default=0)
    for line in lines:
        if len(line[0]) >= _FULL * width and (found := _WRAP.match(text, line.end())):
            yield from range(*found.span())


def _paragraph(text: str, simple: str, parser: Parser, language: Language) -> list[list[Span]]:
    """The words of a paragraph. In a script without spaces, a line may end inside a word."""
    if language.has_spaces or not (dropped := set(_wraps(text))):
        return parser.tokenize(simple)
    kept = [at for at in range(len(text)) if at not in dropped]
    runs = parser.tokenize("".join([simple[at] for at in kept]))
    return [[(kept[start], kept[end - 1] + 1) for start, end in run] for run in runs]


def _runs(text: str, simple: str, parser: Parser, language: Language) -> Iterator[list[Span]]:
    """Stretches of text that no sentence crosses. A blank line ends one; a line end does not."""
    start, is_spaced = 0, language.has_spaces and not language.is_universal
    unbroken = _UNBROKEN if is_spaced else _UNBROKEN_ASCII
    breaks = [(found.span(), False) for found in _BLANK_LINE.finditer(text)]
    breaks += [(found.span(), True) for found in unbroken.finditer(simple)]
    for span, is_word in [*sorted(breaks), ((len(text), len(text)), False)]:
        for run in _paragraph(text[start : span[0]], simple[start : span[0]], parser, language):
            yield [(start + first, start + last) for first, last in run]
        if is_word:
            yield [span]
        start = span[1]


class _Respelt:
    """A text with some characters replaced, and the map between its offsets and the source's."""

    def __init__(self, source: str, respellings: Iterable[Respelling]) -> None:
        pieces, done, size = list[str](), 0, 0
        self._places, self._sources = [0], [0]  # where each piece begins, here and there
        for start, end, new in [*sorted(respellings), (len(source), len(source), "")]:
            if start >= done:
                pieces += source[done:start], new
                size += start - done + len(new)
                self._places += size - len(new), size
                self._sources += start, end
                done = end
        self.text = "".join(pieces)

    def source(self, start: int, end: int) -> Span:
        """Where some characters came from."""
        first, last = (bisect_right(self._places, at) - 1 for at in (start, end - 1))
        is_respelt = last % 2
        shifted = self._sources[last] + end - self._places[last]
        stop = self._sources[last + 1] if is_respelt else shifted
        return self._sources[first] + start - self._places[first], stop

    def place(self, offset: int) -> int:
        """Where a place in the source has gone."""
        piece = min(bisect_right(self._sources, offset), len(self._sources) - 1) - 1
        return min(self._places[piece] + offset - self._sources[piece], self._places[piece + 1])


def _paragraph_starts(text: str, places: Sequence[Span], sentences: Sequence[int]) -> list[int]:
    """Those after blank lines; or else after line ends, unless each sentence has a line."""
    gaps = {token: text[places[token - 1][1] : places[token][0]] for token in sentences[1:]}
    if found := [token for token, gap in gaps.items() if _BLANK_LINE.search(gap)]:
        return [0, *found]
    found = [token for token, gap in gaps.items() if "\n" in gap or "\r" in gap]
    return [0, *found] if len(found) < max(_FULL * len(gaps), _FEW_LINES) else []


def _quote_sides(text: str, places: Sequence[Span]) -> Iterator[tuple[int, int]]:
    """Whether each quote opens or closes, by its shape, or else by the side on which it clings."""
    for token, (start, end) in enumerate(places):
        if end - start == 1 and (shape := _SHAPES.get(text[start])) is not None:
            before, after = (
                _NEARNESS.get(c, 3) for c in (text[start - 1 : start], text[end : end + 1])
            )
            if side := shape or (after > before) - (after < before):
                yield token, side


def tokenize(raw: RawText, parser: Parser, language: Language) -> Document:
    """Split raw text into words. A parser may still split the document's sentences."""
    layout = Layout.of(raw, language)
    respelt = _Respelt(layout.prose(raw.text), layout.respellings)
    text, verbatim = respelt.text, [map(respelt.place, span) for span in layout.verbatim]
    simple, places, starts = plain(text, language), list[Span](), []
    # spaCy parts a full stop only from a letter, and a decomposed accent is none.
    lettered = _ACCENT.sub(lambda marks: "e" * len(marks[0]), simple)
    whole = [found.span() for span in verbatim for found in _PRINTABLE.finditer(text, *span)]
    for run in filter(None, _runs(text, overwritten(lettered, whole, "X"), parser, language)):
        starts.append(len(places))
        places += run
    offsets = list(starmap(respelt.source, places)) if layout.respellings else places
    return Document(
        plain(str(raw.id), language),
        tuple(simple[start:end].replace(" ", "") for start, end in places),
        tuple(starts),
        speakers=layout.speakers_of(offsets),
        offsets=tuple(offsets),
        verbatim=touching(offsets, layout.verbatim),
        paragraph_starts=tuple(_paragraph_starts(text, places, starts)),
        quote_sides=tuple(_quote_sides(text, places)),
    )

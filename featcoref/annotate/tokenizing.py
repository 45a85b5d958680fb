"""From raw text to words with exact offsets, however the text was wrapped or typeset."""

import re
from collections.abc import Iterator

from featcoref.annotate.parser import Parser
from featcoref.core.document import Document, Span
from featcoref.core.raw_text import RawText

# Each character becomes exactly one, so offsets stay those of the untouched text.
_PLAIN = str.maketrans("‘’“”„‟", '\'\'""""')
_BLANK = re.compile(r"[\s\x00-\x1f\x7f\u200b\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_BLANK_LINE = re.compile(r"(?>\r\n|\r|\n)[^\S\r\n]*+[\r\n]|[\f\u2029]")
# Tokenizers take quadratic time over a long unbroken run, such as an encoded image.
_UNBROKEN = re.compile(r"(?<!\S)\S{300,}")


def plain(text: str) -> str:
    """The text as parsers see it: with straight quotes, and one kind of space."""
    return _SURROGATE.sub("\ufffd", _BLANK.sub(" ", text.translate(_PLAIN)))


def _runs(text: str, simple: str, parser: Parser) -> Iterator[list[Span]]:
    """A blank line ends a sentence. A single line end is only a space."""
    start = 0
    breaks = [(found.span(), False) for found in _BLANK_LINE.finditer(text)]
    breaks += [(found.span(), True) for found in _UNBROKEN.finditer(simple)]
    for span, is_word in [*sorted(breaks), ((len(text), len(text)), False)]:
        for run in parser.tokenize(simple[start : span[0]]):
            yield [(start + first, start + last) for first, last in run]
        if is_word:
            yield [span]
        start = span[1]


def tokenize(raw: RawText, parser: Parser) -> Document:
    """A document whose sentences a parser may still split."""
    simple, offsets, starts = plain(raw.text), list[Span](), []
    for run in filter(None, _runs(raw.text, simple, parser)):
        starts.append(len(offsets))
        offsets += run
    speakers = None
    if any(raw.speakers):
        speakers = tuple(raw.speakers[raw.place(start)[0] or 0] for start, _ in offsets)
    words = tuple(simple[start:end] for start, end in offsets)
    return Document(
        plain(str(raw.id)), words, tuple(starts), speakers=speakers, offsets=tuple(offsets)
    )

"""A document's exact text: from its source, or from the MISC column that carries it in CoNLL-U."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from featcoref.core.coreference import Example
from featcoref.core.document import Document, Span
from featcoref.formats import corefud

# UDPipe's escapes, and \uXXXX for whatever else might break a row or be stripped from it.
_ESCAPES = {" ": "s", "\t": "t", "\r": "r", "\n": "n", "|": "p", "\\": "\\"}
_UNESCAPES = {letter: character for character, letter in _ESCAPES.items()}


class Spelt(NamedTuple):
    """A text, and where each of a document's words is in it."""

    text: str
    offsets: Sequence[Span]

    @classmethod
    def joined(cls, words: Sequence[str], gaps: Sequence[str]) -> "Spelt":
        """From the words, and what stands before each and after the last."""
        pieces = [piece for pair in zip(gaps, [*words, ""], strict=True) for piece in pair]
        edges = list(accumulate(map(len, pieces)))
        return cls("".join(pieces), list(zip(edges[:-2:2], edges[1::2], strict=False)))

    @property
    def gaps(self) -> list[str]:
        """What stands before each word, and after the last."""
        placed = pairwise([(0, 0), *self.offsets, (len(self.text), 0)])
        return [self.text[before[1] : after[0]] for before, after in placed]

    @property
    def words(self) -> list[str]:
        """The words, as the text has them."""
        return [self.text[start:end] for start, end in self.offsets]


def _escaped(text: str) -> str:
    return re.sub(
        r"[\s|\\\0-\x1f\ufeff]", lambda c: "\\" + _ESCAPES.get(c[0], f"u{ord(c[0]):04x}"), text
    )


def _unescaped(value: str) -> str:
    def character(found: re.Match[str]) -> str:
        return chr(int(found[2], 16)) if found[2] else _UNESCAPES[found[1]]

    return re.sub(r"\\([strnp\\]|u(?!d[89a-f])([0-9a-f]{4}))", character, value)


def _usual_gaps(document: Document) -> list[str]:
    """A space between words, and a line for each sentence."""
    ends = {end for _, end in document.sentences()}
    return ["", *("\n" if end in ends else " " for end in range(1, len(document.words) + 1))]


def attributes(spelt: Spelt, document: Document) -> Iterator[list[str]]:
    """For each word, the MISC attributes from which the text can be rebuilt."""
    gaps, usual = spelt.gaps, _usual_gaps(document)
    for token, (word, form) in enumerate(zip(spelt.words, document.words, strict=True)):
        found, gap = [], gaps[token + 1]
        if gap != usual[token + 1]:
            found.append(f"SpacesAfter={_escaped(gap)}" if gap else "SpaceAfter=No")
        if token == 0 and gaps[0]:
            found.append(f"SpacesBefore={_escaped(gaps[0])}")
        if word != form or re.search(r"[\s\0]", word):
            found.append(f"Spelling={_escaped(word)}")
        yield found


def _from_rows(lines: Sequence[str], document: Document) -> Spelt:
    """The words of a multiword token are glued if they spell it, as *did* and *n't* do."""
    words, gaps, tokens = list(document.words), _usual_gaps(document), []
    token = 0
    for cells in corefud.rows_of(lines):
        first, _, last = cells[0].partition("-")
        if "." not in first:
            tokens.append((token, token + int(last or first) - int(first) + 1, cells))
            token += not last
    for start, end, cells in (one for one in tokens if one[0] < one[1] <= len(words)):
        misc = dict(item.partition("=")[::2] for item in cells[-1].split("|"))
        if "".join(words[start:end]) == cells[1]:
            gaps[start + 1 : end] = [""] * (end - start - 1)
        gaps[start] += _unescaped(misc.get("SpacesBefore", ""))
        words[start] = _unescaped(misc["Spelling"]) if "Spelling" in misc else words[start]
        if "SpacesAfter" in misc or misc.get("SpaceAfter") == "No":
            gaps[end] = _unescaped(misc.get("SpacesAfter", ""))
    return Spelt.joined(words, gaps)


def spelt(example: Example) -> Spelt:
    """The document's own text if that is known, and otherwise one made of its words."""
    document, source = example.document, example.source
    if example.text is not None and document.offsets is not None:
        return Spelt(example.text, document.offsets)
    if source and source.format == corefud.NAME:
        return _from_rows(source.lines, document)
    if not document.offsets:
        return Spelt.joined(document.words, _usual_gaps(document))
    placed = pairwise([(0, 0), *document.offsets])
    return Spelt.joined(document.words, [*(" " * (b[0] - a[1]) for a, b in placed), ""])

"""Where the text of an HTML page is, as offsets into its source.

Prose has angle brackets too, so only what is plainly a tag counts as one.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from featcoref.core.document import Span
from featcoref.languages.language import word_set

_BLOCKS = word_set(
    "address article aside blockquote body br button caption center dd details div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html label legend li main nav "
    "ol option p pre section summary table tbody td textarea tfoot th thead title tr ul"
)
_INLINE = word_set("a abbr b cite code em font i ins kbd mark q s small span strong sub sup u wbr")
_UNREAD, _CODE = word_set("script style template svg math"), word_set("code kbd")
_KNOWN = _BLOCKS | _INLINE | _UNREAD | {"img"}
_ATTRIBUTE = r"""\s*+[\w:@.-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]++))?"""
_PIECE = re.compile(
    rf"<(/?)([a-z][\w:-]*+)((?:{_ATTRIBUTE})*+)\s*+/?>|<!--|<!\[CDATA\[|\]\]>|<[!?][a-z][^<>]*>",
    re.IGNORECASE,
)
_CLOSING = re.compile(r"</([\w:-]+)\s*>")
_ENDINGS = {name: re.compile(rf"</{name}\s*>", re.IGNORECASE) for name in ("script", "style")}
_ENDINGS["<!--"] = re.compile("-->")
_REFERENCE = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});")


@dataclass(slots=True)
class Markup:
    """A page's tags: ``inline`` ones take no room, ``gaps`` end words, ``blocks`` sentences."""

    inline: list[Span] = field(default_factory=list)
    gaps: list[Span] = field(default_factory=list)
    blocks: list[Span] = field(default_factory=list)
    code: list[Span] = field(default_factory=list)


def _tags(text: str) -> Iterator[tuple[str, bool, Span]]:
    """Each tag's name, and whether it closes. A whole comment or script counts as one tag."""
    closed, at = {name.lower() for name in _CLOSING.findall(text)}, 0
    endless = set[re.Pattern[str]]()  # what has been sought in vain
    while found := _PIECE.search(text, at):
        name, attributes, at = (found[2] or "").lower(), found[3] or "", found.end()
        is_bare = (name in _KNOWN or name in closed) and len(attributes.split()) < 3
        if not found[1] and (ending := _ENDINGS.get(name or found[0])):
            if ending not in endless and (end := ending.search(text, at)):
                yield "br" if name else "wbr", False, (found.start(), at := end.end())
            else:
                endless.add(ending)
        elif not name or is_bare or "=" in attributes:
            yield name, bool(found[1]), found.span()


def markup_of(text: str) -> Markup:
    """The markup of a page or a fragment. An element that is never closed hides nothing."""
    markup, opened = Markup(), dict[str, int]()
    for name, closes, (start, end) in _tags(text):
        kind = (
            markup.blocks if name in _BLOCKS else markup.inline if name in _INLINE else markup.gaps
        )
        kind.append((start, end))
        if not closes:
            opened[name] = end
        elif (first := opened.pop(name, end)) < start:
            if name in _UNREAD:
                markup.blocks.append((first, start))
            elif name in _CODE:
                markup.code.append((first, start))
            elif name == "sup" and text[first:start].isdigit():  # a footnote's mark
                markup.inline.append((first, start))
    return markup


def references(text: str) -> list[tuple[int, int, str]]:
    """Each ``&rsquo;`` or ``&#233;``, with the character that it stands for."""
    found = ((one.span(), html.unescape(one[0])) for one in _REFERENCE.finditer(text))
    return [(*span, sign.strip("\xad")) for span, sign in found if len(sign) == 1]

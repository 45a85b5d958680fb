"""Where the text of an HTML page is, as offsets into its source."""

import html
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from featcoref.core.document import Span

_BLOCKS = (
    "address article aside blockquote body br caption dd details div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 head header hr html label li main nav ol option p pre "
    "section summary table tbody td tfoot th thead title tr ul button"
).split()
_INLINE = "a abbr b big cite code em font i img kbd mark q s small span strong sub sup u".split()
_NOT_PROSE = ("script", "style", "template", "svg", "math", "pre")
_KNOWN = "|".join(_BLOCKS + _INLINE)
_SIGN = re.compile(rf"<!doctype html|</(?:{_KNOWN})>|<(?:html|body|br|p) ?/?>", re.IGNORECASE)
_REFERENCE = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});")
_UNCLOSED = re.compile(r"<(?![^<]{0,200000}>)(?!!--)")


@dataclass(slots=True)
class Markup:
    """``tags`` take no room in the text, ``blocks`` end a sentence, and ``code`` is no prose."""

    tags: list[Span] = field(default_factory=list)
    blocks: list[Span] = field(default_factory=list)
    code: list[Span] = field(default_factory=list)


def is_html(text: str) -> bool:
    """Whether it has tags that only HTML would."""
    return bool(_SIGN.search(text))


class _Events(HTMLParser):
    """Where each piece of a page begins, what kind it is, and its element's name."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._lines = [0, *(found.end() for found in re.finditer("\n", text))]
        self.events: list[tuple[int, str, str]] = []
        # A `<` that opens nothing would send the parser to the end of the text, again and again.
        text, last = _UNCLOSED.sub(" ", text), text.rfind("-->") + 1
        self.feed(text[:last] + text[last:].replace("<!--", "    "))
        self.close()

    def _note(self, kind: str, name: str = "") -> None:
        line, column = self.getpos()
        self.events.append((self._lines[line - 1] + column, kind, name))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._note("start", tag)

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        self._note("empty", tag)

    def handle_endtag(self, tag: str) -> None:
        self._note("end", tag)

    def handle_data(self, data: str) -> None:
        self._note("text")

    def handle_comment(self, data: str) -> None:
        self._note("empty")

    handle_decl = handle_pi = handle_comment  # type: ignore[assignment]


def markup_of(text: str) -> Markup:
    """The markup of a page or a fragment. An element that is never closed hides nothing."""
    markup, events = Markup(), _Events(text.replace("<![", "<!-")).events
    opened: dict[str, int] = {}
    ends = [*(start for start, _, _ in events[1:]), len(text)]
    for (start, kind, name), end in zip(events, ends, strict=False):
        if kind == "text" or "@" in name:  # which is an address, as mail has them
            continue
        (markup.blocks if name in _BLOCKS else markup.tags).append((start, end))
        if kind == "start":
            opened.setdefault(name, end)
        elif kind == "end" and (first := opened.pop(name, end)) < start:
            if name in _NOT_PROSE:
                markup.blocks.append((first, start))
            elif name in ("code", "kbd"):
                markup.code.append((first, start))
            elif name == "sup" and text[first:start].isdigit():  # a footnote's mark
                markup.tags.append((first, start))
    return markup


def references(text: str) -> list[tuple[int, int, str]]:
    """Each ``&rsquo;`` or ``&#233;``, with the character that it stands for."""
    found = ((one.span(), html.unescape(one[0])) for one in _REFERENCE.finditer(text))
    return [(*span, character) for span, character in found if len(character) == 1]

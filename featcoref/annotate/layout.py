"""What in a text is not prose: footnote marks, Markdown, code, addresses and speakers' labels."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from featcoref.core.document import Span
from featcoref.core.raw_text import RawText

_FOOTNOTE = r"\[(?:\^\w{1,20}|(?:note |nb )?\d{1,3}(?:[,–-] ?\d{1,3}){0,9}|[a-z]+ needed)\]"
_LETTERED_NOTE = r"(?<=[\w.,;:\]])\[[a-z]\](?!\w)"
_LINK = r"!\[[^]\n]{0,300}\]\([^)\n]{0,999}\)|\[(?=[^][]{1,300}\]\()|\]\([^)\s]{0,999}\)"
_BOLD = r"(?<![\w*])\*\*(?=\w)|(?<=[^\s*])\*\*(?![\w*])"
_MARKS = re.compile(rf"(?=[][!*])(?:{_FOOTNOTE}|{_LETTERED_NOTE}|{_LINK}|{_BOLD})")
_MARKDOWN_MARKS = re.compile(
    r"^[ \t>]*(?:#{1,6} |[-*+] (?:\[[ x]\] )?|\d{1,3}[.)] |> ?|[=|:-]{3,}\s*$)"
    r"|(?<![\w*])[*_~]{1,3}(?=[^\s*_~])|(?<=[^\s*_~])[*_~]{1,3}(?![\w*])|</?\w[^<>\n]{0,300}>",
    re.MULTILINE,
)
_FENCES = re.compile(r"^[ \t>]*(```|~~~)", re.MULTILINE)
_FRONT_MATTER = re.compile(r"--- ?\n\w+:.{0,5000}?\n---(?=\s)", re.DOTALL)
# A backtick may also be a quote or an apostrophe: `like this', it`s.
_CODE = re.compile(r"(?<![\w`])(`{1,3})(?=[^\s`]).{1,200}?(?<![\s`])\1(?![\w`])", re.ASCII)
_ADDRESS = re.compile(
    r"(?<![\w.+/-])(?:(?:[a-z]{2,9}://|www\.)[!#-;=?-~]+|[\w.+-]+@[\w-]+\.[\w.-]+"
    r"|[~.]{0,2}/[\w.-]+/[\w./-]+)(?<![.,;:!?')\]])",
    re.ASCII,
)
_LABEL = re.compile(
    r"^[ \t]*(?:\[?\d\d?:\d\d(?::\d\d)?\]? )?\**([^\W\d][\w.'-]{0,20}(?: [A-Z\d][\w.'-]*){0,2})"
    r"(?: \([^()\n]{1,20}\))?\**:\**(?=\s)",
    re.MULTILINE,
)
_LINES_A_TURN = 10  # on average, at most


@dataclass(slots=True)
class Layout:
    """Offsets into a text. ``hidden`` spans are not read, and each ``verbatim`` one is a word."""

    hidden: list[Span] = field(default_factory=list)
    verbatim: list[Span] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)  # characters that end a sentence
    turn_starts: Sequence[int] = ()
    speakers: Sequence[str] = ()

    @classmethod
    def of(cls, raw: RawText) -> "Layout":
        """Any text with a pair of fences counts as Markdown."""
        layout = cls(turn_starts=raw.turn_starts, speakers=raw.speakers)
        text = raw.text.replace("\r\n", " \n").replace("\r", "\n")  # as long as it was
        is_markdown = raw.is_markdown or len(_FENCES.findall(text)) > 1
        if is_markdown:
            layout._add_blocks(text, raw.is_markdown)
            text = overwritten(text, layout.hidden, " ")
        if not raw.turn_starts:
            layout._add_turns(text)
        layout.verbatim += [found.span() for found in _CODE.finditer(text)]
        text = overwritten(text, layout.verbatim, "X")
        for marks in (_MARKS, _MARKDOWN_MARKS) if is_markdown else (_MARKS,):
            layout.hidden += [found.span() for found in marks.finditer(text)]
        text = overwritten(text, layout.hidden, " ")
        layout.verbatim += [found.span() for found in _ADDRESS.finditer(text)]
        return layout

    def _add_blocks(self, text: str, indents_are_code: bool) -> None:
        from markdown_it import MarkdownIt

        unwanted = ["inline"] if indents_are_code else ["inline", "code"]
        parser = MarkdownIt().enable("table").disable(unwanted)
        starts = [0, *(found.end() for found in re.finditer("\n", text)), len(text)]
        for block in parser.parse(text):
            start, end = (starts[line] for line in block.map or (0, 0))
            self.breaks += [start - 1] if start else []
            if block.type in ("fence", "code_block", "hr") or block.content.startswith("<!--"):
                self.hidden.append((start, end))
            elif block.type == "table_open":
                self.breaks += [at for at in range(start, end) if text[at] == "|"]
        if found := _FRONT_MATTER.match(text):
            self.hidden.append(found.span())

    def _add_turns(self, text: str) -> None:
        """A transcript has a label on every line, or on many lines if the speakers come back."""
        labels = list(_LABEL.finditer(text))
        if len(labels) < 2:
            return
        names, lines = (
            [label[1] for label in labels],
            sum(bool(line.strip()) for line in text.splitlines()),
        )
        take_turns = 1 < len(set(names)) < len(names) and lines <= _LINES_A_TURN * len(names)
        if take_turns or lines == len(names):
            self.hidden += [label.span() for label in labels]
            self.breaks += [label.start() for label in labels]
            self.turn_starts, self.speakers = [0, *(one.start() for one in labels)], ["", *names]

    def prose(self, text: str) -> str:
        """The text with spaces for what is hidden, and form feeds for the breaks."""
        blanked = overwritten(text, self.hidden, " ")
        return overwritten(blanked, [(at, at + 1) for at in self.breaks], "\f")

    def speakers_of(self, offsets: Iterable[Span]) -> tuple[str, ...] | None:
        """Who says each word, if anyone is named."""
        if not any(self.speakers):
            return None
        return tuple(self.speakers[bisect_right(self.turn_starts, at) - 1] for at, _ in offsets)


def overwritten(text: str, spans: Iterable[Span], sign: str) -> str:
    """The text, as long as it was, with one sign all over some spans. They may overlap."""
    pieces, done = list[str](), 0
    for start, end in sorted(spans):
        pieces += text[done:start], sign * (end - max(start, done))
        done = max(done, end)
    return "".join(pieces) + text[done:]


def touching(offsets: Sequence[Span], spans: Iterable[Span]) -> tuple[int, ...]:
    """The words that overlap some spans."""
    found = set[int]()
    for start, end in spans:
        first = bisect_right(offsets, start, key=lambda word: word[1])
        found.update(range(first, bisect_right(offsets, end - 1, key=lambda word: word[0])))
    return tuple(sorted(found))

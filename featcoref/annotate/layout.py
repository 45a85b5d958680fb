"""What in a text is not prose: footnote marks, markup, code, addresses and speakers' labels."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from featcoref.annotate import html
from featcoref.annotate.speakers import Turns, of_mail, of_transcript
from featcoref.core.document import Span
from featcoref.core.raw_text import RawText
from featcoref.languages.language import Language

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
_FENCE = re.compile(r"^[ \t>]*+(?:[-*+] +|\d+[.)] +)?(`{3,}+|~{3,}+)([^`\n]*)$", re.MULTILINE)
_LANGUAGE = re.compile(r"[a-z{][^\s]*(?:$| \S*[={])")
_BREAK = re.compile(r"^[ \t>]*+(?:`{3,}+(?![^\n]*`)|~{3,}+)", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t]*(?:\n|\Z)")
_FRONT_MATTER = re.compile(r"--- ?\n\w+:.{0,5000}?\n---(?=\s)", re.DOTALL)
# A backtick may also be a quote or an apostrophe: `like this', it`s.
_CODE = re.compile(r"(?<![\w`])(`{1,3})(?=[^\s`]).{1,200}?(?<![\s`])\1(?![\w`])", re.ASCII)
_ADDRESS = re.compile(
    r"(?<![\w.+/-])(?:(?:[a-z]{2,9}://|www\.)[!#-;=?-~]+|[\w.+-]+@[\w-]+\.[\w.-]+"
    r"|[~.]{0,2}/[\w.-]+/[\w./-]+)(?<![.,;:!?')\]])",
    re.ASCII,
)
_DIVIDED = re.compile(
    r"(?<![^\W\d])([^\W\d]{1,40})([-\u2010\xad])[ \t]*(?:\n\f?|\f)[ \t]*(?=([^\W\d]{1,40}))"
)

Respelling = tuple[int, int, str]  # some characters of a text, and the one or none that they mean


@dataclass(slots=True)
class Layout:
    """A text's markup, as offsets. ``hidden`` spans are not read; a ``verbatim`` one is a word."""

    hidden: list[Span] = field(default_factory=list)
    verbatim: list[Span] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)  # characters that end a sentence
    respellings: list[Respelling] = field(default_factory=list)
    turn_starts: Sequence[int] = ()
    speakers: Sequence[str] = ()

    @classmethod
    def of(cls, raw: RawText, language: Language) -> "Layout":
        """Find a text's layout. Markup never crosses a turn, and given speakers are kept."""
        if not raw.turn_starts:
            return cls._of_text(raw.text, raw.is_markdown, language)
        layout = cls(turn_starts=raw.turn_starts, speakers=raw.speakers)
        for at, turn in zip(raw.turn_starts, raw.turns(), strict=True):
            own = cls._of_text(turn, raw.is_markdown, language, has_labels=False)
            layout.hidden += [(start + at, end + at) for start, end in own.hidden]
            layout.verbatim += [(start + at, end + at) for start, end in own.verbatim]
            layout.breaks += [place + at for place in own.breaks]
            layout.respellings += [(a + at, b + at, new) for a, b, new in own.respellings]
        return layout

    @classmethod
    def _of_text(
        cls, text: str, is_markdown_file: bool, language: Language, has_labels: bool = True
    ) -> "Layout":
        """The layout of one turn or text. Any text with fenced code counts as Markdown."""
        layout, text = cls(), text.replace("\r\n", " \n").replace("\r", "\n")  # as long as it was
        text = layout._hide(text, code := list(_fenced_code(text, is_markdown_file)), ends=True)
        text = layout._hide(text, [found.span() for found in _BREAK.finditer(text)], ends=True)
        if is_markdown := is_markdown_file or bool(code):
            text = layout._add_blocks(text, is_markdown_file)
        if is_page := text.lstrip().startswith("<"):  # whose scripts may hold backticks
            text = layout._add_markup(text)
        layout.verbatim += (inline := [found.span() for found in _CODE.finditer(text)])
        text = overwritten(text, inline, "X")
        if not is_page and ("<" in text or "&" in text):
            text = layout._add_markup(text)
        for turns in filter(None, (of_mail(text), of_transcript(text) if has_labels else None)):
            text = layout._add_turns(text, turns)
        marks = (_MARKS, _MARKDOWN_MARKS) if is_markdown else (_MARKS,)
        text = layout._hide(text, [found.span() for kind in marks for found in kind.finditer(text)])
        layout.verbatim += [found.span() for found in _ADDRESS.finditer(text)]
        if language.has_spaces:
            layout.respellings += _divided_words(text, language)
        return layout

    def _hide(self, text: str, spans: list[Span], ends: bool = False) -> str:
        """The text without some spans, each of which ``ends`` a sentence or does not."""
        self.hidden += spans
        self.breaks += [start for start, _ in spans] if ends else []
        return overwritten(text, spans, " ")

    def _add_blocks(self, text: str, indents_are_code: bool) -> str:
        from markdown_it import MarkdownIt

        unwanted = ["inline", "fence", *([] if indents_are_code else ["code"])]
        parser = MarkdownIt().enable("table").disable(unwanted)
        starts = [0, *(found.end() for found in re.finditer("\n", text)), len(text)]
        hidden = [found.span()] if (found := _FRONT_MATTER.match(text)) else []
        for block in parser.parse(text):
            start, end = (starts[line] for line in block.map or (0, 0))
            self.breaks += [start - 1] if start else []
            if block.type in ("code_block", "hr"):
                hidden.append((start, end))
            elif block.type == "table_open":
                self.breaks += [at for at in range(start, end) if text[at] == "|"]
        return self._hide(text, hidden)

    def _add_markup(self, text: str) -> str:
        markup = html.markup_of(text)
        self.verbatim += markup.code
        text = self._hide(self._hide(text, markup.inline + markup.gaps), markup.blocks, ends=True)
        self.respellings += [(start, end, "") for start, end in markup.inline]
        self.respellings += html.references(text)
        return text

    def _add_turns(self, text: str, turns: Turns) -> str:
        self.breaks += [at for at in turns.breaks if 0 <= at < len(text)]
        if turns.starts:
            self.turn_starts, self.speakers = turns.starts, turns.speakers
        return self._hide(text, turns.marks)

    def prose(self, text: str) -> str:
        """The text with spaces for what is hidden, and form feeds for the breaks."""
        blanked = overwritten(text, self.hidden, " ")
        return overwritten(blanked, [(at, at + 1) for at in self.breaks], "\f")

    def speakers_of(self, offsets: Iterable[Span]) -> tuple[str, ...] | None:
        """Who says each word, if anyone is named."""
        if not any(self.speakers):
            return None
        turns = (max(bisect_right(self.turn_starts, at) - 1, 0) for at, _ in offsets)
        return tuple(self.speakers[turn] for turn in turns)


def _fenced_code(text: str, is_markdown: bool) -> Iterator[Span]:
    """The fenced code blocks. A row of ``~~~`` may also be a scene break or an underline."""
    opening = None
    for fence in _FENCE.finditer(text):
        signs, info = fence[1], fence[2].strip()
        if opening and signs.startswith(opening[1]) and not info:
            yield opening.start(1), fence.end()
            opening = None
        elif not opening:
            above = text[text.rfind("\n", 0, max(fence.start() - 1, 0)) + 1 : fence.start()].strip()
            is_underline = len(above) == len(signs)
            has_code_below = is_markdown and not (
                is_underline or _BLANK_LINE.match(text, fence.end())
            )
            if signs == "```" or _LANGUAGE.match(info) or (has_code_below and not info):
                opening = fence
    if opening and _LANGUAGE.match(opening[2].strip()):  # the text was cut off
        yield opening.start(1), len(text)


def _divided_words(text: str, language: Language) -> Iterator[Respelling]:
    """Words split at a line's end. The hyphen stays before a capital, or in a compound."""
    for found in _DIVIDED.finditer(text) if re.search(r"[-\u2010\xad][ \t]*[\n\f]", text) else ():
        first, hyphen, second = found.groups()
        is_word = hyphen == "\xad" or language.knows((first + second).lower())
        is_dash = second in language.pronouns or (first.islower() and second in ("and", "or", "to"))
        is_prefix = first.islower() and (len(first) > 3 or first in ("ex", "non"))
        is_participle = first.istitle() and second.endswith("ed") and language.knows(second)
        is_compound = is_participle or (is_prefix and (len(first) < 4 or language.knows(first)))
        if is_word or not is_dash:
            stays = not is_word and (is_compound or second[0].isupper() != first.isupper())
            yield found.start(2), found.end(), "-" if stays else ""
    yield from ((found.start(), found.end(), "") for found in re.finditer(r"\xad(?=\w)", text))


def overwritten(text: str, spans: Iterable[Span], sign: str) -> str:
    """The text with one character written all over some spans, which may overlap."""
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

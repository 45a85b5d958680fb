"""Who is speaking in a plain text: the labels of a transcript, and the quoted parts of a mail."""

import re
from typing import NamedTuple

from featcoref.core.document import Span

_LABEL = re.compile(
    r"^[ \t]*(?:\[?\d\d?:\d\d(?::\d\d)?\]? )?\**([^\W\d][\w.'-]{0,20}(?: [A-Z\d][\w.'-]*){0,2})"
    r"(?: \([^()\n]{1,20}\))?\**:\**(?=\s)",
    re.MULTILINE,
)
_LINES_A_TURN = 10  # on average, at most
_LINE = re.compile(r"^((?:[ \t]{0,3}>(?! ?[=\d]|_|From ))*)(.*)", re.MULTILINE)
_QUOTED_OR_SENT = re.compile(r"^[ \t]{0,3}>|^\*?(?:Subject|Sent):", re.MULTILINE)
_HEADER = re.compile(r"\*?(From|To|Cc|Bcc|Sent|Date|Subject):\*? ")
_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]+\w")
_DATE = re.compile(r"On .*(?:\d(?: [A-Z][a-z]+,)?|[AP]M|day),? ")
_LONGEST_ATTRIBUTION = 200  # characters


class Turns(NamedTuple):
    """Where each turn starts, and whose it is. ``marks`` are no words; ``breaks`` end sentences."""

    starts: list[int]
    speakers: list[str]
    marks: list[Span]
    breaks: list[int]


def of_transcript(text: str) -> Turns | None:
    """A transcript's turns: it has a label on every line, or speakers who come back."""
    labels = list(_LABEL.finditer(text))
    names = [label[1] for label in labels]
    if len(labels) < 2 or {"From", "To"} <= set(names):
        return None
    lines = sum(bool(line.strip()) for line in text.splitlines())
    take_turns = 1 < len(set(names)) < len(names) and lines <= _LINES_A_TURN * len(names)
    if not (take_turns or lines == len(names)):
        return None
    starts = [label.start() for label in labels]
    return Turns([0, *starts], ["", *names], [label.span() for label in labels], starts)


def of_mail(text: str) -> Turns | None:
    """A mail's turns. Each depth of ``>`` has a writer, whom *From:* or *… wrote:* may name."""
    if not _QUOTED_OR_SENT.search(text):
        return None
    turns, writers, above = Turns([], [], [], []), dict[int, str](), ""
    for line in _LINE.finditer(text):
        depth, content = line[1].count(">"), line[2].strip()
        if header := _HEADER.match(content):
            turns.breaks.extend([line.start() - 1, line.end()])
            if header[1] == "From":
                writers[depth] = _writer(content[header.end() :])
        elif content.endswith(("wrote:", "writes:")):
            is_wrapped = above.startswith("On ") and not content.startswith("On ")
            writers[depth + 1] = _writer(f"{above * is_wrapped} {content}".rpartition(" ")[0])
        above = content
        if depth:
            turns.marks.append(line.span(1))
        writer = writers.get(depth, f"writer {depth}")
        if content and [writer] != turns.speakers[-1:]:
            turns.starts.append(line.start())
            turns.speakers.append(writer)
            turns.breaks.append(line.start() - 1)
    has_several = len(set(turns.speakers)) > 1
    return turns if has_several else turns._replace(starts=[], speakers=[])


def _writer(attribution: str) -> str:
    """A mail writer's name, or else their address."""
    text = _DATE.sub("", attribution[-_LONGEST_ATTRIBUTION:].strip())
    return _ADDRESS.sub("", text).strip(' "<>[]()*,') or text.strip() or "a writer"

"""brat's standoff: a ``.txt`` file, and beside it an ``.ann`` of spans and relations."""

import re
from bisect import bisect_left
from collections.abc import Hashable, Iterator
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

from featcoref.core import limits
from featcoref.core.coreference import Example, Source, Unread
from featcoref.core.document import Span
from featcoref.core.errors import InputError
from featcoref.core.text_files import NAME_THE_ENCODING, check_decoded, open_text, read_text
from featcoref.formats import relations
from featcoref.formats.layers import Chunk, unnamed_id
from featcoref.formats.reading import WITHOUT_CHAINS
from featcoref.formats.relations import Marked, Relation

NAME = "brat"
_SPAN = re.compile(r"(T\S+)\s+(\S+) +(\d{1,9} +\d{1,9}(?:; *\d{1,9} +\d{1,9})*)(?:\s(.*))?")
_RELATION = re.compile(r"R\S+\s+(\S+) +[^\s:]+:(\S+) +[^\s:]+:(\S+)\s*")
_EVENT = re.compile(r"(E\S+)\s+\S+:(T\S+)(\s.*)?")
_SET = re.compile(r"\*\s+(\S+)((?: +\S+)+)\s*")
_TYPES, _NUMBERED = "types", re.compile(r"^\d|\d$")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_OTHER = re.compile(r"[AMN#]\S*\s.*|\s*")  # attributes, normalisations and notes


class _Span(NamedTuple):
    name: str
    type: str
    extents: list[Span]
    text: str
    line: int

    def fits(self, text: str) -> bool:
        """Whether the text has its words at its offsets."""
        quoted = "".join(text[start:end] for start, end in self.extents)
        is_inside = all(start < end <= len(text) for start, end in self.extents)
        return is_inside and "".join(self.text.split()) in ("", "".join(quoted.split()))

    def without_doubles(self, doubles: list[int]) -> "_Span":
        """Convert offsets from UTF-16 units, given where a character takes two of them."""
        extents = [
            (s - bisect_left(doubles, s), e - bisect_left(doubles, e)) for s, e in self.extents
        ]
        return self._replace(extents=extents)


def annotations_of(path: str) -> Path | None:
    """The ``.ann`` of the pair that a file belongs to, if it does."""
    file = Path(path)
    if file.suffix == ".txt" and file.with_suffix(".ann").is_file():
        return file.with_suffix(".ann")
    return file if file.suffix == ".ann" else None


def chunk_of(annotations: Path, encoding: str | None) -> Chunk:
    """The one document of a pair."""
    lines = tuple(read_text(annotations, encoding, NAME_THE_ENCODING).split("\n"))
    path = annotations.with_suffix(".txt")
    if not path.exists():
        raise InputError(annotations, None, f"its text is missing; put {path.name} beside it")
    with open_text(path, encoding) as stream:
        text = stream.read(limits.CHARACTERS + 1)
    if len(text) > limits.CHARACTERS:
        problem = limits.over("the text", limits.CHARACTERS, "characters", "split it")
        raise InputError(path, None, problem)
    check_decoded([text], path, 1)
    return Chunk(NAME, str(annotations), 1, 1, lines, text)


def parse(chunk: Chunk) -> Example:
    """Read one document. An event stands for its trigger, and is a mention only if it corefers."""
    from featcoref.formats.segmenting import Segmented

    spans, links, triggers = _scan(chunk)
    has_chains = chunk.reading.layer != WITHOUT_CHAINS.layer
    by_types = chunk.reading.layer == _TYPES
    links = [
        link._replace(
            first=triggers.get(link.first, link.first),
            second=triggers.get(link.second, link.second),
        )
        for link in (relations.identities(links, chunk) if has_chains and not by_types else links)
    ]
    numbered, unread = _links_by_type(spans), None
    if by_types:
        links, places = numbered, {tuple(s.extents) for s in spans if _NUMBERED.search(s.type)}
        spans = [s for s in spans if _NUMBERED.search(s.type) or tuple(s.extents) not in places]
    elif numbered and not links and has_chains:
        unread = Unread(numbered[0].line, f"its spans' types, such as {numbered[0].label}", _TYPES)
    idle = set(triggers.values()) - {end for link in links for end in link[:2]}
    text, spans = max(_as_annotated(chunk.header, spans), key=_fitting)
    spans = [span for span in spans if span.name not in idle and _is_sound(span, text, chunk)]
    words = Segmented(text, [extent for span in spans for extent in span.extents])
    marked: dict[Hashable, Marked] = {}
    for span in spans:
        if span.name in marked:
            chunk.reading.fault(chunk.path, span.line, f"{span.name} is used twice", "renumber it")
        elif mention := words.mention(span.extents):
            marked[span.name] = Marked(mention, span.line)
        else:
            chunk.reading.fault(chunk.path, span.line, f"{span.name} has no word", "correct it")
    document = words.document(unnamed_id(chunk.path, 1))
    clusters = relations.clusters(marked, links, document.words, chunk) if has_chains else ()
    source = Source(NAME, chunk.path, 1, (), clusters, named=False, unread=unread)
    return Example(document, clusters, source, text=text)


def _links_by_type(spans: list[_Span]) -> list[Relation]:
    """Link the spans of each type that has a number, as in ``Anna-3``."""
    latest, links = dict[str, str](), []
    for span in (span for span in spans if _NUMBERED.search(span.type)):
        if span.type in latest:
            links.append(Relation(span.name, latest[span.type], span.type, span.line))
        latest[span.type] = span.name
    return links


def _as_annotated(text: str, spans: list[_Span]) -> Iterator[tuple[str, list[_Span]]]:
    """The versions of a text that a file's offsets may refer to.

    Git and editors change line ends and byte-order marks, and JavaScript counts an emoji twice.
    """
    plain = text.replace("\r\n", "\n").replace("\r", "\n")
    endings = dict.fromkeys([text, plain, plain.replace("\n", "\r\n")])
    for version in map("".join, product(("", "\ufeff"), endings)):
        yield version, spans
        doubles = [found.start() + n for n, found in enumerate(_ASTRAL.finditer(version))]
        if doubles:
            yield version, [span.without_doubles(doubles) for span in spans]


def _fitting(version: tuple[str, list[_Span]]) -> int:
    text, spans = version
    return sum(span.fits(text) for span in spans)


def _is_sound(span: _Span, text: str, chunk: Chunk) -> bool:
    if not (fits := span.fits(text)):
        found = " ".join(text[start:end] for start, end in span.extents)
        problem = f"{span.name} is {span.text[:60]!r}, but the text has {found[:60]!r} there"
        chunk.reading.fault(chunk.path, span.line, problem, "restore the text that was annotated")
    return fits


def _scan(chunk: Chunk) -> tuple[list[_Span], list[Relation], dict[Hashable, str]]:
    """The spans, the relations, and each event's trigger."""
    spans, links, triggers = [], list[Relation](), dict[Hashable, str]()
    for number, line in enumerate(map(str.lstrip, chunk.lines), chunk.line):
        if found := _SPAN.fullmatch(line):
            spans.append(
                _Span(found[1], found[2], list(_extents(found[3])), found[4] or "", number)
            )
        elif found := _RELATION.fullmatch(line):
            links.append(Relation(found[2], found[3], found[1], number))
        elif found := _SET.fullmatch(line):
            links += [Relation(*ends, found[1], number) for ends in pairwise(found[2].split())]
        elif found := _EVENT.fullmatch(line):
            triggers[found[1]] = found[2]
        elif not _OTHER.fullmatch(line):
            fix = "write 'T1 TYPE START END TEXT' or 'R1 TYPE Arg1:T2 Arg2:T1'"
            chunk.reading.fault(chunk.path, number, "this line is no brat annotation", fix)
    return spans, links, triggers


def _extents(offsets: str) -> Iterator[Span]:
    for start, end in map(str.split, offsets.split(";")):
        yield int(start), int(end)

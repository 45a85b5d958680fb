"""CorefUD's ``Entity=`` attribute: brackets over nodes, which are tokens and empty nodes."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from featcoref.core.coreference import Clustering, Example, Mention
from featcoref.core.errors import InputError
from featcoref.formats.chains import Bracket, ChainReader, distinct
from featcoref.formats.layers import number_in
from featcoref.formats.reading import STRICT, ReadOptions
from featcoref.syntax.heads import dependency_head

FIELDS = "eid-etype-head-other"
_BRACKET = re.compile(r"\(([^()]+)(\)?)|([^()]+)\)|([^()]+|[()])")
_ID = re.compile(r"(e|ent|entity|cluster|chain)?_?id|grp|group|cluster|chain", re.IGNORECASE)
_TYPE = re.compile(r"[A-Za-z_]{3,}")  # person, or ORG
_PIECE = re.compile(r"(.*)\[(\d{1,9})/(\d{1,9})\]")


@dataclass(frozen=True, slots=True)
class Node:
    """A row that a mention can cover. An empty node has a fractional position."""

    position: float
    line: int
    entity: str  # the value of its Entity attribute


@dataclass(slots=True)
class _Unfinished:
    """A mention, while its pieces are being read."""

    entity: str
    head: str
    pieces_wanted: int
    kind: str = ""
    pieces_opened: int = 0
    missing_piece: int = 0  # the one before its first, if that is not 1
    pieces: list[tuple[int, int]] = field(default_factory=list)
    brackets: list[Bracket] = field(default_factory=list)


def read_clusters(
    nodes: Sequence[Node],
    declared_fields: str,
    words: Sequence[str],
    path: str,
    reading: ReadOptions = STRICT,
) -> tuple[Clustering, ChainReader]:
    """A document's clusters, and their brackets. ``declared_fields`` is ``global.Entity``."""
    names = (declared_fields or FIELDS).split("-")
    id_field = "eid" if "eid" in names else next(filter(_ID.fullmatch, names), names[0])
    is_declared = bool(declared_fields and _ID.fullmatch(id_field))
    chains = ChainReader(path, reading)
    opened: list[tuple[int, _Unfinished]] = []
    discontinuous: list[_Unfinished] = []
    for index, node in enumerate(nodes):
        for found in _BRACKET.finditer(node.entity):
            opening, closes, closing, stray = found.groups()
            bracket = Bracket(node.line, found[0])
            if stray:
                problem = f"Entity={node.entity} is malformed"
                chains.fault([bracket], problem, "write (e1), (e1 or e1)")
                continue
            if opening:
                values = dict(zip(names, opening.split("-"), strict=False))
                closing = values.get(id_field, opening)
                if not is_declared and _TYPE.fullmatch(closing):
                    problem = f"Entity={node.entity} seems to give a type, and no entity's id"
                    fix = "number the entities, and name that field eid in # global.Entity"
                    raise InputError(path, node.line, f"{problem}; {fix}")
                mention = _continue(closing, values.get("head", ""), discontinuous)
                mention.kind = mention.kind or values.get("etype", values.get("entity", ""))
                chains.announce(mention.entity)
                chains.open(closing, len(opened), bracket)
                opened.append((index, mention))
                if not closes:
                    continue
            if not (closed := chains.close(closing, bracket)):
                continue
            first, mention = opened[closed[0]]
            mention.brackets += closed[1]
            mention.pieces.append((first, index + 1))
            if len(mention.pieces) == mention.pieces_wanted:
                _finish(mention, nodes, chains)
    clusters = chains.finish(words)
    for mention in {id(mention): mention for _, mention in opened}.values():
        if 0 < len(mention.pieces) < mention.pieces_wanted:
            missing = f"piece {mention.missing_piece or len(mention.pieces) + 1}"
            problem = (
                f"a mention of entity {mention.entity} lacks {missing} of {mention.pieces_wanted}"
            )
            chains.fault(mention.brackets, problem, "add it")
    return clusters, chains


def _continue(bracket: str, head: str, discontinuous: list[_Unfinished]) -> _Unfinished:
    """The mention that an opening bracket begins, or adds a piece to."""
    piece = _PIECE.fullmatch(bracket)
    if not piece:
        return _Unfinished(bracket, head, 1)
    entity, number, total = piece[1], int(piece[2]), int(piece[3])
    if number == 1 <= total:
        discontinuous.append(_Unfinished(entity, head, total))
    for mention in reversed(discontinuous):
        if (mention.entity, mention.pieces_opened + 1, mention.pieces_wanted) == (
            (entity, number, total)
        ):
            mention.pieces_opened += 1
            if number == total:
                discontinuous.remove(mention)
            return mention
    return _Unfinished(entity, head, max(total, 2), missing_piece=max(number - 1, 1))


def _finish(mention: _Unfinished, nodes: Sequence[Node], chains: ChainReader) -> None:
    positions = sorted({nodes[i].position for piece in mention.pieces for i in range(*piece)})
    head = None
    if mention.head:
        if not 1 <= (number_in(mention.head) or 0) <= len(positions):
            problem = f"the head of a mention of entity {mention.entity} is {mention.head!r}"
            fix = f"give a number from 1 to {len(positions)}, or correct global.Entity"
            chains.fault(mention.brackets, problem, fix)
            return
        head = positions[int(mention.head) - 1]
    chains.add(mention.entity, Mention.over(positions, head), mention.brackets, mention.kind)


def attribute_values(example: Example, positions: Sequence[float], first_id: int) -> list[str]:
    """The ``Entity`` value of each node. Ids start at ``first_id``: they are unique in a file."""
    brackets: list[list[tuple[int, str]]] = [[] for _ in positions]  # each with its other end
    for entity, cluster in enumerate(distinct(example), first_id):
        for mention in cluster:
            covered = _covered(mention, positions)
            if not covered:
                continue
            head = head_number(mention, positions, example)
            fields = f"--{head}" if head else ""
            breaks = [k for k in range(1, len(covered)) if covered[k] > covered[k - 1] + 1]
            pieces = list(pairwise([0, *breaks, len(covered)]))
            for number, (left, right) in enumerate(pieces, 1):
                name = f"e{entity}[{number}/{len(pieces)}]" if breaks else f"e{entity}"
                first, last = covered[left], covered[right - 1]
                if first == last:
                    brackets[first].append((0, f"({name}{fields})"))
                else:
                    brackets[first].append((-last, f"({name}{fields}"))
                    brackets[last].append((-first, f"{name})"))
    return [_value([text for _, text in sorted(cell)]) for cell in brackets]


def _value(brackets: Sequence[str]) -> str:
    """A node's brackets: closings, openings, then one-word mentions (first, if none opens)."""
    closings = [text for text in brackets if not text.startswith("(")]
    openings = [text for text in brackets if not text.endswith(")")]
    whole = [text for text in brackets if text.startswith("(") and text.endswith(")")]
    return "".join(closings + openings + whole if openings else whole + closings)


def from_stanza(value: str) -> str:
    """The brackets that Stanza's ``start-repr-id0,unit-id3`` stands for."""
    forms = {"start": "(e{}", "end": "e{})", "unit": "(e{})", "middle": ""}
    marks = [(mark.partition("-")[0], mark.rpartition("id")[2]) for mark in value.split(",")]
    brackets = (forms.get(place, "?").format(entity) for place, entity in marks)
    return _value(list(filter(None, brackets)))


def edited(value: str, old: str, new: str) -> str:
    """An ``Entity`` value with one bracket replaced, or removed."""
    brackets = [found[0] for found in _BRACKET.finditer(value)]
    brackets[brackets.index(old)] = new
    return "".join(brackets) if new else _value([text for text in brackets if text])


def head_number(mention: Mention, positions: Sequence[float], example: Example) -> int | None:
    """Which of a mention's nodes is its head, from 1. A scorer would believe a guess."""
    covered = [positions[index] for index in _covered(mention, positions)]
    head = mention.marked_head
    if head is None and example.document.dependencies and mention.start < mention.end:
        head = dependency_head(mention.tokens, example.document.dependencies)
    if head is not None and head in covered:
        return covered.index(head) + 1
    return 1 if len(covered) == 1 or mention.start == mention.end else None


def _covered(mention: Mention, positions: Sequence[float]) -> list[int]:
    covered = {bisect_left(positions, p) for p in mention.empty_nodes if p in positions}
    for start, end in mention.spans:
        if start < end:
            covered.update(
                range(bisect_left(positions, start), bisect_left(positions, end - 1) + 1)
            )
    return sorted(covered)

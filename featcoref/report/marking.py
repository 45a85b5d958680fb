"""A text as a flat run of pieces: plain text, and the openings and closings of nested mentions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from featcoref.core.coreference import Mention
from featcoref.pipeline.result import Result
from featcoref.pipeline.views import Quotation


@dataclass(frozen=True, slots=True)
class Piece:
    """``text`` is the text itself, or a speaker's name. ``cluster`` counts from 0."""

    kind: Literal["text", "speaker", "quotation", "open", "close"]
    text: str = ""
    cluster: int = -1
    mention: Mention | None = None


def pieces(
    result: Result, lone: Sequence[Mention] = (), quotations: Sequence[Quotation] = ()
) -> Iterator[Piece]:
    """Split a text into pieces that nest: a crossing mention is closed and reopened.

    The ``lone`` mentions are marked too, with cluster -1, as is the speaker of each quotation.
    """
    opening: dict[int, list[tuple[int, int, Mention]]] = {}
    edges = {0, len(result.text)}
    speakers = dict(zip(result.raw.turn_starts, result.raw.speakers, strict=True))
    quoted = {
        one.start + (0 if one.turn is None else result.raw.turn_starts[one.turn]): one.speaker
        for one in quotations
        if one.speaker is not None
    }
    for cluster, mentions in enumerate([lone, *result.resolution.clusters], -1):
        for mention in mentions:
            start, end = result.extent(mention)
            opening.setdefault(start, []).append((end, cluster, mention))
            edges |= {start, end}
    inside, done = list[tuple[int, int, Mention]](), 0
    for edge in sorted({*edges, *speakers, *quoted}):
        if edge > done:
            yield Piece("text", result.text[done:edge], inside[-1][1] if inside else -1)
        done, waiting = edge, opening.get(edge, [])
        while any(end == edge for end, _, _ in inside):
            yield Piece("close", "", *inside[-1][1:])
            waiting += [entry] if (entry := inside.pop())[0] > edge else []
        if speakers.get(edge):
            yield Piece("speaker", speakers[edge])
        if edge in quoted:
            who = result.entities[quoted[edge]]
            yield Piece("quotation", who.name, -1 if who.cluster is None else who.cluster)
        for entry in sorted(waiting, reverse=True):
            yield Piece("open", "", *entry[1:])
            inside.append(entry)

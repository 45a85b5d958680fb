"""Chains in a terminal. Brackets and numbers carry the meaning, so colour is only a help."""

import os

from featcoref.core.errors import printable
from featcoref.pipeline.result import Result
from featcoref.report.marking import pieces

_COLOURS = (33, 166, 34, 164, 37, 136, 99, 160, 64, 31)  # legible on dark and on light


def _painted(text: str, cluster: int) -> str:
    if cluster < 0 or os.environ.get("NO_COLOR"):
        return text
    return f"\x1b[38;5;{_COLOURS[cluster % len(_COLOURS)]}m{text}\x1b[0m"


def chains(result: Result) -> str:
    """The text, with each mention as ``[her]1``."""
    parts = [printable(f"# {result.id}\n")]
    for piece in pieces(result):
        marks = {"open": "[", "close": f"]{piece.cluster + 1}", "speaker": f"{piece.text}: "}
        parts.append(_painted(printable(marks.get(piece.kind, piece.text)), piece.cluster))
    return "".join(parts).rstrip("\n") + "\n\n"

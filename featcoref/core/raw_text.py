"""Text as users have it: a string, or the turns of a conversation."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass

from featcoref.core import limits
from featcoref.core.errors import FeatcorefError

_BETWEEN_TURNS = "\n\n"
_SHAPES = '{"text": "..."} or {"turns": [{"speaker": "...", "text": "..."}]}'


@dataclass(frozen=True, slots=True)
class RawText:
    """Turns are joined into one ``text``, in which turn ``i`` begins at ``turn_starts[i]``."""

    id: str | int
    text: str
    turn_starts: tuple[int, ...] = ()
    speakers: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.text) > limits.CHARACTERS:
            what, fix = f"document {self.id!r}", "split it, such as by chapter"
            raise FeatcorefError(limits.over(what, limits.CHARACTERS, "characters", fix))

    @classmethod
    def of(cls, record: object, default_id: str) -> "RawText":
        """From a string, or from an object of JSON Lines."""
        fields = {"text": record} if isinstance(record, str) else record
        if not isinstance(fields, Mapping):
            raise FeatcorefError(f"text {default_id} is a {type(record).__name__}; give {_SHAPES}")
        fields = {key: value for key, value in fields.items() if value is not None}
        name, turns = fields.get("id", default_id), fields.get("turns")
        if not isinstance(name, str | int):
            raise FeatcorefError(f'"id" is {name!r}; make it a string or a whole number')
        if isinstance(fields.get("text"), str) and turns is None:
            return cls(name, fields["text"])
        if "text" in fields or not isinstance(turns, list | tuple) or not all(map(_is_turn, turns)):
            raise FeatcorefError(f"document {name!r} has no single text to read; give {_SHAPES}")
        starts, at = [], 0
        for turn in turns:
            starts.append(at)
            at += len(turn["text"]) + len(_BETWEEN_TURNS)
        speakers = ("" if turn.get("speaker") is None else str(turn["speaker"]) for turn in turns)
        text = _BETWEEN_TURNS.join(turn["text"] for turn in turns)
        return cls(name, text, tuple(starts), tuple(speakers))

    def place(self, offset: int) -> tuple[int | None, int]:
        """The turn that holds an offset, if there are turns, and the offset within it."""
        if not self.turn_starts:
            return None, offset
        turn = bisect_right(self.turn_starts, offset) - 1
        return turn, offset - self.turn_starts[turn]

    def turns(self) -> list[str]:
        """The text of each turn, or the whole text as one."""
        starts = self.turn_starts or (0,)
        ends = [*(start - len(_BETWEEN_TURNS) for start in starts[1:]), len(self.text)]
        return [self.text[start:end] for start, end in zip(starts, ends, strict=True)]


def _is_turn(turn: object) -> bool:
    return isinstance(turn, Mapping) and isinstance(turn.get("text"), str)

"""Text as users have it: a string, or the turns of a conversation."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from numbers import Integral

from featcoref.core import limits
from featcoref.core.errors import FeatcorefError, short_list
from featcoref.core.known import NOBODY, Known

_BETWEEN_TURNS = "\n\n"
_SPEAKER_KEYS = ("speaker", "name", "author", "user", "role")  # the most specific first
_SHAPES = '{"text": "..."} or {"turns": [{"speaker": "...", "text": "..."}]}'


@dataclass(frozen=True, slots=True)
class RawText:
    """Turns are joined into one ``text``, in which turn ``i`` begins at ``turn_starts[i]``."""

    id: str | int
    text: str
    turn_starts: tuple[int, ...] = ()
    speakers: tuple[str, ...] = ()
    is_markdown: bool = False
    kept: Mapping[str, object] | None = field(default=None, hash=False)  # fields to write back
    known: Known = NOBODY

    def __post_init__(self) -> None:
        if len(self.text) > limits.CHARACTERS:
            what, fix = f"document {self.id!r}", "split it, such as by chapter"
            raise FeatcorefError(limits.over(what, limits.CHARACTERS, "characters", fix))

    @classmethod
    def of(cls, record: object, default_id: str) -> "RawText":
        """Build it from a string, or from an object of JSON Lines."""
        fields = {"text": record} if isinstance(record, str) else record
        if not isinstance(fields, Mapping):
            raise FeatcorefError(f"text {default_id} is a {type(record).__name__}; give {_SHAPES}")
        fields = {key: value for key, value in fields.items() if value is not None}
        name, turns = fields.get("id", default_id), fields.get("turns")
        name = int(name) if isinstance(name, Integral) else name
        if not isinstance(name, str | int):
            raise FeatcorefError(f'"id" is {name!r}; make it a string or a whole number')
        known = Known.of(fields.get("known"))
        if isinstance(fields.get("text"), str) and turns is None:
            return cls(name, fields["text"], known=known)
        if "text" in fields or not isinstance(turns, list | tuple):
            found = f" (its fields are {short_list(map(repr, fields))})" if fields else ""
            problem = f"document {name!r} has no single text to read{found}"
            raise FeatcorefError(f"{problem}; give {_SHAPES}, or --text-field to a command")
        spoken = [_turn(turn, name) for turn in turns]
        lengths = (len(text) + len(_BETWEEN_TURNS) for _, text in spoken)
        starts = tuple(accumulate(lengths, initial=0))[:-1]
        text = _BETWEEN_TURNS.join(text for _, text in spoken)
        return cls(name, text, starts, tuple(speaker for speaker, _ in spoken), known=known)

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


def _turn(turn: object, document: str | int) -> tuple[str, str]:
    """A turn's speaker and text, also under the names that chat logs give them."""
    given = turn if isinstance(turn, Mapping) else {}
    fields = {str(key).lower(): value for key, value in given.items() if value is not None}
    text = fields.get("text", fields.get("content"))
    speaker = next((fields[key] for key in _SPEAKER_KEYS if fields.get(key, "") != ""), None)
    if not isinstance(text, str):
        found = f" (its fields are {short_list(map(repr, given))})" if given else ""
        raise FeatcorefError(f"a turn of document {document!r} has no text{found}; give {_SHAPES}")
    others = sorted(fields.keys() - {"text", "content", *_SPEAKER_KEYS})
    if speaker is None and others and {str(key).lower() for key in given}.isdisjoint(_SPEAKER_KEYS):
        problem = (
            f"a turn of document {document!r} has {short_list(map(repr, others))}, and no speaker"
        )
        raise FeatcorefError(f'{problem}; call that field "speaker", or add "speaker": null')
    return "" if speaker is None else str(speaker), text

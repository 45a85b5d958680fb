"""What a result gives its user: phrases, the reasons for a link, and a rewritten text."""

from dataclasses import asdict, dataclass
from typing import Any

from featcoref.core.explanation import Reason
from featcoref.pipeline.rewriting import Edit, original_offset


@dataclass(frozen=True, slots=True)
class Phrase:
    """``text[start:end]``, in code points. With turns, that is the text of turn ``turn``.

    ``confidence`` is that of its link to an earlier phrase, if it has one.
    """

    start: int
    end: int
    text: str
    confidence: float | None = None
    turn: int | None = None


@dataclass(frozen=True, slots=True)
class Entity:
    """Someone or something that a text mentions. ``id`` is that of a known entity.

    ``cluster`` is its place among the chains, or ``None`` if it is mentioned once.
    """

    name: str
    aliases: list[str]
    type: str | None
    mentions: list[Phrase]
    cluster: int | None
    id: str | int | None = None


@dataclass(frozen=True, slots=True)
class Quotation:
    """``text[start:end]``, with its marks. ``speaker`` is a place among the entities.

    ``confidence`` is the chance that this is right, or that nobody says it.
    """

    start: int
    end: int
    speaker: int | None
    confidence: float
    turn: int | None = None


@dataclass(frozen=True, slots=True)
class Option:
    """A possible antecedent, its own probability, and the reasons that add up to its score.

    ``entity`` is the phrase that names its chain, and ``summary`` describes it in plain words.
    """

    phrase: Phrase
    probability: float
    score: float
    reasons: tuple[Reason, ...]
    entity: Phrase | None = None
    summary: str = ""


@dataclass(frozen=True, slots=True)
class Account:
    """Why a phrase was linked to ``antecedent``, which is then the first option, or to nothing.

    ``alone`` is the probability of no antecedent, and ``why_alone`` says why that won, if it did.
    """

    phrase: Phrase
    antecedent: Phrase | None
    options: tuple[Option, ...]
    alone: float = 1.0
    why_alone: str = ""

    @property
    def deciding(self) -> list[Reason]:
        """Where the first option differs from the second, by how much, most in its favour first."""
        if len(self.options) < 2:
            return [reason for option in self.options for reason in option.reasons]
        best, other = ({r.feature: r for r in option.reasons} for option in self.options[:2])
        margins = []
        for feature in best | other:
            a, b = (side.get(feature, Reason(feature, "nothing", 0)) for side in (best, other))
            if a.weight != b.weight:
                value = a.value if a.value == b.value else f"{a.value}, not {b.value}"
                margins.append(Reason(feature, value, a.weight - b.weight))
        return sorted(margins, key=lambda reason: -reason.weight)

    def to_dict(self) -> dict[str, Any]:
        """What ``explain --json`` prints."""
        return asdict(self) | {"deciding": list(map(asdict, self.deciding))}


@dataclass(frozen=True, slots=True)
class Rewriting:
    """Each turn, or the one text, with some edits made; and the pronouns with no safe name."""

    turns: list[str]
    edits: list[Edit]
    unresolved: list[Phrase]

    @property
    def text(self) -> str:
        """The rewritten text. Turns are separated by a blank line."""
        return "\n\n".join(self.turns)

    def original_offset(self, offset: int, turn: int | None = None) -> int:
        """Where a place in the rewritten text, or turn, came from."""
        return original_offset([edit for edit in self.edits if edit.turn == turn], offset)

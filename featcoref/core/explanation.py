"""Why a mention was linked as it was."""

from dataclasses import dataclass

from featcoref.core.coreference import Link, Mention

RIVALS = 4  # the options shown, beside the one chosen


@dataclass(frozen=True, slots=True)
class Reason:
    """One term of a score: a feature, its readable value, and what that added in log-odds."""

    feature: str
    value: str
    weight: float


@dataclass(frozen=True, slots=True)
class MentionOption:
    """A possible antecedent. Its ``reasons``, best first, add up to its ``score``."""

    antecedent: Mention
    probability: float
    score: float
    reasons: tuple[Reason, ...] = ()
    summary: str = ""  # in plain words


@dataclass(frozen=True, slots=True)
class MentionAccount:
    """A mention's link, if it has one, and its best options. The chosen one comes first.

    ``alone`` is the probability that it has no antecedent, and ``why_alone`` the signs of that.
    """

    anaphor: Mention
    link: Link | None
    options: tuple[MentionOption, ...]
    alone: float = 1.0
    why_alone: str = ""
    is_candidate: bool = True

    @property
    def why_unlinked(self) -> str:
        """In plain words, for a mention with no link."""
        if not self.is_candidate:
            return "the model did not take these words for a mention"
        verdict = "no antecedent was the likeliest option"
        if not self.options:
            verdict = "no phrase before it came near to being its antecedent"
        elif self.alone < max(option.probability for option in self.options):
            verdict = "no entity that the rules allow was likely enough"
        return f"{verdict}: {self.why_alone}" if self.why_alone else verdict

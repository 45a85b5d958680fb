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
class Option:
    """A possible antecedent. Its ``reasons``, best first, add up to its ``score``."""

    antecedent: Mention
    probability: float
    score: float
    reasons: tuple[Reason, ...] = ()


@dataclass(frozen=True, slots=True)
class Explanation:
    """A mention's link, if it has one, and its best options. The chosen one comes first."""

    anaphor: Mention
    link: Link | None
    options: tuple[Option, ...]

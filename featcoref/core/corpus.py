"""A training corpus: its documents, its weight, and how completely it is annotated."""

import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, get_args

from featcoref.core.coreference import Example
from featcoref.core.errors import FeatcorefError, UsageError, unknown
from featcoref.core.keys import as_key

Annotates = Literal["all", "marked", "pronouns", "animate-pronouns"]
Chainless = Literal["keep", "skip"]


@dataclass(frozen=True, slots=True)
class Corpus:
    """Documents under one annotation ``scheme``, each of which counts ``weight`` times.

    ``annotates`` says whose antecedents are all known: every phrase's, those of the ``marked``
    mentions, or those of some marked pronouns. A model takes the scheme of its first corpus. Of a
    corpus in another, it learns at most the marked mentions' links, and never what is a mention.
    """

    examples: Iterable[Example] = field(repr=False)
    _: KW_ONLY
    scheme: str | None = None  # unnamed, its mentions show whether it is the first corpus's
    weight: float = 1.0
    annotates: Annotates = "all"
    chainless: Chainless | None = None  # needed only if most documents have no chains

    def __post_init__(self) -> None:
        object.__setattr__(self, "examples", tuple(self.examples))
        if self.annotates not in get_args(Annotates):
            raise unknown("value for annotates:", self.annotates, get_args(Annotates))
        if self.chainless not in (None, *get_args(Chainless)):
            raise unknown("value for chainless:", str(self.chainless), get_args(Chainless))
        if not isinstance(self.weight, int | float) or not 0 < self.weight < math.inf:
            raise UsageError(f"a corpus's weight must be a number above 0, not {self.weight!r}")

    def annotated(self, is_alone: bool = True) -> list[Example]:
        """The gold documents, without any to skip. If most have no chains, the user must choose."""
        gold = [one for one in as_key(self.examples) if one.clusters or self.chainless != "skip"]
        count = sum(not example.clusters and example.judged is None for example in gold)
        is_odd = len(gold) / 2 < count <= len(gold) - is_alone
        if is_odd and self.annotates == "all" and not self.chainless:
            place = f"{source.path}: " if (source := gold[0].source) else ""
            problem = f"{place}{count} of {len(gold)} documents have no chains"
            fix = "if they were never annotated, add PATH,chainless=skip; if nothing in them "
            raise FeatcorefError(f"{problem}; {fix}corefers, chainless=keep (in Python, to Corpus)")
        return gold

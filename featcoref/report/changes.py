"""The links that one system fixed or broke against another, laid over a document."""

from dataclasses import dataclass

from featcoref.core.coreference import Clustering, Example, Mention, text_order
from featcoref.evaluation.breakdowns import antecedents


@dataclass(frozen=True, slots=True)
class Change:
    """An anaphor, and its nearest antecedent in the key and under each system."""

    anaphor: Mention
    verdict: str  # "fixed" or "broken"
    gold: Mention | None
    before: Mention | None
    after: Mention | None


@dataclass(frozen=True, slots=True)
class Changes:
    """The links of one document that a system fixed or broke."""

    example: Example
    changes: list[Change]

    def count(self, verdict: str) -> int:
        """How many links were fixed, or how many were broken."""
        return sum(change.verdict == verdict for change in self.changes)

    @property
    def marks(self) -> dict[int, str]:
        """Mark each token of an anaphor as fixed or broken. The innermost anaphor wins."""
        return {token: one.verdict for one in self.changes for token in one.anaphor.tokens}


def between(key: Example, before: Clustering, after: Clustering) -> Changes:
    """Compare two responses, by whether each mention's nearest antecedent is right."""
    # A result has only the ends of its mentions.
    spans = tuple(tuple(Mention(m.start, m.end) for m in chain) for chain in key.clusters)
    chain_of = {mention: number for number, chain in enumerate(spans) for mention in chain}
    gold, old, new = map(antecedents, (spans, before, after))

    def is_right(mention: Mention, antecedent: Mention | None) -> bool:
        if antecedent is None:
            return gold.get(mention) is None
        return chain_of.get(mention, -1) == chain_of.get(antecedent, -2)

    found = []
    for mention in sorted(old | new, key=text_order):
        ends = old.get(mention), new.get(mention)
        was, now = (is_right(mention, end) for end in ends)
        if was != now:
            found.append(Change(mention, "fixed" if now else "broken", gold.get(mention), *ends))
    return Changes(key, found)

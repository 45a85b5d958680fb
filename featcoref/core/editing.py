"""The options of rewriting. The command line reads this, so it imports nothing heavy."""

from dataclasses import dataclass

SAFE = 0.7  # nine in ten such edits are right, on documents that the shipped models never saw


@dataclass(frozen=True, slots=True)
class RewriteOptions:
    """The options of ``Result.rewriting`` that can hold for a whole collection."""

    min_confidence: float = SAFE
    sparing: bool = False
    keep_quotations: bool = False

"""The options of rewriting. The command line reads this, so it imports nothing heavy."""

from dataclasses import dataclass

SAFE = 0.85  # about nine in ten such edits are right, on held-out training documents and novels


@dataclass(frozen=True, slots=True)
class RewriteOptions:
    """The options of ``Result.rewriting`` that can hold for a whole collection."""

    min_confidence: float = SAFE
    sparing: bool = False
    keep_quotations: bool = False

"""The versions of a language's rules that a model was trained under.

Saved weights are addressed by what the rules computed, so a model keeps its versions for life. A
change to a rule is a new version: a new entry in the language's table of that kind.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Rules:
    """A version for each kind of rule. One that a manifest does not name is 1."""

    word_lists: int = 1
    heads: int = 1  # and the conversions between the two kinds of syntax
    candidates: int = 1

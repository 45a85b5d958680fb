"""A template is a product of atoms: ``antecedent.parent_rule * sentence_distance``."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product

import featcoref.classical.features  # noqa: F401  (registers the atoms)
from featcoref.classical.features.registry import ATOMS, Atom, Side
from featcoref.classical.mentions.pairs import Pairs
from featcoref.core.errors import nearest


class TemplateError(ValueError):
    """A template that cannot be used. Its reader adds the place."""


@dataclass(frozen=True, slots=True)
class Template:
    """One categorical feature. Values seen under ``min_count`` times in training are ignored."""

    names: tuple[str, ...] = field(compare=False)
    min_count: int = field(default=0, compare=False)
    key: frozenset[str] = field(init=False, repr=False)  # the order of atoms is only for readers

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", frozenset(self.names))

    @classmethod
    def parse(cls, text: str, min_count: int = 0) -> "Template":
        """Read atoms joined by ``*`` or ``×``."""
        names = tuple(name.strip() for name in re.split(r"[*×]", text))
        for name in names:
            if not name:
                raise TemplateError(f"template {text!r} has an empty part; write ATOM * ATOM")
            if name not in ATOMS:
                hint = f"did you mean {nearest(name.lower(), ATOMS)!r}?"
                fix = "`featcoref features` lists them all"
                raise TemplateError(f"template {text!r}: unknown feature {name!r}; {hint} {fix}")
        if len(set(names)) < len(names):
            raise TemplateError(f"template {text!r} repeats an atom; name each once")
        return cls(names, min_count)

    def __str__(self) -> str:
        return " * ".join(self.names)

    @property
    def atoms(self) -> list[Atom]:
        """The atoms that the template conjoins."""
        return [ATOMS[name] for name in self.names]

    @property
    def side(self) -> Side:
        """The one mention that it looks at, or ``pair``."""
        sides = {atom.side for atom in self.atoms}
        return sides.pop() if len(sides) == 1 else "pair"

    def show(self, pairs: Pairs, row: int) -> str | None:
        """The readable value for one pair, or ``None`` if the template yields nothing."""
        values = [atom.show(pairs, row) for atom in self.atoms]
        return None if None in values else " * ".join(map(str, values))


def expand(pattern: str) -> list[str]:
    """Every choice from the braces: ``a.{x,y} * {b,}`` gives a.x * b, a.x, a.y * b and a.y.

    A choice that repeats an atom is left out.
    """
    pieces = re.split(r"\{([^{}]*)\}", pattern)
    if len(pieces) == 1:
        return pieces
    choices = [[c.strip() for c in p.split(",")] if i % 2 else [p] for i, p in enumerate(pieces)]
    texts = (re.split(r"[*×]", "".join(choice)) for choice in product(*choices))
    named = ([name.strip() for name in text if name.strip()] for text in texts)
    return [" * ".join(names) for names in named if names and len(set(names)) == len(names)]


def unique(templates: Iterable[Template]) -> tuple[Template, ...]:
    """The first copy of each template, in order."""
    return tuple(dict.fromkeys(templates))

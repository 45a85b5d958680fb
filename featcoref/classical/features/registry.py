"""The atoms by name. A feature of mentions is two atoms: ``antecedent.NAME``, ``anaphor.NAME``."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.columns import Column, Values
from featcoref.classical.mentions.pairs import Pairs
from featcoref.core.errors import FeatcorefError

Side = Literal["antecedent", "anaphor", "pair"]
Table = TypeVar("Table", bound=Mentions | Pairs)
T = TypeVar("T")
More = ParamSpec("More")


@dataclass(frozen=True, slots=True)
class Atom:
    """A basic feature. ``column`` takes ``Pairs`` if the side is ``pair``, else ``Mentions``."""

    name: str
    side: Side
    group: str
    doc: str
    column: Callable[[Any], Column]
    plugin: str = ""  # the file that a user's feature came from

    def __reduce__(self) -> tuple[Any, ...]:
        return _registered, (self.name, self.plugin)  # it crosses to another process by name

    def holds_text(self, pairs: Pairs) -> bool:
        """Whether its values may be words of the corpus."""
        return self.column(pairs if self.side == "pair" else pairs.mentions).is_text

    def show(self, pairs: Pairs, row: int) -> str | None:
        """The readable value for one pair, or ``None`` where the atom does not apply."""
        column = self.column(pairs if self.side == "pair" else pairs.mentions)
        at = row if self.side == "pair" else int(getattr(pairs, self.side)[row])
        return column.show(at) if column.applies is None or column.applies[at] else None


ATOMS: dict[str, Atom] = {}


def _registered(name: str, plugin: str) -> Atom:
    if name not in ATOMS:
        raise FeatcorefError(f"this process lacks the feature {name}; import {plugin} in it")
    return ATOMS[name]


def cached(compute: Callable[Concatenate[Table, More], T]) -> Callable[Concatenate[Table, More], T]:
    """Compute once for each table, so that features can build on each other freely.

    Pairs come a block at a time, so what a feature of pairs needs of all mentions belongs here.
    """

    @functools.wraps(compute)
    def lookup(table: Table, /, *more: More.args, **named: More.kwargs) -> T:
        key = compute, more, *named.items()
        if key not in table.cache:
            table.cache[key] = compute(table, *more, **named)
        value: T = table.cache[key]
        return value

    return lookup


def register(
    compute: Callable[[Table], Values],
    sides: tuple[Side, ...],
    group: str,
    name: str,
    doc: str,
    plugin: str = "",
) -> Callable[[Table], Column]:
    """Add one atom for each side, and give the cached function behind them."""

    @cached
    def column(table: Table) -> Column:
        return Column.of(compute(table))

    name, doc = name or compute.__name__, doc or (compute.__doc__ or "").strip().split("\n")[0]
    for side in sides:
        full_name = name if side == "pair" else f"{side}.{name}"
        ATOMS[full_name] = Atom(full_name, side, group, doc, column, plugin)
    return column


def mention_atom(
    group: str, name: str = "", doc: str = ""
) -> Callable[[Callable[[Mentions], Values]], Callable[[Mentions], Column]]:
    """Register a function that gives one value a mention."""
    return lambda compute: register(compute, ("antecedent", "anaphor"), group, name, doc)


def pair_atom(
    group: str, name: str = "", doc: str = ""
) -> Callable[[Callable[[Pairs], Values]], Callable[[Pairs], Column]]:
    """Register a function that gives one value a pair."""
    return lambda compute: register(compute, ("pair",), group, name, doc)

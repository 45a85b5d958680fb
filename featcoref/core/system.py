"""What a coreference system must offer. Classical and neural systems differ only behind this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from featcoref.core.coreference import Example, Resolution
from featcoref.core.document import Document


@dataclass(frozen=True, slots=True)
class Options:
    """What the user asked of a system. ``None`` leaves the choice to it."""

    system: str = "stacked"
    feats: str | None = None
    language: str = "en"
    settings: Mapping[str, object] = field(default_factory=dict)
    seed: int = 0


class Resolver(Protocol):
    """A trained model."""

    def resolve(self, document: Document) -> Resolution:
        """Find the clusters of a document that has the layers its system needs."""

    def save(self, folder: Path) -> None:
        """Write into an existing, empty folder whatever ``System.load`` needs."""


class System(Protocol):
    """A way to train. It checks its options when made, before any corpus is read."""

    settings: Any  # a frozen dataclass
    feats: str | None
    libraries: tuple[str, ...]  # those whose versions a model records

    def __init__(self, options: Options) -> None: ...

    def train(self, examples: Sequence[Example]) -> Resolver:
        """Learn from gold clusters."""

    @classmethod
    def load(cls, options: Options, folder: Path) -> Resolver:
        """Open what ``Resolver.save`` wrote."""

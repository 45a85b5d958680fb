"""What a coreference system must offer. Classical and neural systems differ only behind this."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, Self

from featcoref.core.coreference import Example, Mention, Resolution
from featcoref.core.document import Document
from featcoref.core.explanation import MentionAccount
from featcoref.core.rules import Rules


@dataclass(frozen=True, slots=True)
class Parent:
    """A saved model that training goes on from."""

    name: str
    folder: Path
    manifest: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Options:
    """What the user asked of a system. ``None`` leaves the choice to it."""

    system: str = "stacked"
    feats: str | None = None
    language: str = "en"
    settings: Mapping[str, object] = field(default_factory=dict)
    seed: int = 0
    rules: Rules | None = None  # by default the latest
    parent: Parent | None = None


@dataclass(frozen=True, slots=True)
class Run:
    """What a long training may have beside its examples."""

    checkpoints: Path | None = None
    dev: Sequence[Example] = ()  # only ever for a system that ``uses_dev``


class Resolver(Protocol):
    """A trained model. One that is quicker on many documents at once also has ``resolve_all``."""

    def resolve(self, document: Document) -> Resolution:
        """Find the clusters of a document that has the layers its system needs."""

    def explain(self, document: Document, anaphors: Sequence[Mention]) -> Iterable[MentionAccount]:
        """For each of some mentions, the options that ``resolve`` weighed."""

    def describe(self) -> dict[str, Any]:
        """The entries that the resolver adds to its model's manifest."""

    def save(self, folder: Path) -> None:
        """Write into an existing, empty folder whatever ``System.load`` needs."""


class System(Protocol):
    """A way to train. It checks its options when made, before any corpus is read."""

    settings: Any  # a frozen dataclass
    feats: str | None
    libraries: tuple[str, ...]  # those whose versions a model records

    needs_syntax: bool
    uses_dev: bool
    takes_partial_annotation: bool

    def __init__(self, options: Options) -> None: ...

    @property
    def is_main_process(self) -> bool:
        """Whether this process reports and saves, of several that train together."""

    def adapted(self, examples: Sequence[Example], run: Run) -> Self:
        """A copy with the settings that the training data or a checkpoint decides."""

    def train(self, examples: Sequence[Example], run: Run) -> Resolver:
        """Learn from gold clusters."""

    def discard(self, checkpoints: Path) -> None:
        """Remove what training kept in that folder, once the model is safe."""

    @classmethod
    def load(cls, options: Options, folder: Path, manifest: Mapping[str, Any]) -> Resolver:
        """Open the files that ``Resolver.save`` wrote."""

"""What every output format is: a writer, which turns one document at a time into text."""

from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

Item = TypeVar("Item", contravariant=True)


@dataclass(slots=True)
class Written:
    """What a file holds so far."""

    documents: int = 0
    entities: int = 0
    declaration: str = ""  # one that stays in force from document to document


class Writer(Generic[Item]):
    """An output format: an ``opening``, each ``document`` or ``failure``, and a ``closing``."""

    name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]] = ()

    def opening(self) -> str:
        """What comes before the first document."""
        return ""

    def document(self, item: Item, written: Written) -> str:
        """One document. A writer that needs ``written`` keeps it up to date."""
        raise NotImplementedError

    def failure(self, name: str | int, message: str) -> str:
        """What stands for a document that could not be resolved."""
        return ""

    def closing(self) -> str:
        """What comes after the last document."""
        return ""

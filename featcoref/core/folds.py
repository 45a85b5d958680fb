"""Dealing documents into folds."""

from collections.abc import Iterable

from featcoref.core.document import Document


def deal(documents: Iterable[Document], folds: int) -> list[int]:
    """Each document's fold: round-robin by sorted name, so that a text's parts stay together."""
    names = [document.name for document in documents]
    fold_of = {name: index % folds for index, name in enumerate(sorted(set(names)))}
    return [fold_of[name] for name in names]

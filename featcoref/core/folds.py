"""Cross-validation: assigning documents to folds, and getting held-out results for each."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from featcoref.core.document import Document
from featcoref.core.progress import track

Fitted = TypeVar("Fitted")
Result = TypeVar("Result")

NEVER_HELD_OUT = -1


def assign_folds(documents: Iterable[Document], folds: int) -> list[int]:
    """Each document's fold: round-robin by sorted name, so that a text's parts stay together."""
    names = [document.name for document in documents]
    fold_of = {name: index % folds for index, name in enumerate(sorted(set(names)))}
    return [fold_of[name] for name in names]


def cross_fit(
    folds: Sequence[int] | NDArray[np.int64],
    fit: Callable[[NDArray[np.bool_]], Fitted],
    apply: Callable[[Fitted, int], Result],
    title: str | None = None,
) -> list[Result]:
    """``apply(model, index)`` for each held-out document, in order.

    ``fit`` is told which documents to learn from: all but those of one fold. Only one of its models
    is alive at a time. With a ``title``, the folds are counted on a progress bar.
    """
    fold_of, results = np.asarray(folds), {}
    held_out = sorted(set(fold_of.tolist()) - {NEVER_HELD_OUT})
    for fold in track(held_out, title) if title else held_out:
        model = fit(fold_of != fold)
        for index in np.flatnonzero(fold_of == fold).tolist():
            results[index] = apply(model, index)
        del model
    return [results[index] for index in sorted(results)]


def folds_to_score(documents: Sequence[Document], scored: Iterable[int], folds: int) -> list[int]:
    """Each document's fold. A text with no ``scored`` document is never held out."""
    names = {documents[index].name for index in scored}
    dealt = iter(
        assign_folds((document for document in documents if document.name in names), folds)
    )
    return [next(dealt) if document.name in names else NEVER_HELD_OUT for document in documents]

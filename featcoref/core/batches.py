"""Grouping a stream of documents, because parsers and workers are slow on one at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_CHARACTERS, _DOCUMENTS = 40_000, 200


def batches(items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    """Runs of a bounded total ``size``. They depend on the input alone, and so do the results."""
    batch, filled = [], 0
    for item in items:
        batch.append(item)
        filled += size(item)
        if filled >= _CHARACTERS or len(batch) >= _DOCUMENTS:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch

"""Grouping a stream of documents, because parsers and workers are slow on one at a time."""

import gc
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import Enum
from queue import Empty, Queue
from typing import Any, TypeVar

T = TypeVar("T")

_CHARACTERS, _DOCUMENTS = 40_000, 200
_PAUSE = 0.1  # seconds
_AHEAD = 4  # items read in the background


class Pause(Enum):
    """The item that a stream yields while it waits for input."""

    PAUSE = 0


def batches(items: Iterable[T | Pause], size: Callable[[T], int]) -> Iterator[list[T]]:
    """Group items into lists of a bounded total ``size``. A pause ends a list, even if empty.

    Without pauses, they depend on the input alone.
    """
    batch, filled = list[T](), 0
    for item in items:
        if not isinstance(item, Pause):
            batch.append(item)
            filled += size(item)
        if isinstance(item, Pause) or filled >= _CHARACTERS or len(batch) >= _DOCUMENTS:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch


@contextmanager
def without_collection() -> Iterator[None]:
    """Suspend the garbage collector: a batch makes many small objects and no cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def with_pauses(items: Iterable[T]) -> Iterator[T | Pause]:
    """Yield the items, and a ``Pause`` whenever the next is slow to come."""
    arrived, end = Queue[Any](_AHEAD), StopIteration()

    def read() -> None:
        try:
            for item in items:
                arrived.put(item)
            arrived.put(end)
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        try:
            item = arrived.get(timeout=_PAUSE)
        except Empty:
            item = Pause.PAUSE
        if item is end:
            return
        if isinstance(item, Exception):
            raise item
        yield item

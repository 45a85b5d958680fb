"""Progress reports. The library only announces them; the command line decides how they look."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Tracker = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

_tracker: ContextVar[Tracker | None] = ContextVar("tracker", default=None)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Yield the items, and count them on a progress bar if there is one."""
    tracker = _tracker.get()
    if tracker is None:
        return items
    return tracker(items, description, len(items) if isinstance(items, Sized) else total)


@contextmanager
def tracked_by(tracker: Tracker) -> Iterator[None]:
    """Send the progress of the enclosed work to ``tracker``."""
    token = _tracker.set(tracker)
    try:
        yield
    finally:
        _tracker.reset(token)

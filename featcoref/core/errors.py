"""The errors that a user can cause, and so can fix."""

import difflib
import re
from collections.abc import Iterable
from importlib.util import find_spec
from os import PathLike

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class FeatcorefError(Exception):
    """A failure whose message gives the place, the problem and the fix."""


class UsageError(FeatcorefError):
    """A wrong call: an unknown name, a bad setting, or options that contradict each other."""


class InputError(FeatcorefError):
    """A fault in a file, shown as ``path:line: message``."""

    def __init__(self, path: str | PathLike[str], line: int | None, message: str) -> None:
        super().__init__(path, line, message)  # all three, so that it survives a worker's pickle
        self.path, self.line, self.message = str(path), line, message

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.message}"


def nearest(name: str, choices: Iterable[str]) -> str:
    """The choice most like a misspelt name."""
    return difflib.get_close_matches(name.lower(), sorted(choices), n=1, cutoff=0)[0]


def unknown(kind: str, name: str, choices: Iterable[str]) -> UsageError:
    """The error for a name that is not among a few choices."""
    return UsageError(f"unknown {kind} {name!r}; choose from: {', '.join(choices)}")


def require(libraries: Iterable[str], who: str, extra: str) -> None:
    """Name the extra that would install some missing libraries."""
    if missing := [name for name in libraries if not find_spec(name)]:
        raise FeatcorefError(f'{who} needs {", ".join(missing)}; run: pip install ".[{extra}]"')


def short_list(names: Iterable[str], limit: int = 5) -> str:
    """A list short enough for a message: ``a, b and 7 more``."""
    listed = list(names)
    rest = f" and {len(listed) - limit} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + rest


def first_line(error: Exception) -> str:
    """The first line of a library's error, to quote in our own."""
    return str(error).partition("\n")[0]


def printable(text: str) -> str:
    """A user's text, without what a terminal would obey."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))

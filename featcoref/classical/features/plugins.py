"""Users' own features: plain functions of a document and one or two mentions."""

import os
import runpy
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from featcoref import storage
from featcoref.classical.features.registry import ATOMS, Side, cached, register
from featcoref.classical.mentions.candidates import Mentions
from featcoref.classical.mentions.pairs import Pairs
from featcoref.core.coreference import Mention
from featcoref.core.document import Document
from featcoref.core.errors import FeatcorefError, InputError

Value = str | int | bool | None
OfMention = TypeVar("OfMention", bound=Callable[[Document, Mention], Value])
OfPair = TypeVar("OfPair", bound=Callable[[Document, Mention, Mention], Value])

GROUP = "plugin"
_CODE = (".py", ".pyc")


class Feature(NamedTuple):
    """A user's function."""

    function: Callable[..., Value]
    is_of_pairs: bool


FEATURES: dict[str, Feature] = {}
_files = defaultdict[Path, set[Path]](set)  # those that each plugin has opened
_running = ContextVar[Path | None]("plugin", default=None)


@cache
def _watch_files() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "sqlite3.connect") and (plugin := _running.get()):
            path, flags = arguments[0], arguments[2] if event == "open" else 0
            if isinstance(path, str | os.PathLike) and not flags & (os.O_WRONLY | os.O_RDWR):
                _files[plugin].add(Path(path).absolute())

    sys.addaudithook(note)


@contextmanager
def noting_files(plugin: Path) -> Iterator[None]:
    """Record the files that a plugin opens inside this block."""
    _watch_files()
    token = _running.set(plugin.absolute())
    try:
        yield
    finally:
        _running.reset(token)


def files_read(plugin: Path, known: Iterable[str]) -> dict[str, str]:
    """The hash of each data file that a plugin has read, or is ``known`` to read."""
    folder = plugin.absolute().parent
    libraries = sys.prefix, sys.base_prefix, str(Path(storage.__file__).parent), "/proc", "/sys"
    return {
        Path(os.path.relpath(path, folder)).as_posix(): storage.checksum(path)
        for path in sorted({*_files[plugin.absolute()], *(folder / name for name in known)})
        if path.is_file() and path.suffix not in _CODE
        if not any(map(path.is_relative_to, libraries))
    }


def mention_feature(function: OfMention) -> OfMention:
    """Make ``function(document, mention)`` the atoms ``antecedent.NAME`` and ``anaphor.NAME``."""

    def column(m: Mentions) -> list[str]:
        return _values(function, _with_heads(m))

    _add(function, column, ("antecedent", "anaphor"))
    return function


def pair_feature(function: OfPair) -> OfPair:
    """Make ``function(document, antecedent, anaphor)`` the atom ``NAME``."""

    def column(p: Pairs) -> list[str]:
        rows = _with_heads(p.mentions)
        ends = zip(p.antecedent.tolist(), p.anaphor.tolist(), strict=True)
        return _values(function, ((*rows[first], rows[second][1]) for first, second in ends))

    _add(function, column, ("pair",))
    return function


@cached
def _with_heads(m: Mentions) -> list[tuple[Document, Mention]]:
    """Each candidate as a ``Mention`` with its head, beside its own document."""
    return [
        (part.tokens.with_trees, Mention(*span, head=head))
        for part in m.parts
        for span, head in zip(part.spans, part.head.tolist(), strict=True)
    ]


def _add(function: Any, column: Callable[[Any], list[str]], sides: tuple[Side, ...]) -> None:
    name, code = function.__name__, function.__code__
    taken = ATOMS.get(name) or ATOMS.get(f"anaphor.{name}")
    if not name.isidentifier() or (taken and not taken.plugin):
        problem = f"the name {name} belongs to a built-in feature" if taken else "it has no name"
        raise InputError(code.co_filename, code.co_firstlineno, f"{problem}; rename the function")
    doc = (function.__doc__ or "A feature of your own.").strip().split("\n")[0]
    FEATURES[name] = Feature(function, sides == ("pair",))
    register(column, sides, GROUP, name, doc, Path(code.co_filename).name)


def _values(function: Any, calls: Iterable[tuple[Any, ...]]) -> list[str]:
    path, name, values = function.__code__.co_filename, function.__name__, []
    with noting_files(Path(path)):
        for document, *mentions in calls:
            try:
                values.append(function(document, *mentions))
            except Exception as error:
                what = f"the feature {name} failed on document {document.id!r}"
                raise _blame(path, error, what) from error
    for kind in set(map(type, values)):
        # Floats would make a weight for each number, and an object's text differs between runs.
        if not issubclass(kind, str | int | None) and not kind.__name__.startswith(("int", "bool")):
            problem = f"the feature {name} returned a {kind.__name__}"
            fix = "return a string, a whole number, a bool or None, putting measures in buckets"
            raise InputError(path, function.__code__.co_firstlineno, f"{problem}; {fix}")
    return list(map(str, values))


def _blame(path: str, error: BaseException, what: str) -> InputError:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == path]
    line = lines[-1] if lines else getattr(error, "lineno", None)
    return InputError(path, line, f"{what} ({type(error).__name__}: {error}); correct the plugin")


def load_plugin(path: Path) -> None:
    """Run a Python file for the features that it defines."""
    before = dict(ATOMS)
    if not path.is_file():
        raise InputError(path, None, "no such plugin file; check the path")
    try:
        with noting_files(path):
            runpy.run_path(str(path), run_name=path.stem)
    except FeatcorefError:
        raise
    except Exception as error:
        raise _blame(str(path), error, "the plugin cannot be loaded") from error
    if before == ATOMS:
        fix = "put @featcoref.mention_feature or @featcoref.pair_feature above a function"
        raise InputError(path, None, f"it defines no feature; {fix}")

"""Writes that never leave half a result, and the reading of JSON, TOML and arrays."""

import hashlib
import json
import os
import re
import shutil
import tomllib
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import IO, Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from featcoref.core.calibration import Calibration
from featcoref.core.errors import FeatcorefError, InputError, UsageError, nearest
from featcoref.core.text_files import read_text

T = TypeVar("T")
RESTORE = "copy the model again, or retrain it"
CALIBRATION = "calibration.json"
_WANTED = {  # by msgspec's names
    "str": "a string",
    "int": "a whole number",
    "bool": "true or false",
    "object": "a table",
    "array": "a list, in square brackets",
}
_TABLE = re.compile(r"\s*\[\[?\s*(\w+)\s*\]")
_DESCRIPTORS, _MOST_LINKS = re.compile(r"/dev/fd|/proc/\d+/fd"), 40


def home() -> Path:
    """Where corpora and caches live: ``$FEATCOREF_HOME``, or the platform's cache folder."""
    if folder := os.environ.get("FEATCOREF_HOME"):
        return Path(folder).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("featcoref")


def _beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:100]}.{uuid.uuid4().hex[:8]}.tmp")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Make the folder of ``path``, and name it in any failure to write."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        problem = f"cannot be written ({error.strerror or error})"
        raise FeatcorefError(f"{path}: {problem}; check the path and the free space") from None


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Refuse to write what another run is writing. The system frees a killed run's lock."""
    from filelock import FileLock, Timeout

    target = real(path)
    file = target.with_name(f".{target.name[:200]}.lock")
    lock = FileLock(file, timeout=0, is_singleton=True)  # so that one thread may nest these
    with writing(path):
        try:
            lock.acquire()
        except Timeout:
            problem = f"{path}: another run is writing it"
            raise FeatcorefError(f"{problem}; wait for that one, or choose another name") from None
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):  # Windows removes it on release
                file.unlink()
        lock.release()


def checksum(path: Path) -> str:
    """A hash of a file, or of all those in a folder. Git may change line ends, so none count."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        listing = [(file.relative_to(path).as_posix(), checksum(file)) for file in files]
        return hashlib.sha256(ascii(listing).encode()).hexdigest()[:16]
    found = hashlib.sha256()
    with path.open("rb") as stream:
        for line in stream:
            found.update(line.replace(b"\r\n", b"\n"))
    return found.hexdigest()[:16]


def real(path: Path) -> Path:
    """Where a path leads. Unlike ``Path.resolve``, this never raises."""
    return Path(os.path.realpath(path))


def is_stream(path: Path) -> bool:
    """Whether it is a device, a pipe or an open descriptor, such as a redirected /dev/stdout."""
    link = path
    for _ in range(_MOST_LINKS):
        if _DESCRIPTORS.fullmatch(real(link.parent).as_posix()):
            return True
        if not link.is_symlink():
            break
        link = link.parent / link.readlink()
    return path.is_char_device() or path.is_fifo()


def check_writable(path: Path) -> None:
    """Fail now, and not after long work, if nothing can be made at ``path``."""
    target = real(path)
    if any(part.is_symlink() for part in (target, *target.parents)):
        raise FeatcorefError(f"{path}: its links form a loop; choose another name")
    folder = next((parent for parent in target.parents if parent.exists()), target)
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise FeatcorefError(f"{path}: cannot be made inside {folder}; choose another place")


def check_file_name(path: Path) -> None:
    """Fail now, and not after long work, if no file can be written at ``path``."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder; name a file to write, such as {path / 'NAME'}")
    if not is_stream(path):
        check_writable(path)


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """Write to a temporary name, which becomes ``path`` only if the block succeeds."""
    check_file_name(path)
    if is_stream(path):  # renaming would replace /dev/null itself, or the log behind a >>
        with path.open("ab") as stream:
            yield stream
        return
    target = real(path)
    temporary = _beside(target)
    with writing(path):
        try:
            with temporary.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.is_file():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Fill a temporary folder, which replaces ``path`` only if the block succeeds."""
    target = real(path)
    temporary, previous = _beside(target), _beside(target)
    with writing(path):
        try:
            temporary.mkdir()
            yield temporary
            if target.exists():
                target.rename(previous)
            temporary.rename(target)
        finally:
            if previous.exists() and not target.exists():
                previous.rename(target)
            shutil.rmtree(temporary, ignore_errors=True)
            shutil.rmtree(previous, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text, all or nothing."""
    with new_file(path) as stream:
        stream.write(text.encode())


def write_json(path: Path, value: object, indent: int | None = 2) -> None:
    """Write JSON, all or nothing. A dataclass becomes an object."""
    text = json.dumps(value, indent=indent, ensure_ascii=False, default=msgspec.to_builtins)
    write_text(path, text + "\n")


def read_json(path: Path, kind: type[T], fix: str = RESTORE, newest: int | None = None) -> T:
    """Read JSON that we wrote, as a type. If it has a format version, give the ``newest``."""
    try:
        value = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        line, reason = getattr(error, "lineno", None), getattr(error, "msg", error)
        raise InputError(path, line, f"damaged JSON ({reason}); {fix}") from None
    if newest and isinstance(value, dict):
        check_format(path, value.get("format"), newest)
    return convert(value, kind, path, fix)


def convert(value: object, kind: type[T], path: Path, fix: str = RESTORE) -> T:
    """Check a stored value against a type, and build that type."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise InputError(path, None, f"damaged ({str(error).replace('$.', '')}); {fix}") from None


def read_calibration(folder: Path, groups: int) -> Calibration:
    """Read a model's calibration, which has a line for each of ``groups``."""
    found = read_json(path := folder / CALIBRATION, Calibration)
    if not len(found.slopes) == len(found.intercepts) == groups:
        raise InputError(path, None, f"damaged (each list should have {groups} numbers); {RESTORE}")
    return found


class TomlFile:
    """A TOML file that users write. Its format version may be left out."""

    def __init__(self, path: Path, supported: int, fix: str) -> None:
        self.path, self.text = path, read_text(path)
        self._table = range(0)  # the lines of the table that is being read
        try:
            self.fields = tomllib.loads(self.text)
        except (ValueError, RecursionError) as error:
            found = re.search(r"at line (\d+)", str(error))
            line = int(found[1]) if found else self.text.rstrip().count("\n") + 1
            raise InputError(path, line, f"not valid TOML: {error}; {fix}") from None
        check_format(path, self.fields.get("format", supported), supported)

    def enter(self, name: str, index: int = 0) -> None:
        """Make errors look for their line first in a table: the ``index``-th with this name."""
        lines = enumerate(self.text.split("\n"), 1)
        headers = [(n, found[1]) for n, line in lines if (found := _TABLE.match(line))]
        starts = [(0, ""), *headers, (self.text.count("\n") + 2, "")]
        own = [range(a, b) for (a, table), (b, _) in pairwise(starts) if table == name]
        self._table = own[index] if index < len(own) else range(0)

    def error(self, near: object, message: str) -> InputError:
        """An error on the first line that has the key ``near``; else that value; else that text."""
        lines = [line.partition("#")[0] for line in self.text.split("\n")]
        text = re.escape(str(near))
        forms = rf"(^|[{{,])\s*['\"]?{text}['\"]?\s*[=.]", rf"['\"]{text}['\"]", text
        found = (
            number
            for numbers in (self._table, range(1, len(lines) + 1))
            for form in forms
            for number in numbers
            if number and re.search(form, lines[number - 1])
        )
        return InputError(self.path, next(found, None), message)

    def convert(self, table: Mapping[str, Any], types: Mapping[str, Any]) -> dict[str, Any]:
        """Check a table's keys, and give each value the type that ``types`` has for it."""
        found = {}
        for key, value in table.items():
            if key not in types:
                raise self.error(key, f"unknown key {key!r}; did you mean {nearest(key, types)!r}?")
            try:
                found[key] = msgspec.convert(value, types[key])
            except msgspec.ValidationError as error:
                wanted = next(
                    text for name, text in _WANTED.items() if f"Expected `{name}" in str(error)
                )
                what = "each item" if " - at `$[" in str(error) else "it"
                raise self.error(key, f"{key} is {value!r}; make {what} {wanted}") from None
        return found


def check_format(path: str | Path, found: object, supported: int) -> None:
    """Refuse a stored file whose format version we do not know."""
    if type(found) is not int or found < 1:
        raise InputError(path, None, f"no valid format version; it should be {supported}")
    if found > supported:
        problem = f"format {found} is newer than this featcoref reads (format {supported})"
        raise InputError(path, None, f"{problem}; upgrade featcoref")


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """Read an ``.npz`` file, never unpickling."""
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as archive:
            return dict(archive)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(path, None, f"missing or damaged arrays; {RESTORE}") from None

"""Keeping an output apart from its inputs, so that it neither replaces one nor is read as one."""

import hashlib
import os
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from featcoref import storage
from featcoref.core.errors import FeatcorefError, UsageError
from featcoref.formats import folders

_BESIDE = ("", ".partial", ".progress")


def _status(file: Path | IO[Any]) -> os.stat_result | None:
    """The ``stat`` of a regular file; ``None`` for anything else."""
    with suppress(OSError, ValueError):
        found = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
        return found if stat.S_ISREG(found.st_mode) else None
    return None


class Destination:
    """An output path, or ``-``, checked against the inputs before any work."""

    def __init__(self, output: str, inputs: Sequence[str]) -> None:
        self.path = None if output == "-" else Path(output)
        if self.path:
            storage.check_file_name(self.path)
        self._inputs, self._status = inputs, _status(self.path or sys.stdout)
        target = self.path and storage.real(self.path)
        self._names = {Path(f"{target}{suffix}") for suffix in _BESIDE} if target else set()

    def _is_same(self, file: Path | IO[Any]) -> bool:
        other = self._status and _status(file)
        return bool(self._status and other and os.path.samestat(self._status, other))

    def is_output(self, file: Path) -> bool:
        """Whether a file that was found in a folder is one of those being written."""
        return self._is_same(file) or (bool(self._names) and storage.real(file) in self._names)

    def check(self) -> None:
        """Refuse to write over an input. In a folder, our earlier output is not an input."""
        name = "standard output" if self.path is None else str(self.path)
        for path in self._inputs if self._status else ():
            found = folders.many(path)
            if found is None and self._is_same(sys.stdin if path == "-" else Path(path)):
                raise UsageError(f"{name} would replace its own input; choose another name")
            if found and any(map(self._is_same, found)) and not self._may_be_replaced():
                problem = f"{name} is part of its own input, {path}, and is not an earlier output"
                raise UsageError(f"{problem}; choose another name, or delete it first")

    def _may_be_replaced(self) -> bool:
        assert self._status
        if self.path is None or storage.is_stream(self.path) or not self._status.st_size:
            return True
        with suppress(OSError):
            return self._receipt().read_text("ascii") == self._checksum()
        return False

    def remember(self) -> None:
        """Note what was written among the inputs, so that the same command may write it again."""
        if self.path is None or storage.is_stream(self.path):
            return
        self._status = _status(self.path)
        if any(self._is_same(file) for path in self._inputs for file in folders.many(path) or ()):
            with suppress(FeatcorefError, OSError):  # without a receipt, the next run only asks
                storage.write_text(self._receipt(), self._checksum())

    def _receipt(self) -> Path:
        assert self.path
        name = hashlib.sha256(os.fsencode(storage.real(self.path))).hexdigest()[:32]
        return storage.home() / "outputs" / name

    def _checksum(self) -> str:
        assert self.path
        with self.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

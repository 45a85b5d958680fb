"""From a file's bytes to its lines: compression, encodings and line ends, for every reader."""

import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import IO, Any, cast

from featcoref.core import limits
from featcoref.core.errors import InputError, UsageError

_UNDECODED = re.compile("[\udc80-\udcff]")
_SAVE = "save the file as UTF-8"
NAME_THE_ENCODING = (
    f"{_SAVE}, or name its encoding: --encoding cp1252, or for a corpus PATH,encoding=cp1252"
)


class _Counted:
    """Counts the bytes read from a stream, which may be a pipe."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.size = stream, 0

    def read(self, size: int = -1) -> bytes:
        self.size += len(data := self._stream.read(size))
        return data


class _Unzipped(io.RawIOBase):
    """A gzip stream that stops before it fills the memory or the day."""

    def __init__(self, stream: IO[bytes], path: str | PathLike[str]) -> None:
        self._packed, self._path = _Counted(stream), path
        self._file = gzip.GzipFile(fileobj=cast(IO[bytes], self._packed), mode="rb")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read1(min(len(buffer), 1 << 16))
        if self._file.tell() > max(limits.ALWAYS_EXPANDED, limits.EXPANSION * self._packed.size):
            fix = "if it really is text, unzip it first"
            problem = limits.over("its content", limits.EXPANSION, "times its own size", fix)
            raise InputError(self._path, None, problem)
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def _named_faults(path: str | PathLike[str]) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(path, None, f"damaged gzip data ({error}); copy it again") from None
    except UnicodeError as error:
        raise InputError(path, None, f"cannot be decoded ({error}); {_SAVE}") from None
    except OSError as error:
        raise InputError(path, None, f"cannot be read ({error.strerror}); check the path") from None


@contextmanager
def open_text(path: str | PathLike[str], encoding: str | None = None) -> Iterator[IO[str]]:
    """A file, or standard input for ``-``, with its line ends untouched.

    A byte-order mark decides, then ``encoding``, and else it is UTF-8. Bytes that do not fit come
    as surrogates, so that ``check_decoded`` can refuse one document and let the others through.
    """
    with _named_faults(path), ExitStack() as stack:
        if str(path) == "-":  # with a buffer of our own, whose lock Python does not need to exit
            data: Any = io.BufferedReader(getattr(sys.stdin.buffer, "raw", sys.stdin.buffer))
            stack.callback(data.detach)
        else:
            data = stack.enter_context(Path(path).open("rb"))
        if data.peek(2).startswith(b"\x1f\x8b"):
            data = io.BufferedReader(_Unzipped(data, path))
        head = data.peek(4096)[:4096]
        marked = json.detect_encoding(head)  # which goes by the byte-order mark, in any text
        if marked in ("utf-8-sig", "utf-16", "utf-32"):
            encoding = marked
        elif not encoding and head.count(0) > len(head) // 100:
            problem = "binary data, or UTF-16 without a byte-order mark; save it as UTF-8 text"
            raise InputError(path, 1, f"{problem}, or name its encoding: --encoding utf-16-le")
        stream = io.TextIOWrapper(data, encoding or "utf-8", "surrogateescape", newline="")
        stack.callback(stream.detach)  # standard input is not ours to close
        yield stream


def peek(stream: IO[str]) -> str:
    """Roughly how a stream from ``open_text`` begins, before anything is read from it."""
    opened: Any = stream
    return opened.buffer.peek(4096).decode(opened.encoding, "ignore")


def whole_lines(stream: IO[str], path: str) -> Iterator[str]:
    """A stream's lines, with their ends."""
    for number, line in enumerate(iter(partial(stream.readline, limits.LINE + 1), ""), 1):
        if len(line) > limits.LINE:
            fix = "split its document, or check that the file is text"
            raise InputError(path, number, limits.over("this line", limits.LINE, "characters", fix))
        yield line


def plain_line(line: str) -> str:
    """A line without its end, or the byte-order mark that files joined with ``cat`` keep."""
    return line.rstrip("\r\n").removeprefix("\ufeff")


def read_text(path: str | PathLike[str], encoding: str | None = None, fix: str = _SAVE) -> str:
    """A whole file, with ``\\n`` for every line end."""
    with open_text(path, encoding) as stream:
        text = stream.read(limits.HELD_CHARACTERS + 1)
    if len(text) > limits.HELD_CHARACTERS:
        problem = limits.over("the file", limits.HELD_CHARACTERS, "characters", "check the path")
        raise InputError(path, None, problem)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    check_decoded([text], path, 1, fix)
    return text.removeprefix("\ufeff").replace("\n\ufeff", "\n")


def is_decoded(text: str) -> bool:
    """Whether all the bytes of a text could be decoded."""
    return not _UNDECODED.search(text)


def check_decoded(
    lines: Sequence[str], path: str | PathLike[str], first_line: int, fix: str = NAME_THE_ENCODING
) -> None:
    """Refuse lines with bytes that could not be decoded."""
    if found := _UNDECODED.search(text := "\n".join(lines)):
        line = first_line + text.count("\n", 0, found.start())
        raise InputError(path, line, f"byte 0x{ord(found[0]) & 0xFF:02X} cannot be decoded; {fix}")


def check_encoding(name: str | None) -> None:
    """Refuse a name that is no codec for text."""
    try:
        io.TextIOWrapper(io.BytesIO(), name or "utf-8")
    except (LookupError, ValueError):
        raise UsageError(f"unknown encoding {name!r}; give a codec such as cp1252") from None

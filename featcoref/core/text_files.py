"""From a file's bytes to its lines: compression, encodings and line ends, for every reader."""

import codecs
import gzip
import io
import logging
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import IO, Any

from featcoref.core.errors import InputError

log = logging.getLogger(__name__)

READ_ERRORS = (OSError, EOFError, UnicodeError, zlib.error)  # from a stream of `open_text`
_UNDECODED = re.compile("[\udc80-\udcff]")
# UTF-32 comes first: its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@contextmanager
def open_text(path: str | PathLike[str]) -> Iterator[IO[str]]:
    """A file, or standard input for ``-``, with its line ends untouched.

    Bytes that are not UTF-8 come as surrogates, for ``check_decoded`` or ``as_prose`` to judge.
    """
    with ExitStack() as stack:
        try:
            data: Any = (
                sys.stdin.buffer if str(path) == "-" else stack.enter_context(Path(path).open("rb"))
            )
        except OSError as error:
            raise InputError(
                path, None, f"cannot be read ({error.strerror}); check the path"
            ) from None
        if not hasattr(data, "peek"):
            stack.callback((data := io.BufferedReader(data)).detach)
        if data.peek(2).startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=data)
        head = data.peek(4096)[:4096]
        encoding = next((name for mark, name in _MARKS if head.startswith(mark)), "utf-8-sig")
        if encoding == "utf-8-sig" and head.count(0) > len(head) // 100:
            problem = "binary data, or UTF-16 without a byte-order mark; save it as UTF-8 text"
            raise InputError(path, 1, problem)
        stream = io.TextIOWrapper(data, encoding, "surrogateescape", newline="")
        stack.callback(stream.detach)  # standard input is not ours to close
        yield stream


def plain_line(line: str) -> str:
    """Without its end, or the byte-order mark that files joined with ``cat`` keep."""
    return line.rstrip("\r\n").removeprefix("\ufeff")


def read_text(path: str | PathLike[str]) -> str:
    """A whole file that must be Unicode, with ``\\n`` for every line end."""
    try:
        with open_text(path) as stream:
            text = stream.read().replace("\r\n", "\n").replace("\r", "\n")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(path, None, f"damaged gzip data ({error}); copy it again") from None
    except UnicodeDecodeError as error:
        problem = f"not valid {error.encoding.upper()} ({error.reason})"
        raise InputError(path, None, f"{problem}; save the file as UTF-8") from None
    check_decoded([text], path, 1)
    return text.removeprefix("\ufeff").replace("\n\ufeff", "\n")


def check_decoded(lines: Sequence[str], path: str | PathLike[str], first_line: int) -> None:
    """Refuse lines with bytes that are not UTF-8."""
    if found := _UNDECODED.search(text := "\n".join(lines)):
        problem = f"byte 0x{ord(found[0]) & 0xFF:02X} is not valid UTF-8"
        fix = "(the file may be Windows-1252 or Latin-1); save the file as UTF-8"
        raise InputError(path, first_line + text.count("\n", 0, found.start()), f"{problem} {fix}")


def as_prose(text: str, path: str) -> str:
    """Plain text that is not UTF-8 is nearly always Windows-1252, so it is read as that."""
    if _UNDECODED.search(text) and _UNDECODED.sub("", text).isascii():  # else it is damaged UTF-8
        with suppress(UnicodeDecodeError):
            text = text.encode(errors="surrogateescape").decode("cp1252")
            log.warning("%s: not UTF-8, so read as Windows-1252", path)
    check_decoded([text], path, 1)
    return text

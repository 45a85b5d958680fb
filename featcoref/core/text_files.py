"""From a file's bytes to its lines: compression, encodings and line ends, for every reader."""

import codecs
import gzip
import sys
import zlib
from os import PathLike
from pathlib import Path

from featcoref.core.errors import InputError

# UTF-32 comes first: its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: str | PathLike[str]) -> str:
    """The text of a file, or of standard input for ``-``, with ``\\n`` for every line end."""
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else Path(path).read_bytes()
    except OSError as error:
        raise InputError(path, None, f"cannot be read ({error.strerror}); check the path") from None
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.decompress(data)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(path, None, f"damaged gzip data ({error}); copy it again") from None
    text = _decode(data, path).replace("\r\n", "\n").replace("\r", "\n")
    # Files joined with `cat` keep a byte-order mark at the start of each.
    return text.removeprefix("\ufeff").replace("\n\ufeff", "\n")


def _decode(data: bytes, path: str | PathLike[str]) -> str:
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and b"\0" in data[:4096]:
        problem = "binary data, or UTF-16 without a byte-order mark; save it as UTF-8 text"
        raise InputError(path, 1, problem)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        guess = " (the file may be Windows-1252 or Latin-1)" if encoding == "utf-8" else ""
        problem = f"byte 0x{data[error.start]:02X} is not valid {encoding.upper()}{guess}"
        raise InputError(path, line, f"{problem}; save the file as UTF-8") from None

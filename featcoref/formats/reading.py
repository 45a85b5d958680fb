"""The options that may follow a corpus's path: ``exports,layer=Coref,broken=drop``."""

import logging
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from featcoref.core.errors import InputError, UsageError
from featcoref.core.settings import override
from featcoref.core.text_files import check_encoding

log = logging.getLogger(__name__)

_OPTIONS = re.compile(r",\s*\w+=[^/]*$")
_BETWEEN_OPTIONS = re.compile(r",(?=\s*\w+=)")  # another comma is in a value: relations=A,B


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How to take a file's chains. ``layer=none`` takes none from an annotation tool's."""

    layer: str = ""  # of a WebAnno file, joined by +; or a field, or an attribute
    relations: str = ""  # those that mean identity, joined by +
    broken: Literal["refuse", "drop"] = "refuse"
    # These leave a file's lines meaning what they say.
    encoding: str | None = field(default=None, compare=False)
    is_only_copy: bool = field(default=False, compare=False)  # so nothing may be dropped

    def __post_init__(self) -> None:
        check_encoding(self.encoding)

    @classmethod
    def of(cls, path: str, options: Mapping[str, str]) -> "ReadOptions":
        """From the options after a path."""
        try:
            return override(cls(), options)
        except UsageError as error:
            raise UsageError(f"after {path}: {error}") from None

    def fault(self, path: str, line: int, problem: str, fix: str) -> None:
        """Refuse a broken mention or link, or else say that it is dropped."""
        if self.broken == "refuse":
            raise InputError(path, line, f"{problem}; {fix}, or drop it with PATH,broken=drop")
        log.warning("%s:%d: %s, so it is dropped", path, line, problem)


STRICT, WITHOUT_CHAINS = ReadOptions(), ReadOptions(layer="none", broken="drop")


def split_options(text: str, folder: Path = Path()) -> tuple[str, dict[str, str]]:
    """A path and its options. A file in ``folder`` whose own name looks like options wins."""
    found = None if os.path.lexists(folder / text) else _OPTIONS.search(text)
    if not found:
        return text, {}
    pairs = (option.partition("=") for option in _BETWEEN_OPTIONS.split(found[0])[1:])
    return text[: found.start()], {key.strip(): value for key, _, value in pairs}

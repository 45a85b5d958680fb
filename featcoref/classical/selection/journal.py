"""The journal: every finished trial, one JSON object a line, so that a killed search can resume.

The search is deterministic, so resuming is simply running it again with these results at hand.
Each key covers the data and the settings, so a result is never used for another search.
"""

import json
import logging
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import msgspec

from featcoref import migrations, storage
from featcoref.core.digests import digest
from featcoref.core.errors import InputError
from featcoref.core.text_files import read_text

log = logging.getLogger(__name__)

FORMAT = 1
Trial = tuple[
    str, list[list[tuple[list[str], int]]]
]  # its kind, and the two sets' atoms and counts


@dataclass(frozen=True, slots=True)
class _Header:
    journal: Literal["featcoref"]
    format: object = None


@dataclass(frozen=True, slots=True)
class _Record:
    key: str
    trial: str  # for people who read the file
    result: list[float]


class Journal:
    """The results of one ``search``, which is a digest. With no path, they stay in memory.

    ``released`` is the digest that earlier releases gave the same search.
    """

    def __init__(self, path: Path | None, search: str = "", released: str = "") -> None:
        self.path, self._search, self._released = path, search, released
        self.results: dict[str, list[float]] = {}
        if path and path.exists():
            self._read(path)
        elif path:
            storage.write_json(path, _Header("featcoref", FORMAT), indent=None)

    def _read(self, path: Path) -> None:
        first, *lines = (text := read_text(path)).split("\n")
        try:
            storage.check_format(path, msgspec.json.decode(first, type=_Header).format, FORMAT)
        except msgspec.DecodeError:
            problem = "not a journal of select-features; move it, or change --out"
            raise InputError(path, 1, problem) from None
        for line in lines:
            with suppress(ValueError, msgspec.ValidationError):  # a kill cut the line short
                record = msgspec.convert(json.loads(line), _Record)
                self.results[record.key] = record.result
        if self.results:
            log.info("Reusing any of the %d trials in %s that fit", len(self.results), path)
        if not text.endswith("\n"):
            self._append("")

    def find(self, trial: Trial) -> list[float] | None:
        """The result of a trial, if it has been run."""
        keys = digest(search=self._search, trial=trial), migrations.trial_key(self._released, trial)
        return next((self.results[key] for key in keys if key in self.results), None)

    def record(self, trial: Trial, description: str, result: list[float]) -> None:
        """Keep the result of a trial."""
        self.results[key := digest(search=self._search, trial=trial)] = result
        self._append(json.dumps(asdict(_Record(key, description, result))))

    def _append(self, line: str) -> None:
        if self.path:
            with self.path.open("ab") as stream:
                stream.write(line.encode() + b"\n")
                stream.flush()
                os.fsync(stream.fileno())

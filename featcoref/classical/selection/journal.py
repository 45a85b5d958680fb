"""The journal: every finished trial, one JSON object a line, so that a killed search can resume.

The search is deterministic, so resuming is simply running it again with these results at hand.
Each key covers the data and the settings, so a result is never used for another search.
"""

import json
import os
from pathlib import Path
from typing import Any

from featcoref import storage
from featcoref.core.errors import InputError
from featcoref.core.text_files import read_text

FORMAT = 1


class Journal:
    """Results by key. With no path, they are kept in memory only."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.results: dict[str, Any] = {}
        if path and path.exists():
            self._read(path)
        elif path:
            storage.write_text(path, json.dumps({"journal": "featcoref", "format": FORMAT}) + "\n")

    def _read(self, path: Path) -> None:
        text = read_text(path)
        header, *records = map(_parsed, text.split("\n"))
        if header.get("journal") != "featcoref":
            raise InputError(path, 1, "not a journal of select-features; move it, or change --out")
        storage.check_format(path, header.get("format"), FORMAT)
        for record in records:  # a line cut short by a kill is skipped, and its trial is run again
            if isinstance(record.get("key"), str) and isinstance(record.get("result"), list):
                self.results[record["key"]] = record["result"]
        if not text.endswith("\n"):
            self._append("")

    def record(self, key: str, what: str, result: Any) -> None:
        """Keep a result. ``what`` is for people who read the file."""
        self.results[key] = result
        self._append(json.dumps({"key": key, "trial": what, "result": result}))

    def _append(self, line: str) -> None:
        if self.path:
            with self.path.open("ab") as stream:
                stream.write(line.encode() + b"\n")
                stream.flush()
                os.fsync(stream.fileno())


def _parsed(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except ValueError:
        return {}
    return record if isinstance(record, dict) else {}

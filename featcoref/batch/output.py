"""Writing outcomes as they come, so that a killed run can go on exactly where it stopped."""

import gzip
import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO

from featcoref import storage
from featcoref.batch.job import Outcome
from featcoref.core.coreference import Example
from featcoref.core.errors import InputError, UsageError
from featcoref.formats import corefud, files
from featcoref.formats.records import Failure, Record

FORMAT = 1
_AFRESH = "delete it to start afresh"


@dataclass(slots=True)
class Tally:
    """How far a run has come. ``inputs`` is a hash of the job and of every document so far."""

    inputs: str
    batches: int = 0
    documents: int = 0
    failures: int = 0
    entities: int = 0
    size: int = 0  # bytes written


def chained(digest: str, batch: Sequence[Record]) -> str:
    """The hash of the inputs so far, after one more batch."""
    return hashlib.sha256((digest + ascii(batch)).encode()).hexdigest()


class Output:
    """Turns outcomes into bytes. With a ``progress`` file, it records each safe batch."""

    def __init__(
        self, stream: IO[bytes], to: str, tally: Tally, progress: Path | None, compress: bool
    ) -> None:
        self.to, self.tally = to, tally
        self._stream, self._progress, self._compress = stream, progress, compress

    def _text(self, outcome: Outcome) -> str:
        tally = self.tally
        tally.documents += 1
        if isinstance(outcome, str):
            return outcome
        if isinstance(outcome, Failure):
            tally.failures += 1
            return self._failure(outcome)
        return self._lines(outcome)

    def _lines(self, example: Example) -> str:
        tally = self.tally
        if self.to == corefud.NAME and tally.documents - tally.failures > 1:
            lines = corefud.write([example], tally.entities)
        else:
            lines = files.FORMATS[self.to].write([example])
        text = "".join(line + "\n" for line in lines)
        tally.entities += len(example.clusters)
        return text

    def _failure(self, failure: Failure) -> str:
        if self.to == "html":
            from featcoref.report import page

            return page.failure(failure.id, failure.message)
        records = {
            "json": {"id": failure.id, "error": failure.message},
            "jsonlines": {"doc_key": str(failure.id), "sentences": [], "error": failure.message},
        }
        return json.dumps(records[self.to]) + "\n" if self.to in records else ""

    def _put(self, text: str) -> None:
        data = text.encode(errors="backslashreplace")  # which in JSON is a lone surrogate's escape
        data = gzip.compress(data, mtime=0) if self._compress else data
        self._stream.write(data)
        self._stream.flush()
        self.tally.size += len(data)

    def frame(self, part: int) -> None:
        """Write what comes before (0) or after (1) all the documents."""
        if self.to == "html":
            from featcoref.report import page

            self._put(page.frame()[part])

    def write(self, outcomes: Sequence[Outcome], inputs: str) -> None:
        """Write one batch."""
        self._put("".join(map(self._text, outcomes)))
        self.tally.batches, self.tally.inputs = self.tally.batches + 1, inputs
        if self._progress:
            os.fsync(self._stream.fileno())
            storage.write_json(self._progress, {"format": FORMAT, **asdict(self.tally)})


def _read_tally(progress: Path, partial: Path) -> Tally:
    fields = storage.read_json(progress, _AFRESH)
    storage.check_format(progress, fields.pop("format", None), FORMAT)
    if {k: type(v) for k, v in fields.items()} != {
        k: type(v) for k, v in asdict(Tally("")).items()
    }:
        raise InputError(progress, None, f"damaged; {_AFRESH}")
    if not partial.is_file() or partial.stat().st_size < fields["size"]:
        raise InputError(progress, None, f"{partial.name} is missing or cut short; {_AFRESH}")
    return Tally(**fields)


@contextmanager
def to_file(path: Path, to: str, job: str, resume: bool) -> Iterator[Output]:
    """Write ``PATH.partial``, which becomes ``path`` at the end, beside ``PATH.progress``."""
    compress = path.suffix.lower() == ".gz"
    if path.is_char_device() or path.is_fifo():
        with path.open("wb") as device:
            yield Output(device, to, Tally(job), None, compress)
        return
    storage.check_writable(path)
    target = path.resolve()
    partial, progress = (Path(f"{target}.{suffix}") for suffix in ("partial", "progress"))
    if progress.exists() and not resume:
        raise UsageError(f"{progress} is left from an unfinished run; add --resume, or {_AFRESH}")
    tally = _read_tally(progress, partial) if progress.exists() else Tally(job)
    try:
        with storage.writing(path), partial.open("ab") as stream:
            stream.truncate(tally.size)  # a batch that was written but not recorded is done again
            yield Output(stream, to, tally, progress, compress)
            os.fsync(stream.fileno())
        # Where nothing could be resolved, there is nothing worth replacing an older file with.
        if tally.failures < tally.documents or (to == "json" and not target.exists()):
            if target.is_file():
                shutil.copymode(target, partial)
            partial.replace(target)
        progress.unlink(missing_ok=True)
    finally:
        if not progress.exists():
            partial.unlink(missing_ok=True)

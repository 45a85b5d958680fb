"""Writing outcomes as they come, so that a killed run can go on exactly where it stopped."""

import gzip
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from operator import attrgetter
from pathlib import Path
from typing import IO, Any

from featcoref import storage
from featcoref.batch.job import Job, Outcome
from featcoref.core.digests import digest
from featcoref.core.errors import InputError, UsageError
from featcoref.formats.records import Failure, Record
from featcoref.formats.writer import Writer, Written

FORMAT = 2
_AFRESH = "delete it to start afresh"


@dataclass(slots=True)
class Tally:
    """How far a run has come. ``inputs`` is a hash of the job and of every document so far."""

    inputs: str
    batches: int
    documents: int
    failures: int
    entities: int
    size: int  # bytes written

    @classmethod
    def start(cls, job: Job) -> "Tally":
        """The state of a job that has done nothing yet."""
        return cls(job.fingerprint, 0, 0, 0, 0, 0)


def chained(before: str, batch: Sequence[Record]) -> str:
    """Add a batch to the digest of a job and its earlier batches. Messages may be reworded."""
    of_chunk = attrgetter("format", "path", "line", "header", "lines")
    records = [r.id if isinstance(r, Failure) else of_chunk(r) for r in batch]
    return digest(before=before, records=records)


class Output:
    """Turns outcomes into bytes. With a ``progress`` file, it records each safe batch."""

    def __init__(
        self,
        stream: IO[bytes],
        writer: Writer[Any],
        tally: Tally,
        compress: bool,
        progress: Path | None = None,
    ) -> None:
        self.writer, self.tally, self.progress = writer, tally, progress
        self.is_kept = True  # unless nothing could be resolved
        self._stream, self._compress = stream, compress

    def _text(self, outcome: Outcome) -> str:
        tally = self.tally
        written = Written(tally.documents - tally.failures, tally.entities)
        tally.documents += 1
        if isinstance(outcome, Failure):
            tally.failures += 1
            return self.writer.failure(outcome.id, outcome.message)
        if isinstance(outcome, str):
            return outcome
        text = self.writer.document(outcome, written)
        tally.entities = written.entities
        return text

    def put(self, text: str) -> None:
        """Write some text at once."""
        if not text:
            return
        data = text.encode(errors="backslashreplace")  # which in JSON is a lone surrogate's escape
        data = gzip.compress(data, mtime=0) if self._compress else data
        self._stream.write(data)
        self._stream.flush()
        self.tally.size += len(data)

    def write(self, outcomes: Sequence[Outcome], inputs: str) -> None:
        """Write one batch."""
        self.put("".join(map(self._text, outcomes)))
        self.tally.batches, self.tally.inputs = self.tally.batches + 1, inputs
        if self.progress:
            os.fsync(self._stream.fileno())
            storage.write_json(self.progress, {"format": FORMAT, **asdict(self.tally)})


def _read_tally(progress: Path, partial: Path) -> Tally:
    tally = storage.read_json(progress, Tally, _AFRESH, newest=FORMAT)
    if not partial.is_file() or partial.stat().st_size < tally.size:
        raise InputError(progress, None, f"{partial.name} is missing or cut short; {_AFRESH}")
    return tally


@contextmanager
def to_stream(stream: IO[bytes], job: Job, compress: bool = False) -> Iterator[Output]:
    """Write to what cannot be taken back, or resumed."""
    yield Output(stream, job.writer, Tally.start(job), compress)


@contextmanager
def to_file(path: Path, job: Job, resume: bool) -> Iterator[Output]:
    """Write ``PATH.partial``, which becomes ``path`` at the end, beside ``PATH.progress``."""
    compress = path.suffix.lower() == ".gz"
    if storage.is_stream(path):
        with path.open("ab") as device, to_stream(device, job, compress) as output:
            yield output
        return
    target = storage.real(path)
    partial, progress = (Path(f"{target}.{suffix}") for suffix in ("partial", "progress"))
    with storage.locked(path):
        if progress.exists() and not resume:
            problem = f"{progress} is left from an unfinished run"
            raise UsageError(f"{problem}; add --resume, or {_AFRESH}")
        tally = _read_tally(progress, partial) if progress.exists() else Tally.start(job)
        try:
            with storage.writing(path), partial.open("ab") as stream:
                stream.truncate(tally.size)  # a batch written but not recorded is done again
                yield (output := Output(stream, job.writer, tally, compress, progress))
                os.fsync(stream.fileno())
            # Where nothing could be resolved, there is nothing worth replacing an older file with.
            has_only_errors = job.writer.name == "json" and not target.exists()
            output.is_kept = tally.failures < tally.documents or has_only_errors
            if output.is_kept:
                if target.is_file():
                    shutil.copymode(target, partial)
                partial.replace(target)
            progress.unlink(missing_ok=True)
        finally:
            if not progress.exists():
                partial.unlink(missing_ok=True)

"""The work of one worker: a batch of unread documents in, what to write for each out."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from featcoref import migrations, shipped
from featcoref.annotate.parsers import check_parser
from featcoref.core.coreference import Example
from featcoref.core.digests import digest
from featcoref.core.document import Document
from featcoref.core.errors import FeatcorefError
from featcoref.core.known import NOBODY, Known
from featcoref.core.raw_text import RawText
from featcoref.formats import files, losses, records
from featcoref.formats.layers import Chunk
from featcoref.formats.records import Failure, Record
from featcoref.formats.writer import Writer, Written
from featcoref.pipeline.folder import check_files, model_folder, read_manifest
from featcoref.pipeline.model import Model, open_model
from featcoref.pipeline.result import as_raw_text

Outcome = str | Example | Failure  # an example is for a corpus format, whose writer has a state

# Stopped runs record this. It changes only if the same model would now write other bytes.
_OUTPUT_VERSION = 1
_lock = threading.Lock()  # a Dask worker's threads share one model and its plugins


@lru_cache(maxsize=1)
def _open(
    model: str | None,
    parser: str | None,
    plugins: tuple[Path, ...],
    any_language: bool,
    version: str,
) -> Model:
    for path in plugins:
        from featcoref.classical.features.plugins import load_plugin

        load_plugin(path)
    check_files(folder := model_folder(model), manifest := read_manifest(folder))
    if _version(manifest, plugins) == version:
        return open_model(folder, manifest, parser, any_language)
    problem = f"the model {model or shipped.DEFAULT} or a plugin has changed during the run"
    raise FeatcorefError(f"{problem}; give every worker the same files, and then resume")


def _sources(plugins: Sequence[Path]) -> list[bytes]:
    return [path.read_bytes() for path in plugins if path.is_file()]


def _version(manifest: Mapping[str, Any], plugins: Sequence[Path]) -> str:
    return digest(output=_OUTPUT_VERSION, model=manifest, plugins=_sources(plugins))


@dataclass(frozen=True, slots=True)
class Job:
    """What to do with each document. It is small: every process loads the model for itself."""

    model: str | None
    version: str  # of the model and plugins, so that a long-lived worker never uses a stale one
    parser: str | None
    plugins: tuple[Path, ...]
    writer: Writer[Any]
    min_confidence: float
    any_language: bool = False
    lose: tuple[str, ...] = ()
    known: Known = NOBODY

    @classmethod
    def of(
        cls,
        model: str | None,
        parser: str | None,
        plugins: Sequence[Path],
        writer: Writer[Any],
        min_confidence: float,
        any_language: bool = False,
        lose: tuple[str, ...] = (),
    ) -> "Job":
        """Make a job, with absolute paths so that workers elsewhere can use it."""
        check_parser(parser)
        version = _version(read_manifest(model_folder(model)), plugins)
        paths = tuple(path.absolute() for path in plugins)
        if model and model_folder(model) == Path(model):
            model = str(Path(model).absolute())
        return cls(model, version, parser, paths, writer, min_confidence, any_language, lose)

    @property
    def fingerprint(self) -> str:
        """A hash of all that the output depends on, beside the documents."""
        return digest(
            model=self.version,
            parser=self.parser,
            format=self.writer.name,
            min_confidence=self.min_confidence,
            rewrite=getattr(self.writer, "rewrite", False),
            rewriting=getattr(self.writer, "editing", None),
            known=msgspec.to_builtins(self.known.entities),
        )

    def earlier(self) -> Iterator[tuple["Job", str]]:
        """Each job that this command may have begun in an earlier release, with its digest then."""
        for model in [self.model] if self.model else migrations.DEFAULT_MODELS:
            manifest = read_manifest(folder := model_folder(model))
            job = replace(self, model=model, version=_version(manifest, self.plugins))
            for old in migrations.job_digests(job, folder, manifest, _sources(self.plugins)):
                yield job, old

    def open(self) -> Model:
        """The model, loaded once in each process."""
        return _open(self.model, self.parser, self.plugins, self.any_language, self.version)

    def run(self, batch: Sequence[Record]) -> list[Outcome]:
        """Resolve a batch. A bad document spoils no other, but a bad set-up is raised."""
        with _lock:
            model, items = self.open(), list(map(records.read, batch))
            documents = (item.document for item in items if isinstance(item, Example))
            is_raw = any(isinstance(item, RawText) for item in items)
            if is_raw or any(map(model.annotator.needs_parser, documents)):
                _ = model.annotator.parser
            try:
                return self._resolve(model, items)
            except Exception:
                return [self._alone(model, *pair) for pair in zip(items, batch, strict=True)]

    def _alone(self, model: Model, item: RawText | Example | Failure, record: Record) -> Outcome:
        try:
            return self._resolve(model, [item])[0]
        except Exception as error:  # a million documents must not be lost to a bug in one
            assert isinstance(record, Chunk)
            name = item.document.id if isinstance(item, Example) else item.id
            problem = str(error)
            if not isinstance(error, FeatcorefError):
                problem = f"document {name!r} failed ({error!r}); please report it, with its text"
            return Failure(name, f"{record.path}:{record.line}: {problem}")

    def _resolve(self, model: Model, items: Sequence[RawText | Example | Failure]) -> list[Outcome]:
        texts = iter(model.annotator.read([i for i in items if isinstance(i, RawText)]))
        tokens = iter(
            model.annotator.complete([i.document for i in items if isinstance(i, Example)])
        )
        sound = [item for item in items if not isinstance(item, Failure)]
        documents = [next(texts if isinstance(item, RawText) else tokens) for item in sound]
        outcomes = iter(self._outcomes(model, sound, documents))
        return [item if isinstance(item, Failure) else next(outcomes) for item in items]

    def _outcomes(
        self, model: Model, items: Sequence[RawText | Example], documents: Sequence[Document]
    ) -> list[Outcome]:
        pairs = zip(items, documents, strict=True)
        if self.writer.name in files.WRITERS:
            examples = (i if isinstance(i, Example) else Example(d, text=i.text) for i, d in pairs)
            casts = [[i.known if isinstance(i, RawText) else NOBODY, self.known] for i in items]
            resolutions = model.resolutions(documents, self.min_confidence, casts)
            found = zip(examples, resolutions, strict=True)
            answers = [replace(e, clusters=answer.clusters, judged=None) for e, answer in found]
            for answer in answers:
                losses.check(answer, self.writer.name, self.lose)
            return list(answers)
        language = model.manifest["language"]
        texts = [
            (item, d) if isinstance(item, RawText) else as_raw_text(d, language)
            for item, d in pairs
        ]
        results = model.results(
            [raw for raw, _ in texts], [d for _, d in texts], self.min_confidence, self.known
        )
        return [self.writer.document(result, Written()) for result in results]

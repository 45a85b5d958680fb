"""A trained model: it fills in a document's missing layers, resolves it, and lives in a folder."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from featcoref import storage
from featcoref.annotate.annotator import Annotator
from featcoref.core.batches import batches
from featcoref.core.coreference import Example, Resolution
from featcoref.core.document import Document
from featcoref.core.errors import InputError, UsageError
from featcoref.core.progress import track
from featcoref.core.raw_text import RawText
from featcoref.core.system import Options, Resolver
from featcoref.languages import get_language
from featcoref.pipeline.folder import (
    MANIFEST,
    check_destination,
    check_files,
    model_folder,
    read_manifest,
    rules_of,
    write_manifest,
)
from featcoref.pipeline.result import Result
from featcoref.pipeline.systems import system_type


class Model:
    """Made by ``featcoref.train`` or ``featcoref.load``.

    ``manifest`` records the system, its settings, the training data and the library versions.
    """

    def __init__(
        self, resolver: Resolver, manifest: dict[str, Any], parser: str | None = None
    ) -> None:
        self._resolver, self.manifest = resolver, manifest
        self._language = get_language(manifest["language"], rules_of(manifest))
        parser = parser or manifest["parser"]
        expected = manifest.get("parser_sha256") if parser == manifest["parser"] else None
        self.annotator = Annotator(self._language, manifest["deps"], parser, expected=expected)

    def __call__(self, text: str | Mapping[str, Any], *, min_confidence: float = 0) -> Result:
        """Resolve one text, or ``{"turns": [{"speaker": ..., "text": ...}, ...]}``."""
        return next(self.pipe([text], min_confidence=min_confidence))

    def pipe(
        self, texts: Iterable[str | Mapping[str, Any]], *, min_confidence: float = 0
    ) -> Iterator[Result]:
        """Resolve many texts lazily and in order, parsing a few at a time."""
        if isinstance(texts, str | Mapping):
            raise UsageError("pipe takes many texts; for one, call the model itself")
        raws = (RawText.of(text, str(number)) for number, text in enumerate(texts))
        for batch in batches(raws, lambda raw: len(raw.text)):
            for raw, document in zip(batch, self.annotator.read(batch), strict=True):
                yield self.result(raw, document, min_confidence)

    def resolution(self, complete: Document, min_confidence: float = 0) -> Resolution:
        """Resolve a document that has been through ``annotator``."""
        found = self._resolver.resolve(complete) if complete.words else Resolution((), ())
        singletons = self.manifest["settings"].get("predict_singletons") == "yes"
        return found.surer_than(min_confidence, singletons) if min_confidence else found

    def result(self, raw: RawText, complete: Document, min_confidence: float = 0) -> Result:
        """The same, for a document with offsets into ``raw``."""
        resolution = self.resolution(complete, min_confidence)
        return Result(raw, complete, resolution, self._resolver, self._language)

    def resolve(self, document: Document) -> Resolution:
        """The clusters of a document that comes as tokens, and the links that made them."""
        if not isinstance(document, Document):
            raise _wrong_call("resolve", "a Document", document)
        return self.resolution(self.annotator.complete([document])[0])

    def predict(self, examples: Iterable[Example]) -> Iterator[Example]:
        """The same examples with predicted clusters, ready to be written or scored."""
        if isinstance(examples, str | Mapping | Example | Document):
            raise _wrong_call("predict", "many examples", examples)
        return self._predicted(examples)

    def _predicted(self, examples: Iterable[Example]) -> Iterator[Example]:
        for example in track(examples, "Resolving"):
            if not isinstance(example, Example):
                raise _wrong_call("predict", "examples, as featcoref.read gives them", example)
            with example.blamed():
                clusters = self.resolve(example.document).clusters
            yield replace(example, clusters=clusters, judged=None)

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write a model folder, all or nothing."""
        check_destination(Path(folder), overwrite)
        with storage.new_folder(Path(folder)) as temporary:
            self._resolver.save(temporary)
            write_manifest(temporary, self.manifest)


def _wrong_call(method: str, wanted: str, given: object) -> UsageError:
    if isinstance(given, Example):
        fix = "call model.predict([example]), or model.resolve(example.document)"
    elif isinstance(given, Document):
        fix = "call model.resolve(document)"
    else:
        fix = "for raw text, call model(text) or model.pipe(texts)"
    return UsageError(f"{method} takes {wanted}, not {type(given).__name__}; {fix}")


def load(folder: str | PathLike[str] | None = None, *, parser: str | None = None) -> Model:
    """Open a model folder, by default the shipped English one. Nothing in it is run or unpickled.

    ``parser`` fills missing layers, in place of the one that the model was trained with.
    """
    folder = model_folder(folder)
    manifest = read_manifest(folder)
    check_files(folder, manifest)
    system, language, settings = manifest["system"], manifest["language"], manifest["settings"]
    try:
        options = Options(system, None, language, settings, manifest["seed"], rules_of(manifest))
        resolver = system_type(system).load(options, folder, manifest)
    except UsageError as error:
        raise InputError(folder / MANIFEST, None, f"{error}; upgrade featcoref") from None
    return Model(resolver, manifest, parser)

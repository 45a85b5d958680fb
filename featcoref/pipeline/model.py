"""A trained model: it fills in a document's missing layers, resolves it, and lives in a folder."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, overload

from featcoref import migrations
from featcoref.annotate.annotator import Annotator
from featcoref.annotate.parser import TAGGER
from featcoref.core.batches import Pause, batches
from featcoref.core.coreference import Example, Resolution
from featcoref.core.document import Document
from featcoref.core.errors import FeatcorefError, InputError, UsageError, unknown
from featcoref.core.known import NOBODY, Known
from featcoref.core.linking import Evidence
from featcoref.core.progress import track
from featcoref.core.raw_text import RawText
from featcoref.core.system import Options, Resolver
from featcoref.entities.confidence import BY_WEAKEST_LINK
from featcoref.entities.facts import Reading
from featcoref.entities.findings import Findings
from featcoref.entities.weights import Choosers
from featcoref.languages import get_language
from featcoref.pipeline.folder import (
    MANIFEST,
    check_files,
    model_folder,
    new_model_folder,
    read_manifest,
    rules_of,
    write_manifest,
)
from featcoref.pipeline.result import Result
from featcoref.pipeline.systems import system_type

log = logging.getLogger(__name__)

Text = str | Mapping[str, Any]
Cell = Text | float | None  # of a table's column, in which a missing text is NaN or None
Cast = Sequence[Mapping[str, Any]] | Known | None  # known entities
Context = TypeVar("Context")
OnError = Literal["raise", "skip"]


class _Item(NamedTuple):
    raw: RawText
    tokens: Document
    context: object
    error: FeatcorefError | None


class Model:
    """A trained model, as ``featcoref.train`` and ``featcoref.load`` give it.

    ``manifest`` records the system, its settings, the training data and the library versions.
    """

    def __init__(
        self,
        resolver: Resolver,
        manifest: dict[str, Any],
        parser: str | None = None,
        any_language: bool = False,
    ) -> None:
        self._resolver, self.manifest = resolver, manifest
        self._language = get_language(manifest["language"], rules_of(manifest))
        parser = parser or manifest["parser"]
        expected = manifest.get("parser_sha256") if parser == manifest["parser"] else None
        self.annotator = Annotator(
            self._language,
            manifest["deps"],
            parser,
            expected=expected,
            any_language=any_language,
            reparses=manifest.get("reparse", False),
            relations=manifest.get("relations"),
        )
        self._has_singletons = manifest["settings"].get("predict_singletons") == "yes"

    def __call__(self, text: Text, *, min_confidence: float = 0, known: Cast = None) -> Result:
        """Resolve one text, or ``{"turns": [{"speaker": ..., "text": ...}, ...]}``."""
        return next(self.pipe([text], min_confidence=min_confidence, known=known))

    @overload
    def pipe(
        self,
        texts: Iterable[Cell],
        *,
        min_confidence: float = ...,
        known: Cast = ...,
        as_tuples: Literal[False] = ...,
        on_error: OnError = ...,
    ) -> Iterator[Result]: ...

    @overload
    def pipe(
        self,
        texts: Iterable[tuple[Cell, Context]],
        *,
        min_confidence: float = ...,
        known: Cast = ...,
        as_tuples: Literal[True],
        on_error: OnError = ...,
    ) -> Iterator[tuple[Result, Context]]: ...

    def pipe(
        self,
        texts: Iterable[Cell] | Iterable[tuple[Cell, Context]],
        *,
        min_confidence: float = 0,
        known: Cast = None,
        as_tuples: bool = False,
        on_error: OnError = "raise",
    ) -> Iterator[Result | tuple[Result, Context]]:
        """Resolve many texts lazily: one result for each, in order.

        ``known`` entities hold for them all. With ``as_tuples``, each ``(text, context)`` gives
        ``(result, context)``. With ``on_error="skip"``, a bad item's result has an ``error``.
        """
        if isinstance(texts, str | bytes | Mapping):
            raise UsageError("pipe takes many texts; for one, call the model itself")
        if hasattr(type(texts), "columns"):  # a table of pandas, Polars or Arrow
            problem = f"pipe takes texts, not a whole {type(texts).__name__}"
            raise UsageError(f'{problem}; give its column of texts, as in pipe(table["text"])')
        if on_error not in ("raise", "skip"):
            raise unknown("value for on_error:", on_error, ("raise", "skip"))
        return self._piped(texts, min_confidence, Known.of(known), as_tuples, on_error)

    def _piped(
        self,
        items: Iterable[object],
        min_confidence: float,
        known: Known,
        as_tuples: bool,
        on_error: OnError,
    ) -> Iterator[Result | tuple[Result, Any]]:
        _ = self.annotator.parser  # a fault in the set-up is no item's
        prepared = (self._prepared(n, item, as_tuples) for n, item in enumerate(items))
        for batch in batches(prepared, lambda item: len(item.raw.text)):
            documents = self.annotator.parsed([item.tokens for item in batch])
            results = self.results([item.raw for item in batch], documents, min_confidence, known)
            for item, result in zip(batch, results, strict=True):
                if item.error and on_error == "raise":
                    raise item.error
                if item.error:
                    log.warning("%s", item.error)
                    result.error = str(item.error)
                yield (result, item.context) if as_tuples else result

    def _prepared(self, number: int, item: object, as_tuples: bool) -> _Item:
        """Tokenize an item. A bad one becomes an empty text, which keeps its place."""
        text, context = item, None
        if as_tuples:
            if not (isinstance(item, tuple | list) and len(item) == 2):
                problem = f"item {number} is not a pair"
                raise UsageError(f"{problem}; with as_tuples, give (text, context)")
            text, context = item
        try:
            raw = RawText.of(text, str(number))
            return _Item(raw, self.annotator.tokens(raw), context, None)
        except FeatcorefError as error:
            name = text.get("id") if isinstance(text, Mapping) else None
            raw = RawText(name if isinstance(name, str | int) else str(number), "")
            return _Item(raw, Document(str(raw.id), (), (), offsets=()), context, error)

    @cached_property
    def _choosers(self) -> Choosers:
        """A model that has no weights for entities borrows those of the default one.

        In another language, an edit is as sure as the weakest link between it and its name.
        """
        default = read_manifest(model_folder(None))
        weights = self.manifest.get("entities") or default["entities"]
        is_other = self._language.code != default["language"]
        return Choosers.of(weights | {"edits": BY_WEAKEST_LINK} if is_other else weights)

    def _findings(
        self, complete: Sequence[Document], casts: Sequence[Sequence[Known]], min_confidence: float
    ) -> Iterator[Findings]:
        """A shipped model decodes by entities. Any other keeps its chains, if none is known."""
        resolver, by_entities = self._resolver, "entities" in self.manifest
        resolve_all = getattr(resolver, "resolve_all", partial(map, resolver.resolve))
        with_words = [document for document in complete if document.words]
        run: Any = getattr(resolver, "evidence") if by_entities else resolve_all  # noqa: B009
        answers = iter(run(with_words) if with_words else ())
        for document, own in zip(complete, casts, strict=True):
            reading = Reading(self._language.text_of(document), self._language)
            answer = next(answers) if document.words else Resolution((), ())
            if isinstance(answer, Resolution) and any(cast.entities for cast in own):
                answer = Evidence.of_links(answer.links)
            if isinstance(answer, Evidence):
                found = Findings.decode(reading, answer, self._choosers, own)
            else:
                found = Findings(reading, answer, self._choosers, {})
            yield replace(found, resolution=self._kept(document, found.resolution, min_confidence))

    def _kept(self, document: Document, found: Resolution, min_confidence: float) -> Resolution:
        """The chains without code, and without links that are too unsure."""
        if code := set(document.verbatim):
            barred = {m for chain in found.clusters for m in chain if not code.isdisjoint(m.tokens)}
            found = found.without(barred, self._has_singletons)
        return found.surer_than(min_confidence, self._has_singletons) if min_confidence else found

    def resolutions(
        self,
        complete: Sequence[Document],
        min_confidence: float = 0,
        casts: Sequence[Sequence[Known]] = (),
    ) -> list[Resolution]:
        """Resolve a batch of documents that have been through ``annotator``."""
        found = self._findings(complete, casts or [()] * len(complete), min_confidence)
        return [one.resolution for one in found]

    def results(
        self,
        raws: Sequence[RawText],
        complete: Sequence[Document],
        min_confidence: float = 0,
        known: Known = NOBODY,
    ) -> list[Result]:
        """Resolve annotated documents, and give the results as offsets into their raw texts."""
        found = self._findings(complete, [[raw.known, known] for raw in raws], min_confidence)
        return [Result(*pair, self._resolver) for pair in zip(raws, found, strict=True)]

    def result(self, raw: RawText, complete: Document, min_confidence: float = 0) -> Result:
        """Resolve one annotated document, and give the result as offsets into its raw text."""
        return self.results([raw], [complete], min_confidence)[0]

    def resolve(self, document: Document) -> Resolution:
        """The clusters of a document that comes as tokens, and the links that made them."""
        if not isinstance(document, Document):
            raise _wrong_call("resolve", "a Document", document)
        return self.resolutions(self.annotator.complete([document]))[0]

    def predict(self, examples: Iterable[Example]) -> Iterator[Example]:
        """Copies of the examples with predicted clusters, ready to be written or scored."""
        if isinstance(examples, str | Mapping | Example | Document):
            raise _wrong_call("predict", "many examples", examples)
        return self._predicted(examples)

    def _predicted(self, examples: Iterable[Example]) -> Iterator[Example]:
        for batch in batches(self._completed(examples), lambda item: sum(map(len, item[1].words))):
            found = self.resolutions([document for _, document in batch])
            for (example, _), resolution in zip(batch, found, strict=True):
                types = resolution.types or None
                yield replace(example, clusters=resolution.clusters, judged=None, types=types)

    def _completed(self, examples: Iterable[Example]) -> Iterator[tuple[Example, Document] | Pause]:
        try:
            for example in track(examples, "Resolving"):
                if not isinstance(example, Example):
                    raise _wrong_call("predict", "examples, as featcoref.read gives them", example)
                with example.located_errors():
                    (document,) = self.annotator.complete([example.document])
                yield example, document
        except Exception:
            yield Pause.PAUSE  # those before a bad one still get their answers
            raise

    def use_caches(self) -> None:
        """Keep a frozen encoder's output on disk, as training does. The answers are the same."""
        getattr(self._resolver, "use_caches", lambda: None)()

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write a model folder, all or nothing."""
        with new_model_folder(Path(folder), overwrite) as temporary:
            self._resolver.save(temporary)
            write_manifest(temporary, self.manifest)

    def export(self, folder: Path, overwrite: bool = False) -> None:
        """Write a folder that runs with no PyTorch and, if it is English, with no parser."""
        if not (export := getattr(self._resolver, "export", None)):
            problem = f"this {self.manifest['system']} model already runs without PyTorch"
            raise UsageError(f"{problem}; export one that train --system span made")
        manifest = self.manifest | {"runtime": "onnx"}
        if self._language.segment and manifest["parser"] != TAGGER:
            manifest |= {"parser": TAGGER, "parser_sha256": None}
        with new_model_folder(folder, overwrite) as temporary:
            export(temporary)
            write_manifest(temporary, manifest)


def _wrong_call(method: str, wanted: str, given: object) -> UsageError:
    if isinstance(given, Example):
        fix = "call model.predict([example]), or model.resolve(example.document)"
    elif isinstance(given, Document):
        fix = "call model.resolve(document)"
    else:
        fix = "for raw text, call model(text) or model.pipe(texts)"
    return UsageError(f"{method} takes {wanted}, not {type(given).__name__}; {fix}")


def load(
    folder: str | PathLike[str] | None = None,
    *,
    parser: str | None = None,
    any_language: bool = False,
) -> Model:
    """Open a model folder, or ``en-neural`` (the default) or ``en``. Nothing in it is unpickled.

    ``parser`` fills missing layers, in place of the one that the model was trained with.
    ``any_language`` resolves even a document that seems to be in another language.
    """
    folder = model_folder(folder)
    manifest = read_manifest(folder)
    check_files(folder, manifest)
    return open_model(folder, manifest, parser, any_language)


def open_model(
    folder: Path, manifest: dict[str, Any], parser: str | None, any_language: bool
) -> Model:
    """The model of a folder whose files have been checked."""
    system, language = manifest["system"], manifest["language"]
    try:
        rules = rules_of(manifest)
        manifest = migrations.manifest(manifest, folder, get_language(language, rules).is_universal)
        options = Options(system, None, language, manifest["settings"], manifest["seed"], rules)
        resolver = system_type(system).load(options, folder, manifest)
    except UsageError as error:
        raise InputError(folder / MANIFEST, None, f"{error}; upgrade featcoref") from None
    return Model(resolver, manifest, parser, any_language)

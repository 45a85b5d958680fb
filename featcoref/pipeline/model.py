"""A trained model: it fills in a document's missing layers, resolves it, and lives in a folder."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import Any, get_args

from featcoref import shipped, storage
from featcoref.annotate.annotator import Annotator
from featcoref.annotate.syntax import Deps
from featcoref.core.batches import batches
from featcoref.core.coreference import Example, Resolution
from featcoref.core.document import Document
from featcoref.core.errors import FeatcorefError, InputError, UsageError
from featcoref.core.progress import track
from featcoref.core.raw_text import RawText
from featcoref.core.system import Options, Resolver
from featcoref.languages import get_language
from featcoref.pipeline.result import Result
from featcoref.pipeline.systems import system_type

FORMAT = 1
MANIFEST = "manifest.json"
_REQUIRED = {
    "system": str,
    "language": str,
    "parser": str,
    "seed": int,
    "settings": dict,
    "files": dict,
}


class Model:
    """Made by ``featcoref.train`` or ``featcoref.load``.

    ``manifest`` records the system, its settings, the training data and the library versions.
    """

    def __init__(
        self, resolver: Resolver, manifest: dict[str, Any], parser: str | None = None
    ) -> None:
        self._resolver, self.manifest = resolver, manifest
        self._language = get_language(manifest["language"])
        self.annotator = Annotator(self._language, manifest["deps"], parser or manifest["parser"])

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
        return self.resolution(self.annotator.complete([document])[0])

    def predict(self, examples: Iterable[Example]) -> Iterator[Example]:
        """The same examples with predicted clusters, ready to be written or scored."""
        for example in track(examples, "Resolving"):
            with example.blamed():
                clusters = self.resolve(example.document).clusters
            yield replace(example, clusters=clusters, judged=None)

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write a model folder, all or nothing."""
        check_destination(Path(folder), overwrite)
        with storage.new_folder(Path(folder)) as temporary:
            self._resolver.save(temporary)
            files = {
                path.relative_to(temporary).as_posix(): _checksum(path)
                for path in sorted(temporary.rglob("*"))
                if path.is_file()
            }
            storage.write_json(temporary / MANIFEST, {**self.manifest, "files": files})


def check_destination(folder: Path, overwrite: bool) -> None:
    """Refuse to save over anything but a model, and over a model unless told to."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        storage.check_writable(folder)
        return
    try:
        known = {MANIFEST, *(Path(name).parts[0] for name in read_manifest(folder)["files"])}
    except FeatcorefError:
        raise UsageError(f"{folder} exists and is not a model; choose another name") from None
    if not overwrite:
        raise UsageError(f"{folder} already holds a model; pass --overwrite to replace it")
    if others := sorted(path.name for path in folder.iterdir() if path.name not in known):
        raise UsageError(f"replacing {folder} would delete {others[0]} too; move that away first")


def _checksum(path: Path) -> str:
    if path.suffix in (".json", ".jsonl", ".toml", ".txt"):  # Git may change their line ends
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def model_folder(folder: str | PathLike[str] | None) -> Path:
    """The folder given, or that of the shipped English model."""
    return shipped.folder("en", "model") if folder is None else Path(folder)


def read_manifest(folder: Path) -> dict[str, Any]:
    """A model's manifest, checked."""
    path = folder / MANIFEST
    if not path.is_file():
        problem = f"not a model: it has no {MANIFEST}" if folder.exists() else "no such folder"
        raise InputError(folder, None, f"{problem}; make one with featcoref train --out")
    manifest = storage.read_json(path)
    storage.check_format(path, manifest.get("format"), FORMAT)
    for key, kind in _REQUIRED.items():
        if not isinstance(manifest.get(key), kind):
            raise InputError(path, None, f"{key!r} is missing or damaged; {storage.RESTORE}")
    for name in manifest["files"]:
        if not _is_inside(name):
            problem = f"it names {name!r}, which is outside the model's folder"
            raise InputError(path, None, f"{problem}; {storage.RESTORE}")
    if manifest.get("deps", "") not in (None, *get_args(Deps)):
        raise InputError(path, None, f"'deps' is damaged; {storage.RESTORE}")
    return manifest


def _is_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # which knows both kinds of separator, and drives
    return bool(path.parts) and not path.anchor and ".." not in path.parts and "\0" not in name


def load(folder: str | PathLike[str] | None = None, *, parser: str | None = None) -> Model:
    """Open a model folder, by default the shipped English one. Nothing in it is run or unpickled.

    ``parser`` fills missing layers, in place of the one that the model was trained with.
    """
    folder = model_folder(folder)
    manifest = read_manifest(folder)
    for name, checksum in manifest["files"].items():
        if not (folder / name).is_file():
            raise InputError(folder / name, None, f"missing; {storage.RESTORE}")
        if _checksum(folder / name) != checksum:
            raise InputError(folder / name, None, f"damaged or changed; {storage.RESTORE}")
    options = Options(
        manifest["system"], None, manifest["language"], manifest["settings"], manifest["seed"]
    )
    try:
        resolver = system_type(options.system).load(options, folder)
    except UsageError as error:
        raise InputError(folder / MANIFEST, None, f"{error}; upgrade featcoref") from None
    return Model(resolver, manifest, parser)

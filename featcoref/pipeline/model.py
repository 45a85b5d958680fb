"""A trained model: it fills in a document's missing layers, resolves it, and lives in a folder."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from featcoref import storage
from featcoref.annotate.syntax import Deps, with_syntax
from featcoref.core.coreference import Example, Resolution
from featcoref.core.document import Document
from featcoref.core.errors import FeatcorefError, InputError, UsageError
from featcoref.core.progress import track
from featcoref.core.system import Options, Resolver
from featcoref.languages import get_language
from featcoref.pipeline.systems import system_type

FORMAT = 1
MANIFEST = "manifest.json"
_REQUIRED = {
    "system": str,
    "language": str,
    "seed": int,
    "settings": dict,
    "files": dict,
}


class Model:
    """Made by ``featcoref.train`` or ``featcoref.load``.

    ``manifest`` records the system, its settings, the training data and the library versions.
    """

    def __init__(self, resolver: Resolver, manifest: Mapping[str, Any]) -> None:
        self._resolver, self.manifest = resolver, manifest
        self._language = get_language(manifest["language"])

    def resolve(self, document: Document) -> Resolution:
        """The clusters of one document, and the links that made them."""
        if not document.words:
            return Resolution((), ())
        if deps := self.manifest["deps"]:  # none for a system that uses no syntax
            document = with_syntax(document, self._language, deps)
        return self._resolver.resolve(document)

    def predict(self, examples: Iterable[Example]) -> Iterator[Example]:
        """The same examples with predicted clusters, ready to be written or scored."""
        for example in track(examples, "Resolving"):
            with example.blamed():
                clusters = self.resolve(example.document).clusters
            yield replace(example, clusters=clusters)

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
        known = {MANIFEST, *(Path(name).parts[0] for name in _read_manifest(folder)["files"])}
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


def _read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        problem = f"not a model: it has no {MANIFEST}" if folder.exists() else "no such folder"
        raise InputError(folder, None, f"{problem}; make one with featcoref train --out")
    manifest = storage.read_json(path)
    storage.check_format(path, manifest.get("format"), FORMAT)
    for key, kind in _REQUIRED.items():
        if not isinstance(manifest.get(key), kind):
            raise InputError(path, None, f"{key!r} is missing or damaged; {storage.RESTORE}")
    if manifest.get("deps", "") not in (None, *get_args(Deps)):
        raise InputError(path, None, f"'deps' is damaged; {storage.RESTORE}")
    return manifest


def load(folder: str | PathLike[str]) -> Model:
    """Open a model folder. Nothing in it is run or unpickled."""
    folder = Path(folder)
    manifest = _read_manifest(folder)
    for name, checksum in manifest["files"].items():
        if not (folder / name).is_file():
            raise InputError(folder / name, None, f"missing; {storage.RESTORE}")
        if _checksum(folder / name) != checksum:
            raise InputError(folder / name, None, f"damaged or changed; {storage.RESTORE}")
    options = Options(
        manifest["system"], None, manifest["language"], manifest["settings"], manifest["seed"]
    )
    try:
        return Model(system_type(options.system).load(options, folder), manifest)
    except UsageError as error:
        raise InputError(folder / MANIFEST, None, f"{error}; upgrade featcoref") from None

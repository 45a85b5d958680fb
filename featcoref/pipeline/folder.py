"""Model folders: the manifest, the checksums, and where one may be saved."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import Any

from featcoref import shipped, storage
from featcoref.annotate.syntax import Deps
from featcoref.core.errors import FeatcorefError, InputError, UsageError
from featcoref.core.rules import Rules
from featcoref.core.settings import override

FORMAT = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True, slots=True)
class _Manifest:
    """The entries of a manifest that opening a model depends on."""

    system: str
    language: str
    parser: str
    seed: int
    deps: Deps | None
    settings: dict[str, Any]
    files: dict[str, str]
    rules: dict[str, int] = field(default_factory=dict)
    columns: dict[str, list[str]] = field(default_factory=dict)
    entities: dict[str, dict[str, float]] = field(default_factory=dict)


def write_manifest(folder: Path, manifest: Mapping[str, Any]) -> None:
    """Write a model's manifest, with a checksum of every file that the folder holds."""
    paths = filter(Path.is_file, sorted(folder.rglob("*")))
    files = {path.relative_to(folder).as_posix(): _checksum(path) for path in paths}
    storage.write_json(folder / MANIFEST, {**manifest, "files": files})


def check_files(folder: Path, manifest: Mapping[str, Any]) -> None:
    """Refuse a model that is not as it was saved."""
    for name, checksum in manifest["files"].items():
        if not (folder / name).is_file():
            raise InputError(folder / name, None, f"missing; {storage.RESTORE}")
        if _checksum(folder / name) != checksum:
            raise InputError(folder / name, None, f"damaged or changed; {storage.RESTORE}")


def rules_of(manifest: Mapping[str, Any]) -> Rules:
    """The versions of the rules that a model was trained under. A missing one is 1."""
    return override(Rules(), manifest.get("rules", {}))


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


@contextmanager
def new_model_folder(folder: Path, overwrite: bool) -> Iterator[Path]:
    """A temporary folder to fill and rename. No other run may take the name meanwhile."""
    check_destination(folder, overwrite)  # first, since the lock would make its parents
    with storage.locked(folder):
        check_destination(folder, overwrite)
        with storage.new_folder(folder) as temporary:
            yield temporary


def _checksum(path: Path) -> str:
    if path.suffix in (".json", ".jsonl", ".toml", ".txt"):  # Git may change their line ends
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def model_folder(folder: str | PathLike[str] | None) -> Path:
    """The folder given, or that of a shipped model. A user's own model of its name comes first."""
    if folder is None or (folder in shipped.MODELS and not Path(folder, MANIFEST).exists()):
        return shipped.MODELS[str(folder or shipped.DEFAULT)]
    return Path(folder)


def read_manifest(folder: Path) -> dict[str, Any]:
    """A model's manifest, checked."""
    path = folder / MANIFEST
    if not path.is_file():
        problem = f"not a model: it has no {MANIFEST}" if folder.exists() else "no such folder"
        raise InputError(folder, None, f"{problem}; make one with featcoref train --out")
    manifest = storage.read_json(path, dict[str, Any], newest=FORMAT)
    for name in storage.convert(manifest, _Manifest, path).files:
        if not _is_inside(name):
            problem = f"it names {name!r}, which is outside the model's folder"
            raise InputError(path, None, f"{problem}; {storage.RESTORE}")
    return manifest


def _is_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # which knows both kinds of separator, and drives
    return bool(path.parts) and not path.anchor and ".." not in path.parts and "\0" not in name

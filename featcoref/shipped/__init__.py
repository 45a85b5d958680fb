"""The trained models that ship in the wheel. ``experiments/shipped`` builds them."""

import hashlib
from pathlib import Path
from typing import Any

from featcoref.core.errors import FeatcorefError

_HERE = Path(__file__).parent
MODELS = {"en": _HERE / "en" / "model", "en-neural": _HERE / "en" / "neural"}
DEFAULT = "en-neural"


def as_released(model: Path, manifest: dict[str, Any]) -> dict[str, Any]:
    """The manifest that a model had in the release before, under which a run may have stopped."""
    if model == MODELS["en"]:
        inspection = "0588047ad0fcce2587b9b094c06b0591c506e6b8b77efa773957f5fbd694acc0"
        return manifest | {"files": manifest["files"] | {"inspection.json": inspection}}
    if model == MODELS["en-neural"]:
        later = "fewest_kept", "full_stops", "one_speaker"
        settings = {k: v for k, v in manifest["settings"].items() if k not in later}
        return manifest | {"settings": settings}
    return manifest


def folder(language: str, name: str) -> Path:
    """The folder of a language's ``parser`` or ``tagger``."""
    path = _HERE / language / name
    if not path.is_dir():
        raise FeatcorefError(f"no {name} is bundled for the language {language}; give --parser")
    return path


def parser_fingerprint(language: str) -> str:
    """A hash of the bundled parser's weights, which needs no spaCy."""
    weights = sorted(folder(language, "parser").glob("*/model"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in weights)).hexdigest()

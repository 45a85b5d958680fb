"""The trained models that ship in the wheel. ``experiments/shipped`` builds them."""

import hashlib
from pathlib import Path

from featcoref.core.errors import FeatcorefError

_HERE = Path(__file__).parent
MODELS = {"en": _HERE / "en" / "model", "en-neural": _HERE / "en" / "neural"}
DEFAULT = "en-neural"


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

"""The word tables in ``data/``: noun classes from WordNet 3.0, and the genders of given names.

``experiments/lexicon/build.py`` makes them, and ``data/README.md`` gives their licences.
"""

import lzma
from functools import cache
from importlib.resources import files

from featcoref.languages.language import Gender

_GENDERS = {"m": Gender.MASCULINE, "f": Gender.FEMININE, "u": Gender.UNKNOWN}


@cache
def _table(name: str) -> dict[str, str]:
    packed = (files(__package__) / "data" / f"{name}.tsv.xz").read_bytes()
    cells = lzma.decompress(packed).decode().replace("\n", "\t").split("\t")
    return dict(zip(cells[::2], cells[1::2], strict=True))


def noun_class(word: str) -> str:
    """The class of a noun's likeliest sense, or ``""``. A capital first letter looks up a name."""
    return _table("nouns").get(word, "")


def given_name(word: str) -> Gender | None:
    """The gender of a given name in lower case, or ``None`` if it is not one."""
    return _GENDERS.get(_table("given_names").get(word, ""))

"""The word tables in ``data/``: noun classes from WordNet 3.0, and the genders of given names.

``experiments/lexicon/build.py`` makes them, and ``data/README.md`` gives their licences.
"""

import lzma
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from featcoref.languages.language import Gender

_GENDERS = {"m": Gender.MASCULINE, "f": Gender.FEMININE, "u": Gender.UNKNOWN}


@cache
def table(file: str) -> dict[str, str]:
    """Each word of a file in ``data/``, with its value."""
    packed = (files(__package__) / "data" / file).read_bytes()
    cells = lzma.decompress(packed).decode().replace("\n", "\t").split("\t")
    return dict(zip(cells[::2], cells[1::2], strict=True))


@dataclass(frozen=True, slots=True)
class Lexicon:
    """The files of the two tables. Each is read when it is first needed."""

    nouns: str
    given_names: str

    def noun_class(self, word: str) -> str:
        """The class of a noun's likeliest sense, or ``""``. A capital looks up a name."""
        return table(self.nouns).get(word, "")

    def given_name(self, word: str) -> Gender | None:
        """The gender of a given name in lower case, or ``None`` if it is not one."""
        return _GENDERS.get(table(self.given_names).get(word, ""))

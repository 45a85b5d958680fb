"""A training corpus as commands and experiments name it: ``PATH,weight=0.5,annotates=pronouns``."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from featcoref.core.coreference import Example
from featcoref.core.corpus import Annotates, Chainless, Corpus
from featcoref.core.errors import UsageError
from featcoref.core.keys import as_key
from featcoref.core.settings import override
from featcoref.corpora.catalogue import CORPORA, locate
from featcoref.formats import files
from featcoref.formats.reading import ReadOptions, split_options


@dataclass(frozen=True, slots=True)
class _Options(ReadOptions):
    scheme: str | None = None
    weight: float = 1.0
    annotates: Annotates = "all"
    chainless: Chainless | None = None


@dataclass(frozen=True, slots=True)
class Specification:
    """A path, and the options after it."""

    path: str
    options: Mapping[str, str]

    @classmethod
    def parse(cls, text: str, folder: Path = Path()) -> "Specification":
        """Split a path from its options. A relative path is taken from ``folder``."""
        return cls(*split_options(text, folder))

    def corpus(self) -> Corpus:
        """Read the corpus. A split of a named corpus knows its own scheme."""
        name, colon, _ = self.path.partition(":")
        options = _Options(scheme=CORPORA[name].scheme if colon and name in CORPORA else None)
        try:
            options = override(options, self.options)
            names = "scheme", "weight", "annotates", "chainless"
            empty = Corpus((), **{name: getattr(options, name) for name in names})
        except UsageError as error:
            raise UsageError(f"after {self.path}: {error}") from None
        return replace(empty, examples=as_key(files.read(locate(self.path), options)))


def read_key(text: str) -> list[Example]:
    """The documents to score on. Those that were never annotated would make every link wrong."""
    return Specification.parse(text).corpus().annotated()

"""What the classical systems share: their templates, and the way from a document to its pairs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from featcoref import storage
from featcoref.classical.learning.gold import Gold
from featcoref.classical.mentions.candidates import CandidateSettings, extract
from featcoref.classical.mentions.pairs import Pairs, candidate_pairs
from featcoref.classical.mentions.tokens import Tokens
from featcoref.classical.templates import sets
from featcoref.core.coreference import Example
from featcoref.core.errors import FeatcorefError, InputError
from featcoref.core.progress import track
from featcoref.core.settings import override, setting
from featcoref.core.system import Options
from featcoref.languages import get_language

TEMPLATES_FILE = "templates.toml"


@dataclass(frozen=True)
class ClassicalSettings(CandidateSettings):
    """Settings of every classical system."""

    hash_bits: int = setting(
        22, "The table of weights has 2 to this power slots", least=10, most=28
    )


@dataclass(frozen=True, slots=True)
class Labelled:
    """A training document: its pairs and, beside them, its answers."""

    pairs: Pairs
    gold: Gold


class ClassicalSystem:
    """A system with checked settings and templates."""

    defaults: ClassVar[Any]
    default_feats: ClassVar[str] = "ps+dt"
    needs_syntax = True

    def __init__(self, options: Options) -> None:
        self.options, self.language = options, get_language(options.language)
        self.settings = override(self.defaults, options.settings)
        self.feats: str | None = options.feats or self.default_feats
        self.templates = sets.load(options.feats or self.default_feats, options.language)

    def pairs(self, tokens: Tokens, dropped: Collection[int] = ()) -> Pairs:
        """The pairs of a document's candidates."""
        return candidate_pairs(extract(tokens, self.settings, dropped), self.settings)

    def label(
        self,
        examples: Sequence[Example],
        documents: Sequence[Tokens] | None = None,
        dropped: Sequence[Collection[int]] | None = None,
    ) -> list[Labelled]:
        """The pairs and answers of a corpus."""
        corpus = []
        for index, example in enumerate(track(examples, "Finding mentions")):
            tokens = documents[index] if documents else Tokens(example.document, self.language)
            pairs = self.pairs(tokens, dropped[index] if dropped else ())
            corpus.append(Labelled(pairs, Gold.of(pairs.mentions, example.clusters)))
        if not any(d.gold.corefer(d.pairs.antecedent, d.pairs.anaphor).any() for d in corpus):
            problem = "no two candidate mentions of the training data are coreferent"
            raise FeatcorefError(f"{problem}; check that its chains are there and fit its syntax")
        return corpus

    def save_templates(self, folder: Path) -> None:
        """Write the templates in full, so that the model outlives changes to the named sets."""
        storage.write_text(folder / TEMPLATES_FILE, sets.dumps(self.templates))


def read_thresholds(path: Path, sizes: dict[str, int]) -> list[tuple[float, ...]]:
    """Named lists of thresholds, each of the size expected."""
    fields = storage.read_json(path)
    for name, size in sizes.items():
        values = fields.get(name)
        if not isinstance(values, list) or [type(value) for value in values] != [float] * size:
            raise InputError(path, None, f"{name!r} should list {size} numbers; {storage.RESTORE}")
    return [tuple(fields[name]) for name in sizes]

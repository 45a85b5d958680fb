"""A linear mention ranker: a softmax over each mention's antecedents and a null antecedent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from featcoref import storage
from featcoref.classical.learning.decoders import Choices, Decoded, link_by_mass, softmax
from featcoref.classical.learning.gold import Labelled
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.learning.online import Encoded, Layout, OnlineLearner
from featcoref.classical.learning.thresholds import Thresholds, tune
from featcoref.classical.mentions.columns import Floats, Ints
from featcoref.classical.mentions.tokens import Tokens
from featcoref.classical.systems.base import (
    ClassicalSettings,
    ClassicalSystem,
    StandIn,
    read_thresholds,
)
from featcoref.core.coreference import Example, Resolution
from featcoref.core.document import Document
from featcoref.core.folds import deal
from featcoref.core.settings import setting
from featcoref.core.system import Options, Run
from featcoref.languages.language import Kind


@dataclass(frozen=True)
class RankerSettings(ClassicalSettings):
    """Settings of ``ranker``."""

    epochs: int = setting(2, "Passes of AdaGrad over the training data", least=1)
    rate: float = setting(0.1, "AdaGrad's learning rate", least=1e-6)
    damping: float = setting(
        0.3, "AdaGrad's starting sum: higher learns rare values less", least=1e-9
    )
    tuning_folds: int = setting(4, "Folds for the held-out scores that set thresholds", least=2)


class RankingSystem(ClassicalSystem):
    """A system that begins with the linear ranker."""

    settings: RankerSettings

    @property
    def learner(self) -> OnlineLearner:
        """The learner that the settings describe."""
        s = self.settings
        return OnlineLearner(s.hash_bits, True, s.epochs, s.rate, s.damping, self.options.seed)

    def folds(self, corpus: Sequence[Labelled]) -> Ints:
        """Each document's fold for held-out scores."""
        documents = (document.pairs.mentions.document for document in corpus)
        return np.array(deal(documents, self.settings.tuning_folds))

    def fit_linear(self, corpus: Sequence[Labelled]) -> tuple[LinearModel, list[Floats]]:
        """The model of all documents, and each document's scores from one that never saw it."""
        layout, folds = Layout.of(corpus), self.folds(corpus)
        encoded = Encoded.of(self.templates, corpus, self.settings.hash_bits)
        held_out = layout.split(self.learner.held_out_scores(encoded, layout, folds))
        weights = self.learner.fit(encoded, layout, folds >= 0)[:, 0]
        return LinearModel(self.templates, weights), held_out


class Ranker(RankingSystem):
    """Trains in seconds, and resolves fastest."""

    defaults = RankerSettings()

    def stand_in(self, examples: Sequence[Example]) -> tuple[list[Labelled], StandIn]:
        """The ranker itself, for one epoch."""
        learner = replace(self.learner, epochs=1)
        return self.label(examples), StandIn(learner, _link_by_scores, (-1.0,) * len(Kind))

    def train(self, examples: Sequence[Example], run: Run) -> "RankerResolver":
        """Train, and tune the thresholds on held-out scores."""
        corpus = self.label(examples)
        model, held_out = self.fit_linear(corpus)
        return RankerResolver(self, model, tune_masses(corpus, held_out))

    @classmethod
    def load(cls, options: Options, folder: Path) -> "RankerResolver":
        """Open a saved model."""
        system = cls.reopen(options, folder)
        return RankerResolver(
            system,
            LinearModel.load(system.templates, folder / "ranker.npz"),
            *read_thresholds(folder / "thresholds.json", {"log_odds": len(Kind)}),
        )


def _link_by_scores(pairs: Choices, scores: Floats, thresholds: Thresholds) -> Decoded:
    return link_by_mass(pairs, softmax(pairs, scores), thresholds)


def tune_masses(corpus: Sequence[Labelled], scores: Sequence[Floats]) -> Thresholds:
    """The thresholds for ``link_by_mass``, from held-out ranking scores."""
    shares = [softmax(document.pairs, own) for document, own in zip(corpus, scores, strict=True)]

    def decode(index: int, thresholds: Thresholds) -> Decoded:
        return link_by_mass(corpus[index].pairs, shares[index], thresholds)

    return tune(decode, [document.gold for document in corpus], (-1.0,) * len(Kind))


@dataclass(frozen=True, slots=True)
class RankerResolver:
    """A trained ranker."""

    system: Ranker
    model: LinearModel
    thresholds: Thresholds

    def resolve(self, document: Document) -> Resolution:
        """Score the pairs and link."""
        pairs = self.system.pairs(Tokens(document, self.system.language))
        if not len(pairs):
            return Resolution((), ())
        shares = softmax(pairs, self.model.score(pairs))
        return link_by_mass(pairs, shares, self.thresholds).resolution(pairs)

    def save(self, folder: Path) -> None:
        """Write the templates, the weights and the thresholds."""
        self.system.save_templates(folder)
        self.model.save(folder / "ranker.npz")
        storage.write_json(folder / "thresholds.json", {"log_odds": self.thresholds})

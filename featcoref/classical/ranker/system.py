"""A linear mention ranker: a softmax over each mention's antecedents and a null antecedent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from featcoref.classical.learning import inspection
from featcoref.classical.learning.gold import Labelled
from featcoref.classical.learning.inspection import Inspection
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.learning.online import Encoded, OnlineLearner
from featcoref.classical.mentions.columns import Floats, Ints
from featcoref.classical.mentions.pairs import Pairs
from featcoref.classical.ranker.decoder import FIRST_THRESHOLDS, MassDecoder
from featcoref.classical.ranker.fitting import Fitting
from featcoref.classical.resolver import ClassicalResolver, ScoredPairs, Tuning, load_shared
from featcoref.classical.system import ClassicalSettings, ClassicalSystem, TrialSetup
from featcoref.core.coreference import Example
from featcoref.core.folds import assign_folds
from featcoref.core.linking import GUARDS_DOC
from featcoref.core.settings import setting
from featcoref.core.system import Options, Run

WEIGHTS = "ranker.npz"


@dataclass(frozen=True)
class RankerSettings(ClassicalSettings):
    """Settings of ``ranker``."""

    epochs: int = setting(2, "Passes of AdaGrad over the training data", least=1)
    rate: float = setting(0.1, "AdaGrad's learning rate", least=1e-6)
    damping: float = setting(
        0.3, "AdaGrad's starting sum: higher learns rare values less", least=1e-9
    )
    tuning_folds: int = setting(4, "Folds for the held-out scores that set thresholds", least=2)
    constraints: bool = setting(True, "Never join two of he, she and it, or the I of two speakers")
    guards: bool = setting(False, GUARDS_DOC)


class RankingSystem(ClassicalSystem):
    """A system that begins with the linear ranker."""

    settings: RankerSettings
    takes_partial_annotation = True

    @property
    def learner(self) -> OnlineLearner:
        """The learner that the settings describe."""
        s = self.settings
        return OnlineLearner(s.hash_bits, True, s.epochs, s.rate, s.damping, self.options.seed)

    def folds(self, corpus: Sequence[Labelled]) -> Ints:
        """Each document's fold for held-out scores."""
        documents = (document.pairs.mentions.tokens.document for document in corpus)
        return np.array(assign_folds(documents, self.settings.tuning_folds))

    def fit_linear(
        self, corpus: Sequence[Labelled]
    ) -> tuple[LinearModel, list[Labelled], list[Floats], Inspection]:
        """The model; the documents for later stages, with held-out scores; and what it learnt."""
        encoded = Encoded.of(self.templates, corpus, self.settings.hash_bits)
        parent = self.parent.ranker if self.parent else None
        fitting = Fitting(self.learner, corpus, encoded, self.folds(corpus), parent)
        how, index = fitting.best(), fitting.index
        model = LinearModel(self.templates, fitting.weights(how))
        learnt = inspection.of_templates(
            model,
            encoded.by_template(self.templates, index),
            index.labels,
            lambda document: corpus[document].pairs,
            index.offsets[index.document_starts],
            self.settings.kept_values,
            self.settings.keep_names,
        )
        kept = [document.gold.is_whole or how.partial is None for document in corpus]
        held_out = compress(fitting.held_out(how), kept)
        return model, list(compress(corpus, kept)), list(held_out), learnt

    @property
    def decoder(self) -> MassDecoder:
        """The decoder that the settings describe."""
        return MassDecoder(self.settings.constraints, self.settings.guards)

    def tune(
        self, corpus: Sequence[Labelled], scores: Sequence[Floats], mention_scores: Sequence[Floats]
    ) -> Tuning:
        """Set thresholds and calibrate, from held-out scores."""
        decodings = list(map(self.decoding, (document.pairs for document in corpus), scores))
        start = self.parent.tuning.thresholds if self.parent else FIRST_THRESHOLDS
        return Tuning.fit(corpus, decodings, start, mention_scores)


class Ranker(RankingSystem):
    """The system ``ranker``, which trains in seconds and resolves fastest."""

    defaults = RankerSettings()

    def trial_setup(self, examples: Sequence[Example]) -> tuple[list[Labelled], TrialSetup]:
        """Feature selection trains the ranker itself."""
        return self.label(examples), TrialSetup(self.learner, self.decoder, FIRST_THRESHOLDS)

    def train(self, examples: Sequence[Example], run: Run) -> "RankerResolver":
        """Train, and tune the thresholds on held-out scores."""
        model, corpus, held_out, learnt = self.fit_linear(self.label(examples))
        detector, mention_scores = self.fit_detector(corpus)
        tuning = self.tune(corpus, held_out, mention_scores)
        return RankerResolver(self, detector, tuning, learnt, model)

    @classmethod
    def load(cls, options: Options, folder: Path, manifest: Mapping[str, Any]) -> "RankerResolver":
        """Open a saved model."""
        system = cls.reopen(options, folder)
        model = LinearModel.load(system.templates, folder / WEIGHTS)
        return RankerResolver(system, *load_shared(system, folder), model)


@dataclass(frozen=True)
class RankerResolver(ClassicalResolver):
    """A trained ranker."""

    ranker: LinearModel

    def score(self, pairs: Pairs) -> ScoredPairs:
        """Score each pair by the sum of its templates' weights."""
        return ScoredPairs(pairs, self.ranker.score(pairs), self.ranker, self.detect(pairs))

    def save(self, folder: Path) -> None:
        """Write the model's files."""
        super().save(folder)
        self.ranker.save(folder / WEIGHTS)

"""A linear mention ranker: a softmax over each mention's antecedents and a null antecedent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from featcoref.classical.learning import constraints, detection, inspection
from featcoref.classical.learning.decoding import Decoded, link_by_mass, softmax
from featcoref.classical.learning.gold import Labelled
from featcoref.classical.learning.inspection import Inspection
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.learning.online import Encoded, Numbering, OnlineLearner
from featcoref.classical.learning.thresholds import Thresholds
from featcoref.classical.mentions.columns import Floats, Ints
from featcoref.classical.mentions.pairs import Pairs
from featcoref.classical.resolver import ClassicalResolver, Tuning, Verdict
from featcoref.classical.system import (
    ClassicalSettings,
    ClassicalSystem,
    StandIn,
)
from featcoref.core.coreference import Example
from featcoref.core.document import Document
from featcoref.core.folds import deal
from featcoref.core.linking import GUARDS_DOC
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
        return np.array(deal(documents, self.settings.tuning_folds))

    def fit_linear(
        self, corpus: Sequence[Labelled]
    ) -> tuple[LinearModel, list[Floats], Inspection]:
        """The model, each document's scores from one that never saw it, and what it learnt."""
        numbering, folds = Numbering.of(corpus), self.folds(corpus)
        encoded = Encoded.of(self.templates, corpus, self.settings.hash_bits)
        held_out = numbering.split(self.learner.held_out_scores(encoded, numbering, folds))
        model = LinearModel(self.templates, self.learner.fit(encoded, numbering, folds >= 0)[:, 0])
        values = inspection.strongest_values(
            model,
            encoded.by_template(self.templates, numbering),
            numbering.labels,
            lambda document: corpus[document].pairs,
            numbering.offsets[numbering.document_starts],
            self.settings.kept_values,
            self.settings.keep_names,
        )
        return model, held_out, {"templates": values}

    def link(self, pairs: Pairs, shares: Floats, thresholds: Thresholds) -> Decoded:
        """The final links."""
        facts = constraints.marks(pairs.mentions) if self.settings.constraints else None
        if self.settings.guards and len(pairs.mentions):
            more, barred = constraints.guards(pairs.mentions)
            facts = more if facts is None else np.vstack([facts, more])
            shares = shares * ~np.logical_or(*pairs.both(barred))
        return link_by_mass(pairs, shares, thresholds, facts)

    def tune(
        self, corpus: Sequence[Labelled], scores: Sequence[Floats], mention_scores: Sequence[Floats]
    ) -> Tuning:
        """Set thresholds and calibrate, from held-out scores."""
        shares = [softmax(d.pairs, of_pairs) for d, of_pairs in zip(corpus, scores, strict=True)]

        def decode(index: int, thresholds: Thresholds) -> Decoded:
            return self.link(corpus[index].pairs, shares[index], thresholds)

        return Tuning.fit(corpus, decode, (-1.0,) * len(Kind), mention_scores)


class Ranker(RankingSystem):
    """Trains in seconds, and resolves fastest."""

    defaults = RankerSettings()

    def stand_in(self, examples: Sequence[Example]) -> tuple[list[Labelled], StandIn]:
        """The ranker itself."""
        link = partial(_link_by_scores, constrained=self.settings.constraints)
        return self.label(examples), StandIn(self.learner, link, (-1.0,) * len(Kind))

    def train(self, examples: Sequence[Example], run: Run) -> "RankerResolver":
        """Train, and tune the thresholds on held-out scores."""
        corpus = self.label(examples)
        model, held_out, learnt = self.fit_linear(corpus)
        detector, mention_scores = self.fit_detector(corpus)
        tuning = self.tune(corpus, held_out, mention_scores)
        return RankerResolver(self, model, detector, tuning, learnt)

    @classmethod
    def load(cls, options: Options, folder: Path, manifest: Mapping[str, Any]) -> "RankerResolver":
        """Open a saved model."""
        system = cls.reopen(options, folder)
        return RankerResolver(
            system,
            LinearModel.load(system.templates, folder / "ranker.npz"),
            system.load_detector(folder),
            Tuning.load(folder, system.has_singletons),
            inspection.load(folder),
        )


def _link_by_scores(
    columns: Any, scores: Floats, thresholds: Thresholds, constrained: bool
) -> Decoded:
    marks = columns.marks if constrained else None
    return link_by_mass(columns, softmax(columns, scores), thresholds, marks)


@dataclass(frozen=True, slots=True)
class RankerResolver(ClassicalResolver):
    """A trained ranker."""

    system: Ranker
    model: LinearModel
    detector: LinearModel | None
    tuning: Tuning
    learnt: Inspection | None

    def verdict(self, documents: Sequence[Document]) -> Verdict | None:
        """Score the pairs and link."""
        pairs = self.system.joined_pairs(documents)
        if not len(pairs.mentions):
            return None
        shares = softmax(pairs, scores := self.model.score(pairs))
        decoded = self.system.link(pairs, shares, self.tuning.thresholds)
        alone = self.detector.score_mentions(pairs.mentions) if self.detector else None
        return Verdict(pairs, scores, shares, decoded, self.model, alone)

    def save(self, folder: Path) -> None:
        """Write the templates, the weights and the tuning."""
        self.system.save(folder)
        self.model.save(folder / "ranker.npz")
        detection.save(self.detector, folder)
        self.tuning.save(folder)
        inspection.save(self.learnt, folder)

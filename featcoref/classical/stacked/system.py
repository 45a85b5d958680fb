"""The stacked mention-pair resolver (Björkelund and Farkas 2012; Björkelund and Kuhn 2012).

A cautious first pass (AMP) makes small, clean clusters. A second classifier sees them as one more
feature, ``stack``, and links afresh.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from featcoref.classical.learning import constraints, detection, inspection
from featcoref.classical.learning.decoding import (
    Decoded,
    Order,
    Strategy,
    link_by_clusters,
    link_by_pairs,
    reordered,
    sigmoid,
)
from featcoref.classical.learning.gold import Labelled
from featcoref.classical.learning.inspection import Inspection
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.learning.online import OnlineLearner
from featcoref.classical.learning.thresholds import Thresholds
from featcoref.classical.mentions.columns import Bools, Floats, Ints
from featcoref.classical.mentions.pairs import Pairs
from featcoref.classical.resolver import ClassicalResolver, Tuning, Verdict
from featcoref.classical.stacked import non_referential
from featcoref.classical.stacked.instances import instances
from featcoref.classical.stacked.non_referential import Filter
from featcoref.classical.system import (
    ClassicalSettings,
    ClassicalSystem,
    StandIn,
)
from featcoref.classical.templates.hashing import drop_rare, encode
from featcoref.classical.templates.template import Template, unique
from featcoref.core.coreference import Example
from featcoref.core.document import Document
from featcoref.core.errors import UsageError
from featcoref.core.folds import NEVER_HELD_OUT, cross_fit, deal
from featcoref.core.progress import track
from featcoref.core.settings import setting
from featcoref.core.system import Options, Run
from featcoref.languages.language import Kind

_TUNING_FOLDS = 3


@dataclass(frozen=True)
class StackedSettings(ClassicalSettings):
    """Settings of ``stacked`` and ``stacked-2012``."""

    filter: bool = setting(True, "Drop non-referential pronouns")
    filter_threshold: float = setting(0.95, "How sure the filter must be", least=0, most=1)
    filter_c: float = setting(1.0, "The cost of its errors, against an L1 penalty", least=1e-6)
    negatives: float = setting(
        0.15, "Share of non-anaphoric mentions' pairs to train on; 0 is Soon's", least=0, most=1
    )
    c: float = setting(0.05, "The cost of errors: higher fits the training data closer", least=1e-6)
    tolerance: float = setting(
        0.1, "Stop once a pass changes no weight by this share of the largest", least=1e-9
    )
    stacking: bool = setting(True, "Run the first pass, and show it to the second")
    stacking_folds: int = setting(10, "Folds for held-out first passes and filters", least=2)
    order: Order = setting("text", "The order in which the first pass takes mentions")
    lone_threshold: float = setting(0.5, "First pass: to join one mention", least=0.001, most=0.999)
    cluster_threshold: float = setting(
        0.5, "First pass: to join a cluster", least=0.001, most=0.999
    )
    decoder: Strategy = setting("best-first", "The decoder of the second pass")
    nesting: bool = setting(True, "Forbid transitive nesting in the second pass")
    threshold: float = setting(0.5, "Second pass: the probability to link", least=0.001, most=0.999)
    tune: bool = setting(True, "Tune that threshold, and calibrate, on held-out documents")


def _log_odds(probability: float) -> float:
    return float(np.log(probability / (1 - probability)))


class Stacked(ClassicalSystem):
    """The published design, with better candidates, instances and thresholds."""

    defaults = StackedSettings()
    settings: StackedSettings

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.first_templates, self.second_templates = self._passes(self.templates)
        if not self.first_templates:
            raise UsageError(f"every template of {self.feats} needs the first pass; add others")

    def _passes(
        self, templates: Sequence[Template]
    ) -> tuple[Sequence[Template], Sequence[Template]]:
        stack = [Template.parse("stack")] if self.settings.stacking else []
        return [t for t in templates if "stack" not in t.names], unique([*templates, *stack])

    def first_pass(self, model: LinearModel, pairs: Pairs) -> Pairs:
        """The pairs, seeing the clusters that AMP makes with this model."""
        settings, in_turn = self.settings, reordered(pairs, self.settings.order)
        limits = map(_log_odds, (settings.lone_threshold, settings.cluster_threshold))
        return pairs.after(link_by_clusters(in_turn, model.score(in_turn), *limits).clusters)

    def second_pass(self, pairs: Pairs, scores: Floats, thresholds: Thresholds) -> Decoded:
        """The final links."""
        s, marks = self.settings, constraints.clashes(pairs.mentions)
        return link_by_pairs(pairs, scores, thresholds, s.decoder, s.nesting, marks)

    def filter_and_label(self, examples: Sequence[Example]) -> tuple[Filter, list[Labelled]]:
        """The filter, and the corpus as held-out filters leave it."""
        threshold = self.settings.filter_threshold
        if not self.settings.filter:
            return Filter({}, threshold), self.label(examples)
        documents = [self.tokens(example.document) for example in examples]
        folds = deal((example.document for example in examples), self.settings.stacking_folds)
        pronoun_filter, dropped = non_referential.train(
            documents, examples, folds, threshold, self.settings.filter_c
        )
        return pronoun_filter, self.label(examples, documents, dropped)

    def stand_in(self, examples: Sequence[Example]) -> tuple[list[Labelled], StandIn]:
        """The second pass alone, with the same instances and loss, learnt by AdaGrad."""
        s, corpus = self.settings, self.filter_and_label(examples)[1]
        return corpus, StandIn(
            OnlineLearner(s.hash_bits, False, 1, 0.15, 0.3, self.options.seed),
            partial(link_by_pairs, strategy=s.decoder, nesting=s.nesting),
            (_log_odds(s.threshold),) * len(Kind),
            s.tune,
            np.concatenate(self.instances(corpus)),
        )

    def held_out_scores(
        self, corpus: Sequence[Labelled], folds: Ints, templates: Sequence[Template]
    ) -> Floats:
        """Every pair's final score under other templates, as selection's last word.

        Both passes use these ``folds``. A document that is never held out scores 0.
        """
        learner, (first, second) = _Learner(self, corpus), self._passes(templates)
        pairs = [document.pairs for document in corpus]
        if self.settings.stacking and first:
            every_fold = np.where(folds == NEVER_HELD_OUT, np.arange(len(folds)) % 3 + 1, folds)
            pairs = learner.after_first_pass(first, every_fold)
        learner.encode(second, pairs)
        scores = iter(learner.held_out_scores(pairs, folds))
        held_out = zip(pairs, folds != NEVER_HELD_OUT, strict=True)
        return np.concatenate(
            [next(scores) if held else np.zeros(len(p), np.float32) for p, held in held_out]
        )

    def instances(self, corpus: Sequence[Labelled]) -> list[Bools]:
        """For each document, the pairs to train on."""
        random = np.random.default_rng(self.options.seed)
        return [instances(d.pairs, d.gold, self.settings.negatives, random) for d in corpus]

    def train(self, examples: Sequence[Example], run: Run) -> "StackedResolver":
        """Train both passes. The second learns from first passes that never saw its documents."""
        settings = self.settings
        pronoun_filter, corpus = self.filter_and_label(examples)
        learner, first = _Learner(self, corpus), None
        pairs = [document.pairs for document in corpus]
        documents = [example.document for example in examples]
        if settings.stacking:
            folds = np.array(deal(documents, settings.stacking_folds))
            pairs = learner.after_first_pass(self.first_templates, folds)
            first = learner.fit()
        learner.encode(self.second_templates, pairs)
        detector, mention_scores = self.fit_detector(corpus)
        tuning = Tuning((_log_odds(settings.threshold),) * len(Kind))
        if settings.tune:
            scores = learner.held_out_scores(pairs, np.array(deal(documents, _TUNING_FOLDS)))
            tuning = Tuning.fit(
                corpus,
                lambda index, limits: self.second_pass(pairs[index], scores[index], limits),
                tuning.thresholds,
                mention_scores,
            )
        second = learner.fit()
        learnt = {"templates": learner.strongest_values(second, pairs)}
        return StackedResolver(self, pronoun_filter, first, second, detector, tuning, learnt)

    @classmethod
    def load(cls, options: Options, folder: Path, manifest: Mapping[str, Any]) -> "StackedResolver":
        """Open a saved model."""
        system = cls.reopen(options, folder)
        first = None
        if system.settings.stacking:
            first = LinearModel.load(system.first_templates, folder / "first-pass.npz")
        return StackedResolver(
            system,
            Filter.load(folder / "filter.json", system.settings.filter_threshold),
            first,
            LinearModel.load(system.second_templates, folder / "second-pass.npz"),
            system.load_detector(folder),
            Tuning.load(folder, system.has_singletons),
            inspection.load(folder),
        )


class Stacked2012(Stacked):
    """The published recipe, as far as it can be reconstructed."""

    default_feats = "ps-2012+dt-2012"
    defaults = StackedSettings(
        candidates="published",
        variants="none",
        widest_only=False,
        window=0,
        hash_bits=24,
        filter_c=10.0,
        negatives=0,
        c=0.25,
        order="by-kind",
        tune=False,
    )


class _Learner:
    """The training instances of a corpus, encoded once and fitted on any of its documents."""

    def __init__(self, system: Stacked, corpus: Sequence[Labelled]) -> None:
        self.system, self.corpus = system, corpus
        self.settings, self.seed = system.settings, system.options.seed
        self.chosen = list(map(np.flatnonzero, system.instances(corpus)))
        self.owner = np.repeat(np.arange(len(corpus)), list(map(len, self.chosen)))
        self.weights = np.array([document.weight for document in corpus])[self.owner]
        self.labels = np.concatenate(
            [document.labels[rows] for document, rows in zip(corpus, self.chosen, strict=True)]
        )

    def encode(self, templates: Sequence[Template], pairs: Sequence[Pairs]) -> None:
        from featcoref.classical.stacked import dual_descent

        self.templates = templates
        self.rows = np.empty((len(self.labels), len(templates)), np.int32)
        done = 0
        for of_document, rows in zip(track(pairs, "Features"), self.chosen, strict=True):
            encoded = encode(templates, of_document.select(rows), self.settings.hash_bits)
            self.rows[done : done + len(rows)] = encoded.T
            done += len(rows)
        drop_rare(templates, self.rows.T)
        self.slots = dual_descent.renumber(self.rows)

    def fit(self, documents: Bools | None = None) -> LinearModel:
        from featcoref.classical.stacked import dual_descent

        s, kept = self.settings, True if documents is None else documents[self.owner]
        costs, weights = s.c * self.weights * kept, np.zeros(1 << s.hash_bits, np.float32)
        weights[self.slots] = dual_descent.fit(
            self.rows, self.labels, costs, len(self.slots), s.tolerance, self.seed
        )
        return LinearModel(self.templates, weights)

    def strongest_values(self, model: LinearModel, pairs: Sequence[Pairs]) -> list[dict[str, Any]]:
        """Of a model of the templates that were last encoded."""
        return inspection.strongest_values(
            model,
            zip(self.templates, map(self.slots.take, self.rows.T), strict=True),
            self.labels,
            lambda document: pairs[document].select(self.chosen[document]),
            np.cumsum([0, *map(len, self.chosen)]),
            self.settings.kept_values,
            self.settings.keep_names,
        )

    def after_first_pass(self, templates: Sequence[Template], folds: Ints) -> list[Pairs]:
        """Each document's pairs, seeing the clusters of a first pass that never saw it."""
        pairs = [document.pairs for document in self.corpus]
        self.encode(templates, pairs)
        return cross_fit(
            folds, self.fit, lambda model, i: self.system.first_pass(model, pairs[i]), "First pass"
        )

    def held_out_scores(self, pairs: Sequence[Pairs], folds: Ints) -> list[Floats]:
        """Under the templates that were last encoded."""
        return cross_fit(folds, self.fit, lambda model, i: model.score(pairs[i]), "Second pass")


@dataclass(frozen=True, slots=True)
class StackedResolver(ClassicalResolver):
    """A trained stacked system."""

    system: Stacked
    filter: Filter
    first: LinearModel | None
    second: LinearModel
    detector: LinearModel | None
    tuning: Tuning
    learnt: Inspection | None

    def verdict(self, documents: Sequence[Document]) -> Verdict | None:
        """Filter, run the first pass, and link."""
        pairs = self.system.joined_pairs(documents, self.filter.dropped)
        if not len(pairs.mentions):
            return None
        if self.first:
            pairs = self.system.first_pass(self.first, pairs)
        scores = self.second.score(pairs)
        decoded = self.system.second_pass(pairs, scores, self.tuning.thresholds)
        alone = self.detector.score_mentions(pairs.mentions) if self.detector else None
        return Verdict(
            pairs, scores, sigmoid(scores), decoded, self.second, alone, are_shares=False
        )

    def save(self, folder: Path) -> None:
        """Write the templates, the filter, the weights and the tuning."""
        self.system.save(folder)
        self.filter.save(folder / "filter.json")
        if self.first:
            self.first.save(folder / "first-pass.npz")
        self.second.save(folder / "second-pass.npz")
        detection.save(self.detector, folder)
        self.tuning.save(folder)
        inspection.save(self.learnt, folder)

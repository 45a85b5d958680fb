"""The stacked mention-pair resolver (Björkelund and Farkas 2012; Björkelund and Kuhn 2012).

This file follows the order of the papers. Each step names the module that has its details:

1. Mention extraction: ``classical.mentions``, then the filter in ``non_referential``.
2. Training instances: ``instances``. The pair classifier: ``classifier``.
3. Decoders: ``decoders``.
4. Stacking: a cautious first pass makes small, clean clusters. A second classifier sees them as one
   more feature, ``stack``, and links afresh.
5. Features: ``classical.features``, conjoined by the sets in ``feature_templates``.
6. Greedy forward selection: ``classical.selection``.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from featcoref import storage
from featcoref.classical.learning.decoding import Decoder
from featcoref.classical.learning.gold import Labelled
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.learning.online import OnlineLearner
from featcoref.classical.mentions.columns import Bools, Floats, Ints
from featcoref.classical.mentions.pairs import Pairs
from featcoref.classical.resolver import ClassicalResolver, ScoredPairs, Tuning, load_shared
from featcoref.classical.stacked import non_referential
from featcoref.classical.stacked.classifier import PairClassifier
from featcoref.classical.stacked.decoders import PairDecoder, link_by_clusters, reordered
from featcoref.classical.stacked.instances import instances
from featcoref.classical.stacked.non_referential import Filter, Weights
from featcoref.classical.stacked.settings import PUBLISHED, StackedSettings
from featcoref.classical.system import ClassicalSystem, TrialSetup
from featcoref.classical.templates.template import Template, unique
from featcoref.core.coreference import Example
from featcoref.core.document import Document
from featcoref.core.errors import UsageError
from featcoref.core.folds import NEVER_HELD_OUT, assign_folds, cross_fit
from featcoref.core.system import Options, Run
from featcoref.languages.language import Kind

_TUNING_FOLDS = 3
_FILTER, _FIRST, _SECOND = "filter.json", "first-pass.npz", "second-pass.npz"


def _log_odds(probability: float) -> float:
    return float(np.log(probability / (1 - probability)))


class Stacked(ClassicalSystem):
    """The system ``stacked``: the published design, with better candidates and thresholds."""

    defaults = StackedSettings()
    settings: StackedSettings

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.first_templates, self.second_templates = self._templates_by_pass(self.templates)
        self.thresholds = (_log_odds(self.settings.threshold),) * len(Kind)
        if not self.first_templates:
            raise UsageError(f"every template of {self.feats} needs the first pass; add others")

    # 1. Mention extraction

    def filter_and_label(self, examples: Sequence[Example]) -> tuple[Filter, list[Labelled]]:
        """The non-referential filter, and the corpus as held-out filters leave it."""
        s = self.settings
        if not s.filter:
            return Filter({}, s.filter_threshold), self.label(examples)
        documents = [self.tokens(example.document) for example in examples]
        folds = assign_folds((example.document for example in examples), s.stacking_folds)
        pronoun_filter, dropped = non_referential.train(
            documents, examples, folds, s.filter_threshold, s.filter_c
        )
        return pronoun_filter, self.label(examples, documents, dropped)

    # 2. Training instances

    def instances(self, corpus: Sequence[Labelled]) -> list[Bools]:
        """For each document, the pairs to train on."""
        random = np.random.default_rng(self.options.seed)
        return [instances(d.pairs, d.gold, self.settings.negatives, random) for d in corpus]

    # 3. Decoders

    def first_pass(self, model: LinearModel, pairs: Pairs) -> Pairs:
        """The pairs, with the clusters that the average-max-probability decoder makes of them."""
        s, in_turn = self.settings, reordered(pairs, self.settings.order)
        limits = map(_log_odds, (s.lone_threshold, s.cluster_threshold))
        return pairs.after(link_by_clusters(in_turn, model.score(in_turn), *limits).clusters)

    @property
    def decoder(self) -> Decoder:
        """The decoder of the second pass."""
        return PairDecoder(self.settings.decoder, self.settings.nesting)

    # 4. Stacking

    def _templates_by_pass(
        self, templates: Sequence[Template]
    ) -> tuple[Sequence[Template], Sequence[Template]]:
        stack = [Template.parse("stack")] if self.settings.stacking else []
        return [t for t in templates if "stack" not in t.names], unique([*templates, *stack])

    def _stack(
        self, corpus: Sequence[Labelled], templates: Sequence[Template], folds: Ints, is_final: bool
    ) -> tuple[LinearModel | None, PairClassifier]:
        """The first pass's model, if this ``is_final``, and the second pass's classifier.

        The second pass learns from the clusters of first passes that never saw its documents.
        """
        of_first, of_second = self._templates_by_pass(templates)
        pairs, model = [document.pairs for document in corpus], None
        how = self.instances(corpus), self.settings, self.options.seed
        if self.settings.stacking and of_first:
            first = PairClassifier(of_first, corpus, pairs, *how, self.parent and self.parent.first)
            pairs = cross_fit(
                folds, first.fit, lambda fit, i: self.first_pass(fit, corpus[i].pairs), "First pass"
            )
            model = first.fit() if is_final else None
            del first  # its instances are as large as the second's
        start = self.parent and self.parent.second
        return model, PairClassifier(of_second, corpus, pairs, *how, start)

    def train(self, examples: Sequence[Example], run: Run) -> "StackedResolver":
        """Train the filter and both passes, and tune the second one's thresholds."""
        pronoun_filter, corpus = self.filter_and_label(examples)
        documents = [example.document for example in examples]
        folds = np.array(assign_folds(documents, self.settings.stacking_folds))
        first, classifier = self._stack(corpus, self.templates, folds, is_final=True)
        detector, mention_scores = self.fit_detector(corpus)
        tuning = Tuning(self.thresholds)
        if self.settings.tune:
            scores = classifier.held_out_scores(assign_folds(documents, _TUNING_FOLDS))
            decodings = list(map(self.decoding, classifier.pairs, scores))
            tuning = Tuning.fit(corpus, decodings, self.thresholds, mention_scores)
        second = classifier.fit()
        learnt = classifier.inspect(second)
        return StackedResolver(self, detector, tuning, learnt, pronoun_filter, first, second)

    # 5. Features are given by the templates. 6. Feature selection

    def trial_setup(self, examples: Sequence[Example]) -> tuple[list[Labelled], TrialSetup]:
        """A quick trial trains only the second pass, on its instances and loss, by AdaGrad."""
        s, corpus = self.settings, self.filter_and_label(examples)[1]
        learner = OnlineLearner(s.hash_bits, False, 1, 0.15, 0.3, self.options.seed)
        chosen = np.concatenate(self.instances(corpus))
        return corpus, TrialSetup(learner, self.decoder, self.thresholds, s.tune, chosen)

    def held_out_scores(
        self, corpus: Sequence[Labelled], folds: Ints, templates: Sequence[Template]
    ) -> Floats:
        """Every pair's score from both passes under other templates, to confirm a quick trial.

        A document that is never held out scores 0.
        """
        every_fold = np.where(folds == NEVER_HELD_OUT, np.arange(len(folds)) % 3 + 1, folds)
        classifier = self._stack(corpus, templates, every_fold, is_final=False)[1]
        scores = iter(classifier.held_out_scores(folds))
        held_out = zip(classifier.pairs, folds != NEVER_HELD_OUT, strict=True)
        return np.concatenate(
            [next(scores) if held else np.zeros(len(p), np.float32) for p, held in held_out]
        )

    @classmethod
    def load(cls, options: Options, folder: Path, manifest: Mapping[str, Any]) -> "StackedResolver":
        """Open a saved model."""
        system = cls.reopen(options, folder)
        s = system.settings
        pronoun_filter = Filter(storage.read_json(folder / _FILTER, Weights), s.filter_threshold)
        first = LinearModel.load(system.first_templates, folder / _FIRST) if s.stacking else None
        second = LinearModel.load(system.second_templates, folder / _SECOND)
        return StackedResolver(system, *load_shared(system, folder), pronoun_filter, first, second)


class Stacked2012(Stacked):
    """The system ``stacked-2012``: the published recipe, as far as it can be reconstructed."""

    default_feats, defaults = "ps-2012+dt-2012", PUBLISHED


@dataclass(frozen=True)
class StackedResolver(ClassicalResolver):
    """A trained stacked system."""

    system: Stacked
    filter: Filter
    first: LinearModel | None
    second: LinearModel

    def pairs(self, documents: Sequence[Document]) -> Pairs:
        """The candidate pairs, without the pronouns that the filter drops."""
        return self.system.joined_pairs(documents, self.filter.dropped)

    def score(self, pairs: Pairs) -> ScoredPairs:
        """Run the first pass, and score the pairs again with its clusters as a feature."""
        if self.first:
            pairs = self.system.first_pass(self.first, pairs)
        scores = self.second.score(pairs)
        return ScoredPairs(pairs, scores, self.second, self.detect(pairs), is_ranking=False)

    def save(self, folder: Path) -> None:
        """Write the model's files."""
        super().save(folder)
        storage.write_json(folder / _FILTER, self.filter.weights)
        if self.first:
            self.first.save(folder / _FIRST)
        self.second.save(folder / _SECOND)

"""Boosted trees that correct the ranker, looking at its best candidates and at whole entities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from featcoref.classical.boosted import tree_columns
from featcoref.classical.boosted.dense import atom_values
from featcoref.classical.boosted.evidence import FirstPass, mention_evidence, pair_evidence
from featcoref.classical.boosted.stages import Stage, TreeInputs, both_sides
from featcoref.classical.boosted.training import MentionTrees, PairTrees
from featcoref.classical.boosted.tree_columns import DETECTOR_SCORE, MENTION_SCORE
from featcoref.classical.boosted.trees import MOST_LEAVES
from featcoref.classical.learning import inspection
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.mentions.columns import Floats
from featcoref.classical.mentions.pairs import Pairs
from featcoref.classical.ranker.system import WEIGHTS, RankerResolver, RankerSettings, RankingSystem
from featcoref.classical.resolver import ScoredPairs, load_shared
from featcoref.core.coreference import Example
from featcoref.core.folds import cross_fit
from featcoref.core.settings import setting
from featcoref.core.system import Options, Run

_LEAST_SHARE = 0.005


@dataclass(frozen=True)
class BoostedSettings(RankerSettings):
    """Settings of ``boosted``."""

    shortlist: int = setting(12, "The ranker's best antecedents that the trees see", least=1)
    rounds: int = setting(120, "Trees that score pairs", least=1)
    leaves: int = setting(15, "Leaves in each of them", least=2, most=MOST_LEAVES)
    shrinkage: float = setting(0.05, "Their learning rate", least=1e-6)


class Boosted(RankingSystem):
    """The system ``boosted``, the most accurate of the classical ones."""

    defaults = BoostedSettings()
    settings: BoostedSettings
    libraries = ("numpy", "numba", "lightgbm")

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.mention_atoms, self.pair_atoms = tree_columns.atoms_of(self.templates)

    def first_pass(self, pairs: Pairs, scores: Floats) -> FirstPass:
        """What the trees see of the ranker's work."""
        return FirstPass.of(pairs, scores, self.settings.shortlist, _LEAST_SHARE)

    def mention_table(self, first: FirstPass, detected: Floats | None) -> TreeInputs:
        """What the first trees see. ``detected`` has the singleton detector's scores."""
        evidence = mention_evidence(first) | (
            {} if detected is None else {DETECTOR_SCORE: detected}
        )
        return TreeInputs(atom_values(self.mention_atoms, first.pairs.mentions), evidence)

    def pair_table(self, first: FirstPass) -> TreeInputs:
        """What the second trees see, beside the columns of the two mentions."""
        return TreeInputs(atom_values(self.pair_atoms, first.pairs), pair_evidence(first))

    def train(self, examples: Sequence[Example], run: Run) -> "BoostedResolver":
        """Each stage learns from held-out scores of the one before, as it will meet in use."""
        ranker, corpus, held_out, learnt = self.fit_linear(self.label(examples))
        firsts = [
            self.first_pass(d.pairs, ranks) for d, ranks in zip(corpus, held_out, strict=True)
        ]
        corpus = [replace(d, pairs=first.pairs) for d, first in zip(corpus, firsts, strict=True)]
        folds, everything = self.folds(corpus), np.ones(len(corpus), np.bool_)
        detector, detected = self.fit_detector(corpus)
        s, seed = self.settings, self.options.seed % 2**31
        mention_tables = list(starmap(self.mention_table, zip_longest(firsts, detected)))
        mentions = MentionTrees(corpus, mention_tables, seed)
        mention_scores = cross_fit(folds, mentions.fit, mentions.predict, "Mention trees")
        options = {"learning_rate": s.shrinkage, "num_leaves": s.leaves, "seed": seed}
        pair_tables, ranked = list(map(self.pair_table, firsts)), [first.scores for first in firsts]
        pairs = PairTrees(corpus, pair_tables, ranked, mentions, mention_scores, s.rounds, options)
        scores = cross_fit(folds, pairs.fit, pairs.predict, "Pair trees")
        tuning = self.tune(corpus, scores, mention_scores if detector else [])
        mention_stage, fitted = mentions.fit(everything), pairs.fit(everything)
        assert mention_stage and fitted
        stages = {"mention": mention_stage, "pair": fitted[0]}
        learnt["trees"] = {
            name: inspection.importances(stage.names, stage.gains) for name, stage in stages.items()
        }
        return BoostedResolver(self, detector, tuning, learnt, ranker, mention_stage, fitted[0])

    @classmethod
    def load(cls, options: Options, folder: Path, manifest: Mapping[str, Any]) -> "BoostedResolver":
        """Open a saved model."""
        system = cls.reopen(options, folder)
        ranker, names = LinearModel.load(system.templates, folder / WEIGHTS), manifest["columns"]
        stages = (Stage.load(folder, name, names.get(name, ())) for name in ("mention", "pair"))
        return BoostedResolver(system, *load_shared(system, folder), ranker, *stages)


@dataclass(frozen=True)
class BoostedResolver(RankerResolver):
    """A trained ranker, and the two stages of trees that correct it."""

    system: Boosted
    mention_stage: Stage
    pair_stage: Stage

    def score(self, pairs: Pairs) -> ScoredPairs:
        """Rank, and correct the scores of each anaphor's best candidates."""
        first = self.system.first_pass(pairs, self.ranker.score(pairs))
        detected = self.detect(pairs)
        mentions = self.system.mention_table(first, detected).columns(self.mention_stage.vocabulary)
        mention_scores = mentions[MENTION_SCORE] = self.mention_stage.predict(mentions)
        columns = self.system.pair_table(first).columns(self.pair_stage.vocabulary)
        sides = both_sides(mentions, first.pairs.antecedent, first.pairs.anaphor)
        corrections = self.pair_stage.predict(columns, *sides)
        alone = mention_scores if self.detector else None
        return ScoredPairs(first.pairs, first.scores + corrections, self.ranker, alone, corrections)

    def describe(self) -> dict[str, Any]:
        """For the manifest: the names of the trees' columns, in their order."""
        return {"columns": {"mention": self.mention_stage.names, "pair": self.pair_stage.names}}

    def save(self, folder: Path) -> None:
        """Write the model's files."""
        super().save(folder)
        self.mention_stage.save(folder, "mention")
        self.pair_stage.save(folder, "pair")

"""Boosted trees that correct the ranker, looking at its best candidates and at whole entities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from featcoref import storage
from featcoref.classical.features.registry import ATOMS, Atom
from featcoref.classical.learning import detection
from featcoref.classical.learning.decoders import softmax
from featcoref.classical.learning.dense import Vocabulary, as_anaphor, matrix
from featcoref.classical.learning.evidence import FirstPass, mention_evidence, pair_evidence
from featcoref.classical.learning.gold import Labelled
from featcoref.classical.learning.linear import LinearModel
from featcoref.classical.learning.trees import MOST_LEAVES, Trees, grow
from featcoref.classical.mentions.columns import Bools, Floats, Ints
from featcoref.classical.mentions.pairs import Pairs
from featcoref.classical.mentions.tokens import Tokens
from featcoref.classical.systems.ranker import RankerSettings, RankingSystem
from featcoref.classical.systems.resolver import ClassicalResolver, Tuning, Verdict
from featcoref.core.coreference import Example
from featcoref.core.document import Document
from featcoref.core.progress import track
from featcoref.core.settings import setting
from featcoref.core.system import Options, Run

_LEAST_SHARE = 0.005
_MENTION_ROUNDS = 200
_ALWAYS = ("anaphor.gender", "anaphor.animacy", "anaphor.person", "exact_match", "stack")


@dataclass(frozen=True)
class BoostedSettings(RankerSettings):
    """Settings of ``boosted``."""

    shortlist: int = setting(12, "The ranker's best antecedents that the trees see", least=1)
    rounds: int = setting(120, "Trees that score pairs", least=1)
    leaves: int = setting(15, "Leaves in each of them", least=2, most=MOST_LEAVES)
    shrinkage: float = setting(0.05, "Their learning rate", least=1e-6)


class Boosted(RankingSystem):
    """The most accurate classical system."""

    defaults = BoostedSettings()
    settings: BoostedSettings
    libraries = ("numpy", "numba", "lightgbm")

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        atoms = [atom for template in self.templates for atom in template.atoms]
        atoms += [ATOMS[name] for name in _ALWAYS]
        # Trees know their columns by number, so the order must not depend on the templates'.
        names = sorted({(a if a.side == "pair" else as_anaphor(a)).name for a in atoms})
        self.pair_atoms = [ATOMS[name] for name in names if ATOMS[name].side == "pair"]
        self.mention_atoms = [ATOMS[name] for name in names if ATOMS[name].side != "pair"]

    def first_pass(self, pairs: Pairs, scores: Floats) -> FirstPass:
        """What the trees see of the ranker's work."""
        return FirstPass.of(pairs, scores, self.settings.shortlist, _LEAST_SHARE)

    def train(self, examples: Sequence[Example], run: Run) -> "BoostedResolver":
        """Each stage learns from held-out scores of the one before, as it will meet in use."""
        corpus = self.label(examples)
        ranker, held_out = self.fit_linear(corpus)
        firsts = [self.first_pass(d.pairs, own) for d, own in zip(corpus, held_out, strict=True)]
        corpus = [replace(d, pairs=first.pairs) for d, first in zip(corpus, firsts, strict=True)]
        folds = self.folds(corpus)
        detector, detected = self.fit_detector(corpus)
        mention_stage, mention_rows = self._fit_mentions(corpus, firsts, detected, folds)
        pair_stage, scores = self._fit_pairs(corpus, firsts, mention_rows, folds)
        mention_scores = [rows[:, -1] for rows in mention_rows] if detector else []
        tuning = self.tune(corpus, scores, mention_scores)
        return BoostedResolver(self, ranker, detector, mention_stage, pair_stage, tuning)

    def _fit_mentions(
        self,
        corpus: Sequence[Labelled],
        firsts: Sequence[FirstPass],
        detected: Sequence[Floats],
        folds: Ints,
    ) -> tuple["_Stage", list[Floats]]:
        """Which candidates are mentions; and their rows, with that held-out score as a column."""
        labels = np.concatenate([document.gold.entity >= 0 for document in corpus])
        tables = [first.pairs.mentions for first in firsts]
        sizes, whole = list(map(len, tables)), [d.gold.judged.all() for d in corpus]
        known = np.repeat(whole, sizes)
        vocabulary = Vocabulary.fit(self.mention_atoms, tables, labels, known)
        rows = np.vstack([_mention_rows(vocabulary, first) for first in firsts])
        rows = np.c_[rows, np.concatenate(detected)] if detected else rows

        def fit(chosen: Bools) -> Trees:
            options = {"learning_rate": 0.08, "min_data_in_leaf": 50, "seed": self._tree_seed}
            return Trees.of(grow(rows[chosen], labels[chosen], _MENTION_ROUNDS, None, **options))

        trees, scores = _cross_fit(fit, rows, known, np.repeat(folds, sizes), "Mention trees")
        return _Stage(vocabulary, trees), _split(np.c_[rows, scores], sizes)

    def _fit_pairs(
        self,
        corpus: Sequence[Labelled],
        firsts: Sequence[FirstPass],
        mention_rows: Sequence[Floats],
        folds: Ints,
    ) -> tuple["_Stage", list[Floats]]:
        """Corrections to the ranker's scores, under its loss; and the held-out sums of both."""
        s, tables = self.settings, [first.pairs for first in firsts]
        labels = np.concatenate([d.labels for d in corpus])
        known = np.concatenate([d.gold.judged[d.pairs.anaphor] for d in corpus])
        vocabulary = Vocabulary.fit(self.pair_atoms, tables, labels, known)
        both = zip(firsts, mention_rows, strict=True)
        rows = np.vstack([_pair_rows(vocabulary, first, own) for first, own in both])
        starts = np.cumsum([0, *map(len, mention_rows)])
        anaphors = np.concatenate([p.anaphor + at for p, at in zip(tables, starts, strict=False)])
        base, sizes = np.concatenate([first.scores for first in firsts]), list(map(len, tables))

        def fit(chosen: Bools) -> Trees:
            loss = _RankingLoss(anaphors[chosen], labels[chosen], base[chosen])
            options = {"learning_rate": s.shrinkage, "num_leaves": s.leaves}
            options |= {"min_data_in_leaf": 200, "seed": self._tree_seed}
            return Trees.of(grow(rows[chosen], labels[chosen], s.rounds, loss, **options))

        trees, scores = _cross_fit(fit, rows, known, np.repeat(folds, sizes), "Pair trees")
        return _Stage(vocabulary, trees), _split(base + scores, sizes)

    @property
    def _tree_seed(self) -> int:
        return self.options.seed % 2**31

    @classmethod
    def load(cls, options: Options, folder: Path) -> "BoostedResolver":
        """Open a saved model."""
        system = cls.reopen(options, folder)
        return BoostedResolver(
            system,
            LinearModel.load(system.templates, folder / "ranker.npz"),
            system.load_detector(folder),
            _Stage.load(system.mention_atoms, folder, "mention"),
            _Stage.load(system.pair_atoms, folder, "pair"),
            Tuning.load(folder, system.has_singletons),
        )


@dataclass(frozen=True, slots=True)
class _RankingLoss:
    """The ranker's softmax with a null antecedent, for scores added to ``base``."""

    anaphors: Ints
    labels: Bools
    base: Floats

    def __call__(self, scores: Floats) -> tuple[Floats, Floats]:
        odds = np.exp(np.minimum(scores + self.base, 60))
        right = odds * self.labels
        shares = odds / (np.bincount(self.anaphors, odds) + 1)[self.anaphors]
        wanted = right / (np.bincount(self.anaphors, right) + 1e-30)[self.anaphors]
        return shares - wanted, np.maximum(shares * (1 - shares), 1e-4)


def _cross_fit(
    fit: Callable[[Bools], Trees], rows: Floats, known: Bools, folds: Ints, title: str
) -> tuple[Trees, Floats]:
    """Trees grown on the known rows, and each row's score from trees that never saw its fold."""
    scores = np.zeros(len(rows), np.float32)
    for fold in track(np.unique(folds).tolist(), title):
        if (others := known & (folds != fold)).any():
            scores[folds == fold] = fit(others).predict(rows[folds == fold])
    return fit(known), scores


def _split(values: Floats, sizes: Sequence[int]) -> list[Floats]:
    return np.split(values, np.cumsum(sizes)[:-1])


def _mention_rows(vocabulary: Vocabulary, first: FirstPass) -> Floats:
    return matrix(vocabulary.columns(first.pairs.mentions) | mention_evidence(first))


def _pair_rows(vocabulary: Vocabulary, first: FirstPass, mention_rows: Floats) -> Floats:
    own = matrix(vocabulary.columns(first.pairs) | pair_evidence(first))
    return np.hstack([own, *first.pairs.both(mention_rows)])


@dataclass(frozen=True, slots=True)
class _Stage:
    """Trees, and the vocabulary that turns atoms into their columns."""

    vocabulary: Vocabulary
    trees: Trees

    def save(self, folder: Path, name: str) -> None:
        storage.write_arrays(folder / f"{name}-values.npz", self.vocabulary.tables)
        self.trees.save(folder / f"{name}-trees.npz")

    @classmethod
    def load(cls, atoms: Sequence[Atom], folder: Path, name: str) -> "_Stage":
        tables = storage.read_arrays(folder / f"{name}-values.npz")
        return cls(Vocabulary(atoms, tables), Trees.load(folder / f"{name}-trees.npz"))


@dataclass(frozen=True, slots=True)
class BoostedResolver(ClassicalResolver):
    """A trained boosted system."""

    system: Boosted
    ranker: LinearModel
    detector: LinearModel | None
    mention_stage: _Stage
    pair_stage: _Stage
    tuning: Tuning

    def verdict(self, document: Document) -> Verdict | None:
        """Rank, correct the best candidates' scores, and link."""
        pairs = self.system.pairs(Tokens(document, self.system.language))
        if not len(pairs.mentions):
            return None
        first = self.system.first_pass(pairs, self.ranker.score(pairs))
        rows = _mention_rows(self.mention_stage.vocabulary, first)
        if self.detector:
            rows = np.c_[rows, self.detector.score_mentions(pairs.mentions)]
        mention_scores = self.mention_stage.trees.predict(rows)
        rows = _pair_rows(self.pair_stage.vocabulary, first, np.c_[rows, mention_scores])
        corrections = self.pair_stage.trees.predict(rows)
        shares = softmax(first.pairs, scores := first.scores + corrections)
        decoded = self.system.link(first.pairs, shares, self.tuning.thresholds)
        alone = mention_scores if self.detector else None
        return Verdict(first.pairs, scores, shares, decoded, self.ranker, alone, corrections)

    def save(self, folder: Path) -> None:
        """Write the templates, the ranker, both sets of trees and the tuning."""
        self.system.save_templates(folder)
        self.ranker.save(folder / "ranker.npz")
        self.mention_stage.save(folder, "mention")
        self.pair_stage.save(folder, "pair")
        detection.save(self.detector, folder)
        self.tuning.save(folder)

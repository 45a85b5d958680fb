"""Feature selection from end to end: examples and a plan in, a ``Selection`` out."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Literal

import numpy as np

from featcoref import migrations
from featcoref.classical.features import plugins
from featcoref.classical.features.registry import ATOMS
from featcoref.classical.learning import constraints
from featcoref.classical.learning.online import CorpusIndex
from featcoref.classical.mentions.candidates import CandidateSettings
from featcoref.classical.mentions.extraction import extract
from featcoref.classical.selection.columns import Columns
from featcoref.classical.selection.journal import Journal
from featcoref.classical.selection.measures import METRICS, Evaluator
from featcoref.classical.selection.result import Selection
from featcoref.classical.selection.search import CONTEXTS, Judge, Rule, Search, Step
from featcoref.classical.selection.trials import Retrainer, Templates, Trials
from featcoref.classical.stacked.system import Stacked
from featcoref.classical.system import ClassicalSystem
from featcoref.classical.templates import sets
from featcoref.classical.templates.template import Template, expand, unique
from featcoref.core.coreference import Example
from featcoref.core.digests import digest
from featcoref.core.errors import FeatcorefError, unknown
from featcoref.core.folds import NEVER_HELD_OUT, assign_folds
from featcoref.core.settings import setting
from featcoref.core.system import Run
from featcoref.workers import workers

log = logging.getLogger(__name__)

_METHOD = 2  # raise this when trials would give other results, so that journals are not reused
_MIN_GAIN = 0.05  # points, where the metric is the judge
_MOST_PAIRS = 15_000_000  # trials hold every feature of every pair, in some 400 bytes
_PLUGIN_CONTEXTS = (
    "{, anaphor.kind, anaphor.category, anaphor.determiner, match, "
    "sentence_distance * anaphor.kind}"
)


@dataclass(frozen=True, slots=True)
class Plan:
    """A search's options. The paper's protocol has one fold, and no screen or error bar."""

    pool: str | None = None
    metric: str = "conll"
    protocol: Literal["folds", "paper"] = "folds"
    folds: int = setting(4, "Folds of documents", least=2)
    judge: Judge | None = None  # by default the likelihood, unless a least gain is given
    min_gain: float | None = setting(None, "The least gain, in points", least=0)
    clearance: float = setting(2.0, "The standard errors by which a change must help", least=0)
    shortlist: int = setting(8, "Templates retrained at a time", least=0)
    max_added: int | None = setting(None, "Templates to stop after", least=0)
    grow: bool | None = None  # by default, only with the default pool
    backward: bool = False
    ablate: bool = False

    @property
    def rule(self) -> Rule:
        """The test that a template must pass."""
        judge: Judge = self.judge or ("likelihood" if self.min_gain is None else "metric")
        judge = "metric" if self.protocol == "paper" else judge
        min_gain = _MIN_GAIN if self.min_gain is None and judge == "metric" else self.min_gain
        if self.protocol == "paper":
            return Rule(judge, min_gain, 0, 0, bool(self.grow))
        grows = self.pool is None if self.grow is None else self.grow
        return Rule(judge, min_gain, self.clearance, self.shortlist, grows)


def _within_memory(system: ClassicalSystem, examples: Sequence[Example]) -> CandidateSettings:
    """A system's settings, with the widest window that fits if all pairs would be too many."""
    if (settings := system.settings).window:
        return settings
    sizes = [len(extract(system.tokens(example.document), settings)) for example in examples]
    if (pairs := sum(size * (size - 1) // 2 for size in sizes)) <= _MOST_PAIRS:
        return settings
    window = max(_MOST_PAIRS // sum(sizes), CandidateSettings.window)
    log.warning(
        "%s pairs are too many to hold, so trials see each mention's nearest %d antecedents and its"
        " matches; to choose, give --set window=N --set noun_window=N",
        f"{pairs:,}",
        window,
    )
    return replace(settings, window=window, noun_window=window)


class Selector:
    """A search, checked before any corpus is read."""

    def __init__(self, system: ClassicalSystem, plan: Plan) -> None:
        if plan.metric not in METRICS:
            raise unknown("metric", plan.metric, METRICS)
        self.system, self.plan = system, plan
        self.pool = sets.load(plan.pool or "pool", system.options.language)
        if plan.pool is None:
            of_plugins = [name for name, atom in ATOMS.items() if atom.group == plugins.GROUP]
            texts = [text for name in of_plugins for text in expand(f"{name} * {_PLUGIN_CONTEXTS}")]
            self.pool = unique([*self.pool, *map(Template.parse, texts)])

    def trials(
        self, examples: Sequence[Example], journal: Path | None = None
    ) -> tuple[Trials, Retrainer | None, Journal]:
        """The quick trials; the full system, where those only approximate it; and the journal."""
        folds = np.array(assign_folds((example.document for example in examples), self.plan.folds))
        if not folds.any():
            raise FeatcorefError("selection holds documents out, so it needs at least two texts")
        if self.plan.protocol == "paper":
            folds[folds > 0] = NEVER_HELD_OUT
        folds[[example.judged is not None for example in examples]] = NEVER_HELD_OUT
        system = self.system.adapted(examples, Run(), links_only=True)
        system.settings = _within_memory(system, examples)
        corpus, setup = system.trial_setup(examples)
        templates: Templates = (*self.system.templates, *self.pool)
        atoms = (atom for template in templates for atom in template.atoms)
        contexts = [ATOMS[name] for name in CONTEXTS] if self.plan.rule.grows else []
        columns = Columns.of(chain(atoms, contexts), corpus, setup)
        golds = [document.gold for document in corpus]
        evaluator = Evaluator(
            columns, CorpusIndex.of(corpus), golds, folds, setup, self.plan.metric
        )
        real = None
        if isinstance(system, Stacked):
            real = Retrainer(partial(system.held_out_scores, corpus, folds), evaluator)
        search = digest(
            method=_METHOD,
            settings=replace(self.system.settings, keep_names=False),
            seed=system.options.seed,
            metric=self.plan.metric,
            folds=folds,
            antecedents=columns.antecedent,
            atoms=columns.atoms,
            constraints=(columns.constraints.marks, columns.constraints.barred),
            instances=setup.instances,
            weights=evaluator.index.weights,
            gold=[(gold.entity, gold.sizes) for gold in golds],
        )
        marks = np.hstack([constraints.marks(document.pairs.mentions) for document in corpus])
        released = migrations.search_digest(evaluator, self.system.settings, marks.tobytes())
        return Trials(evaluator), real, Journal(journal, search, released)

    def run(
        self,
        examples: Sequence[Example],
        journal: Path | None = None,
        jobs: int = 1,
        scheduler: str | None = None,
        report: Callable[[Step], None] = lambda step: None,
    ) -> Selection:
        """Search. The result is the same with any workers, and after any interruption."""
        (trials, real, results), steps, plan = self.trials(examples, journal), [], self.plan
        with workers(trials, jobs, scheduler) as pool:
            start, documents = self.system.templates, int((trials.folds >= 0).sum())
            search = Search(start, plan.rule, pool, real, results, documents)

            def take(phase: Iterable[Step]) -> None:
                for step in phase:
                    steps.append(step)
                    report(step)

            take([search.start()])
            take(islice(search.forward(self.pool), plan.max_added))
            rejected = search.rejected(self.pool)
            if plan.backward:
                take(search.backward())
            if plan.ablate:
                take(search.ablate())
        return Selection(search.current, tuple(steps), tuple(rejected), plan.metric)

"""Feature selection from end to end: examples and a plan in, a ``Selection`` out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Literal

import numpy as np

from featcoref.classical.features import plugins
from featcoref.classical.features.registry import ATOMS
from featcoref.classical.learning.online import Numbering
from featcoref.classical.selection.columns import Columns
from featcoref.classical.selection.journal import Journal
from featcoref.classical.selection.measures import METRICS, Yardstick
from featcoref.classical.selection.result import Selection
from featcoref.classical.selection.search import CONTEXTS, Judge, Rule, Search, Step
from featcoref.classical.selection.trials import Retrainer, Templates, Trials
from featcoref.classical.stacked.system import Stacked
from featcoref.classical.system import ClassicalSystem
from featcoref.classical.templates import sets
from featcoref.classical.templates.template import Template, expand, unique
from featcoref.core.coreference import Example
from featcoref.core.errors import FeatcorefError, unknown
from featcoref.core.folds import NEVER_HELD_OUT, deal
from featcoref.core.settings import setting
from featcoref.core.system import Run
from featcoref.workers import workers

_MIN_GAIN = 0.05  # points, where the metric is the judge
_PLUGIN_CONTEXTS = (
    "{, anaphor.kind, anaphor.category, anaphor.determiner, match, "
    "sentence_distance * anaphor.kind}"
)


@dataclass(frozen=True, slots=True)
class Plan:
    """How to search. The paper's protocol holds out one fold, screens nothing and ignores noise."""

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

    def trials(self, examples: Sequence[Example]) -> tuple[Trials, Retrainer | None]:
        """Compute every atom once. Where those trials only stand in, the real system's too."""
        folds = np.array(deal((example.document for example in examples), self.plan.folds))
        if not folds.any():
            raise FeatcorefError("selection holds documents out, so it needs at least two texts")
        if self.plan.protocol == "paper":
            folds[folds > 0] = NEVER_HELD_OUT
        folds[[example.judged is not None for example in examples]] = NEVER_HELD_OUT
        system = self.system.adapted(examples, Run(), links_only=True)
        corpus, stand_in = system.stand_in(examples)
        templates: Templates = (*self.system.templates, *self.pool)
        atoms = (atom for template in templates for atom in template.atoms)
        contexts = [ATOMS[name] for name in CONTEXTS] if self.plan.rule.grows else []
        columns = Columns.of(chain(atoms, contexts), corpus, stand_in.learner.bits)
        golds = [document.gold for document in corpus]
        yardstick = Yardstick(
            columns, Numbering.of(corpus), golds, folds, stand_in, self.plan.metric
        )
        if not isinstance(system, Stacked):
            return Trials(yardstick), None
        return Trials(yardstick), Retrainer(
            partial(system.held_out_scores, corpus, folds), yardstick
        )

    def run(
        self,
        examples: Sequence[Example],
        journal: Path | None = None,
        jobs: int = 1,
        scheduler: str | None = None,
        report: Callable[[Step], None] = lambda step: None,
    ) -> Selection:
        """Search. The result is the same with any workers, and after any interruption."""
        (trials, real), steps, plan = self.trials(examples), [], self.plan
        salt = f"{trials.fingerprint()} {self.system.settings}"
        with workers(trials, jobs, scheduler) as pool:
            start, documents = self.system.templates, int((trials.folds >= 0).sum())
            search = Search(start, plan.rule, pool, real, Journal(journal), salt, documents)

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

"""Feature selection from end to end: examples and a plan in, a ``Selection`` out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Literal

import numpy as np

from featcoref.classical.features import plugins
from featcoref.classical.features.registry import ATOMS
from featcoref.classical.learning.online import Layout
from featcoref.classical.selection.columns import Columns
from featcoref.classical.selection.journal import Journal
from featcoref.classical.selection.result import Selection
from featcoref.classical.selection.search import Rule, Search, Step
from featcoref.classical.selection.trials import METRICS, Templates, Trials
from featcoref.classical.systems.base import ClassicalSystem
from featcoref.classical.templates import sets
from featcoref.classical.templates.template import Template, expand, unique
from featcoref.core.coreference import Example
from featcoref.core.errors import FeatcorefError, unknown
from featcoref.core.folds import NEVER_HELD_OUT, deal
from featcoref.core.settings import setting
from featcoref.core.system import Run
from featcoref.workers import workers

_PLUGIN_CONTEXTS = "{, anaphor.kind, anaphor.category, match, sentence_distance * anaphor.kind}"


@dataclass(frozen=True, slots=True)
class Plan:
    """How to search. The paper's protocol holds out one fold, screens nothing and ignores noise."""

    pool: str | None = None
    metric: str = "conll"
    protocol: Literal["folds", "paper"] = "folds"
    folds: int = setting(4, "Folds of documents", least=2)
    min_gain: float = setting(0.05, "The least gain, in points", least=0)
    clearance: float = setting(2.0, "The same, in standard errors", least=0)
    shortlist: int = setting(8, "Candidates retrained at a time", least=0)
    max_added: int | None = setting(None, "Templates to stop after", least=0)
    backward: bool = False
    ablate: bool = False

    @property
    def rule(self) -> Rule:
        """The test that a template must pass."""
        if self.protocol == "paper":
            return Rule(self.min_gain, 0, 0)
        return Rule(self.min_gain, self.clearance, self.shortlist)


class Selector:
    """A search, checked before any corpus is read."""

    def __init__(self, system: ClassicalSystem, plan: Plan) -> None:
        if plan.metric not in METRICS:
            raise unknown("metric", plan.metric, METRICS)
        self.system, self.plan = system, plan
        self.pool = sets.load(plan.pool or "pool", system.options.language)
        if plan.pool is None:
            own = [name for name, atom in ATOMS.items() if atom.group == plugins.GROUP]
            texts = [text for name in own for text in expand(f"{name} * {_PLUGIN_CONTEXTS}")]
            self.pool = unique([*self.pool, *map(Template.parse, texts)])

    def trials(self, examples: Sequence[Example]) -> Trials:
        """Compute every atom of the starting set and of the pool."""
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
        columns = Columns.of(atoms, corpus, stand_in.learner.bits)
        golds = [document.gold for document in corpus]
        return Trials(columns, Layout.of(corpus), golds, folds, stand_in, self.plan.metric)

    def run(
        self,
        examples: Sequence[Example],
        journal: Path | None = None,
        jobs: int = 1,
        scheduler: str | None = None,
        report: Callable[[Step], None] = lambda step: None,
    ) -> Selection:
        """Search. The result is the same with any workers, and after any interruption."""
        trials, steps, plan = self.trials(examples), [], self.plan
        salt = trials.fingerprint()
        with workers(trials, salt, jobs, scheduler) as pool:
            search = Search(self.system.templates, plan.rule, pool, Journal(journal), salt)
            phases: list[Iterator[Step]] = [islice(search.forward(self.pool), plan.max_added)]
            phases += [search.backward()] * plan.backward + [search.ablate()] * plan.ablate
            for step in chain([search.start()], *phases):
                steps.append(step)
                report(step)
        return Selection(search.current, tuple(steps), plan.metric)

"""Greedy forward selection (Björkelund and Kuhn 2012), backward elimination and ablation."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from featcoref.classical.selection.journal import Journal
from featcoref.classical.selection.trials import Outcome, Templates, Trials
from featcoref.classical.templates.template import Template
from featcoref.core.progress import track
from featcoref.workers import Workers

_BATCH = 25  # candidates in one screening task
_SHORTLISTS = 3  # tried in turn before the search gives up


@dataclass(frozen=True, slots=True)
class Rule:
    """When a template is worth having."""

    min_gain: float  # in points of the metric
    clearance: float  # in standard errors of the gain
    shortlist: int  # candidates retrained at a time; 0 retrains the whole pool, unscreened

    def accepts(self, outcome: Outcome) -> bool:
        """Whether a gain is large enough, and stands clear of the noise."""
        return outcome.gain > 0 and outcome.gain >= max(
            self.min_gain, self.clearance * outcome.error
        )


@dataclass(frozen=True, slots=True)
class Step:
    """One result: a change that was made, or for ``without`` one that was only measured."""

    action: Literal["start", "add", "remove", "without"]
    subject: str  # a template, or a group of atoms
    outcome: Outcome


class Search:
    """Changes ``current`` a step at a time."""

    def __init__(
        self, start: Templates, rule: Rule, workers: Workers[Trials], journal: Journal, salt: str
    ) -> None:
        self.current, self.rule = start, rule
        self._workers, self._journal, self._salt = workers, journal, salt

    def _run(
        self, task: Callable[[Trials, Any], Any], sets: Sequence[Templates], title: str
    ) -> list[Any]:
        """The task's result for each set, from the journal if it is there."""

        def key(templates: Templates) -> str:
            spelt = [[(sorted(t.names), t.min_count) for t in s] for s in (self.current, templates)]
            digest = hashlib.sha256(repr((self._salt, task.__name__, spelt)).encode())
            return digest.hexdigest()[:24]

        new = [templates for templates in sets if key(templates) not in self._journal.results]
        results = self._workers.map(task, [(self.current, templates) for templates in new])
        for index, result in enumerate(track(results, title, len(new))):
            changed = "; ".join(str(t) for t in new[index] if t not in self.current)
            self._journal.record(key(new[index]), f"{task.__name__} {changed[:200]}", list(result))
        return [self._journal.results[key(templates)] for templates in sets]

    def _compare(self, sets: Sequence[Templates]) -> list[Outcome]:
        return [Outcome(*result) for result in self._run(Trials.compare, sets, "Retraining")]

    def start(self) -> Step:
        """The score of the starting set."""
        return Step("start", f"{len(self.current)} templates", self._compare([self.current])[0])

    def _shortlists(self, pool: Sequence[Template]) -> Sequence[Sequence[Template]]:
        size = self.rule.shortlist
        if not size:
            return [pool]
        batches = [tuple(pool[i : i + _BATCH]) for i in range(0, len(pool), _BATCH)]
        falls = [fall for batch in self._run(Trials.screen, batches, "Screening") for fall in batch]
        ranked = [
            pool[i] for i in sorted(range(len(pool)), key=lambda i: -falls[i]) if falls[i] > 0
        ]
        return [ranked[i : i + size] for i in range(0, len(ranked), size)][:_SHORTLISTS]

    def _best_addition(self, pool: Sequence[Template]) -> tuple[Template, Outcome] | None:
        for shortlist in self._shortlists([t for t in pool if t not in self.current]):
            outcomes = self._compare([(*self.current, template) for template in shortlist])
            passed = [p for p in zip(shortlist, outcomes, strict=True) if self.rule.accepts(p[1])]
            if passed:
                return max(passed, key=lambda pair: pair[1].gain)
        return None

    def forward(self, pool: Sequence[Template]) -> Iterator[Step]:
        """Add the best template of the pool, for as long as one is accepted."""
        while best := self._best_addition(pool):
            self.current = (*self.current, best[0])
            yield Step("add", str(best[0]), best[1])

    def _without(self, unwanted: Callable[[Template], bool]) -> Templates:
        return tuple(template for template in self.current if not unwanted(template))

    def backward(self) -> Iterator[Step]:
        """Remove templates, for as long as that does not lower the score."""
        while len(self.current) > 1:
            outcomes = self._compare([self._without(t.__eq__) for t in self.current])
            ranked = sorted(zip(self.current, outcomes, strict=True), key=lambda p: -p[1].gain)
            idle = [template for template, outcome in ranked if outcome.gain >= 0]
            if not idle:
                return
            for template in idle[: len(self.current) - 1]:
                # Two idle templates may be covering for each other, so each is tried afresh.
                (outcome,) = self._compare([rest := self._without(template.__eq__)])
                if outcome.gain >= 0:
                    self.current = rest
                    yield Step("remove", str(template), outcome)

    def ablate(self) -> Iterator[Step]:
        """Measure the set without each group of atoms in turn."""
        groups = sorted({atom.group for template in self.current for atom in template.atoms})
        rests = [
            tuple(t for t in self.current if all(a.group != g for a in t.atoms)) for g in groups
        ]
        for group, outcome in zip(groups, self._compare(rests), strict=True):
            yield Step("without", group, outcome)

"""Greedy forward selection (Björkelund and Kuhn 2012), backward elimination and ablation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from featcoref.classical.selection.journal import Journal, Trial
from featcoref.classical.selection.measures import LossReduction, Outcome
from featcoref.classical.selection.trials import Change, Retrainer, Templates, Trials
from featcoref.classical.templates.template import Template, unique
from featcoref.core.progress import track
from featcoref.workers import Workers

Judge = Literal["likelihood", "metric"]

_BATCH = 25  # templates in one screening task
_SHORTLISTS = 3  # tried in turn before the search gives up
_REJECTED_SHOWN = 8
_SMALL_POOL = 24  # templates, each of which is reported on
_SMALL_CORPUS = 100  # held-out documents. Below this, chance can lower the loss by _LEAST_FALL
_LEAST_FALL = 0.1  # in percent of the loss, which is a few hundredths of a point
_MOST_ATOMS = 4  # in a template that is grown
# By the names that journals give them.
_TASKS: dict[str, Callable[[Trials, Change], Any]] = {
    "screen": Trials.screen,
    "weigh": Trials.compare_losses,
    "compare": Trials.compare,
}
CONTEXTS = ("anaphor.kind", "anaphor.category", "antecedent.kind", "match", "sentence_distance")


@dataclass(frozen=True, slots=True)
class Rule:
    """The test that a template must pass to be added."""

    judge: Judge
    min_gain: float | None  # in points of the metric
    clearance: float  # in standard errors
    shortlist: int  # templates retrained at a time; 0 retrains the whole pool, unscreened
    grows: bool

    def is_clear(self, fall: float, error: float) -> bool:
        """Whether a fall in the loss is large enough, and stands clear of the noise."""
        return fall >= max(_LEAST_FALL, self.clearance * error)

    def accepts(self, outcome: Outcome) -> bool:
        """Whether a change passes. Beside the likelihood, the noisier metric can only veto."""
        if self.min_gain is not None and outcome.gain < self.min_gain:
            return False
        if self.judge == "metric":
            return outcome.gain > 0 and outcome.gain >= self.clearance * outcome.error
        return self.is_clear(outcome.fall, outcome.fall_error) and outcome.gain >= -outcome.error

    def allowing_for(self, tried: int, accepted: int, documents: int) -> "Rule":
        """A stricter rule for a small corpus, where one of many templates may pass by chance.

        This is Benjamini and Hochberg's bound, under Student's t.
        """
        from scipy.stats import norm, t

        if not self.clearance or not 1 < documents < _SMALL_CORPUS or tried <= accepted + 1:
            return self
        chance = norm.sf(self.clearance) * (accepted + 1) / tried
        return replace(self, clearance=float(t.isf(chance, documents - 1)))

    def objection(self, outcome: Outcome) -> str:
        """Why a template with this outcome is not worth having."""
        is_by_metric = self.judge == "metric"
        if (outcome.gain if is_by_metric else outcome.fall) <= 0:
            return "it does not help"
        if self.min_gain is not None and outcome.gain < self.min_gain:
            return f"it gains less than {self.min_gain:g}"
        if not is_by_metric and outcome.fall < _LEAST_FALL:
            return f"the loss falls by less than {_LEAST_FALL}%"
        if not is_by_metric and outcome.gain < -outcome.error:
            return "the score drops"
        return f"it helps by less than {self.clearance:.1f} standard errors"

    def merit(self, outcome: Outcome) -> float:
        """The figure by which changes are ranked."""
        return outcome.gain if self.judge == "metric" else outcome.fall


@dataclass(frozen=True, slots=True)
class Step:
    """One result: a change that was made, or for ``without`` and ``reject`` only measured."""

    action: Literal["start", "add", "remove", "without", "reject"]
    subject: str  # a template, or a group of atoms
    outcome: Outcome
    why: str = ""  # it was rejected


class Search:
    """The search, which changes the templates in ``current`` a step at a time.

    Where the workers' trials only approximate the system, ``real`` confirms each change.
    """

    def __init__(
        self,
        start: Templates,
        rule: Rule,
        workers: Workers[Trials],
        real: Retrainer | None,
        journal: Journal,
        documents: int,
    ) -> None:
        self.current, self.rule = start, rule
        self._workers, self._real, self._journal = workers, real, journal
        self._start, self._documents, self._strict = start, documents, rule
        self._waiting: list[Template] = []
        self._has_ended = False
        self._passed_over: list[Template] = []  # since the last addition
        self._vetoed: dict[Template, Outcome] = {}

    def _journalled(
        self,
        kind: str,
        run: Callable[[list[Change]], Iterable[Any]],
        sets: Sequence[Templates],
        title: str,
    ) -> list[Any]:
        """The result for each set, from the journal if it is there."""

        def trial(templates: Templates) -> Trial:
            both = self.current, templates
            return kind, [[(sorted(t.names), t.min_count) for t in one] for one in both]

        new = [templates for templates in sets if self._journal.find(trial(templates)) is None]
        results = run([(self.current, templates) for templates in new])
        for index, result in enumerate(track(results, title, len(new))):
            changed = "; ".join(str(t) for t in new[index] if t not in self.current)
            self._journal.record(trial(new[index]), f"{kind} {changed[:200]}", list(result))
        return [self._journal.find(trial(templates)) for templates in sets]

    def _try(self, kind: str, sets: Sequence[Templates], title: str) -> list[Any]:
        return self._journalled(kind, partial(self._workers.map, _TASKS[kind]), sets, title)

    def _compare_losses(self, sets: Sequence[Templates]) -> list[LossReduction]:
        return [LossReduction(*result) for result in self._try("weigh", sets, "Retraining")]

    def _compare(self, sets: Sequence[Templates]) -> list[Outcome]:
        return [Outcome(*result) for result in self._try("compare", sets, "Scoring")]

    def _merits(self, sets: Sequence[Templates]) -> list[float]:
        if self.rule.judge == "likelihood":
            return [one.fall for one in self._compare_losses(sets)]
        return [one.gain for one in self._compare(sets)]

    def _confirm(self, templates: Templates) -> Outcome:
        if (real := self._real) is None:
            return self._compare([templates])[0]
        title = "Training the real system"
        (result,) = self._journalled("real", lambda new: map(real.compare, new), [templates], title)
        return Outcome(*result)

    def _with_each(self, templates: Iterable[Template]) -> list[Templates]:
        return [(*self.current, template) for template in templates]

    def start(self) -> Step:
        """The score of the starting set."""
        return Step("start", f"{len(self.current)} templates", self._confirm(self.current))

    def _shortlists(self, pool: Sequence[Template]) -> Iterator[Sequence[Template]]:
        """The screen's best. Templates with one first atom are near copies, so a list has one."""
        if not self.rule.shortlist:
            yield pool
            return
        batches = [tuple(pool[i : i + _BATCH]) for i in range(0, len(pool), _BATCH)]
        falls = [fall for batch in self._try("screen", batches, "Screening") for fall in batch]
        order = sorted(range(len(pool)), key=lambda index: -falls[index])
        ranked = [pool[index] for index in order if falls[index] > 0]
        # The screen cannot see the first pass, so templates that do are always tried.
        ranked = list(unique([*(t for t in pool if self._real and "stack" in t.names), *ranked]))
        for _ in range(_SHORTLISTS):
            firsts = {template.names[0]: template for template in reversed(ranked)}
            shortlist = [t for t in ranked if firsts[t.names[0]] == t][: self.rule.shortlist]
            ranked = [template for template in ranked if template not in shortlist]
            if shortlist:
                yield shortlist

    def _passing(self, shortlist: Sequence[Template]) -> list[Template]:
        """The templates of a shortlist that pass their trial, best first."""
        sets = self._with_each(shortlist)
        if self.rule.judge == "likelihood":
            merits = [
                one.fall if self._strict.is_clear(*one) else 0 for one in self._compare_losses(sets)
            ]
        else:
            merits = [one.gain if self._strict.accepts(one) else 0 for one in self._compare(sets)]
        ranked = sorted(zip(shortlist, merits, strict=True), key=lambda pair: -pair[1])
        return [t for t, merit in ranked if merit or (self._real and "stack" in t.names)]

    def _additions(self, shortlist: Sequence[Template]) -> Iterator[Step]:
        before = self.current
        self._passed_over += shortlist
        added = len(before) - len(self._start)
        tried = len(self._waiting if len(self._waiting) <= _SMALL_POOL else self._passed_over)
        self._strict = self.rule.allowing_for(tried, added, self._documents)
        for template in self._passing(shortlist):
            if self.current != before and not self._passing([template]):
                continue  # one that was just added does its work
            outcome = self._confirm((*self.current, template))
            if not self._strict.accepts(outcome):
                self._vetoed[template] = outcome
                continue
            self.current, self._passed_over = (*self.current, template), []
            yield Step("add", str(template), outcome)
            if not self.rule.shortlist:  # as in the paper, all are tried again after each
                return

    def forward(self, pool: Sequence[Template]) -> Iterator[Step]:
        """Add templates of the pool, for as long as some are accepted."""
        start = self.current
        while True:
            before = self.current
            grown = _grown([t for t in before if t not in start]) if self.rule.grows else ()
            waiting = [t for t in unique([*pool, *grown]) if t not in (*before, *self._vetoed)]
            self._waiting = waiting
            for shortlist in self._shortlists(waiting):
                yield from self._additions(shortlist)
                if self.current != before:
                    break
            else:
                self._has_ended = True
                return

    def rejected(self, pool: Sequence[Template]) -> list[Step]:
        """The rest of a small pool, or else the best templates that the last round rejected."""
        if len(pool) <= _SMALL_POOL and self._has_ended:
            left = [template for template in pool if template not in self.current]
        else:
            tried = self._passed_over
            merits = dict(zip(tried, self._merits(self._with_each(tried)), strict=True))
            left = sorted(tried, key=lambda template: -merits[template])[:_REJECTED_SHOWN]
        untried = [template for template in left if template not in self._vetoed]
        outcomes = self._vetoed | dict(
            zip(untried, self._compare(self._with_each(untried)), strict=True)
        )
        steps = [Step("reject", str(t), outcomes[t], self._why(outcomes[t])) for t in left]
        return sorted(steps, key=lambda step: -self.rule.merit(step.outcome))

    def _why(self, outcome: Outcome) -> str:
        if not self._strict.accepts(outcome):
            return self._strict.objection(outcome)
        if not self._has_ended:
            return "the search was stopped first"
        return "it failed the screen; --shortlist 0 retrains every template"

    def _without(self, unwanted: Template) -> Templates:
        return tuple(template for template in self.current if template != unwanted)

    def _is_idle(self, outcome: Outcome) -> bool:
        """Whether a template is useless, given the outcome of removing it."""
        if self.rule.judge == "metric":
            return outcome.gain >= 0
        return outcome.fall > -_LEAST_FALL / 2 and outcome.gain >= -outcome.error

    def backward(self) -> Iterator[Step]:
        """Remove templates, for as long as that does no harm."""
        while len(self.current) > 1:
            before = self.current
            outcomes = self._compare([self._without(template) for template in before])
            outcome_of = dict(zip(before, outcomes, strict=True))
            idle = [template for template in before if self._is_idle(outcome_of[template])]
            idle.sort(key=lambda template: -self.rule.merit(outcome_of[template]))
            for template in idle[: len(before) - 1]:
                # Two idle templates may be covering for each other, so each is tried afresh.
                outcome = self._confirm(rest := self._without(template))
                if self._is_idle(outcome):
                    self.current = rest
                    yield Step("remove", str(template), outcome)
            if self.current == before:
                return

    def ablate(self) -> Iterator[Step]:
        """Measure the set without each group of atoms in turn."""
        groups = sorted({atom.group for template in self.current for atom in template.atoms})
        rests = [
            tuple(t for t in self.current if all(a.group != g for a in t.atoms)) for g in groups
        ]
        outcomes = map(self._confirm, rests) if self._real else self._compare(rests)
        for group, outcome in zip(groups, outcomes, strict=True):
            yield Step("without", group, outcome)


def _grown(accepted: Sequence[Template]) -> Iterator[Template]:
    """Each accepted template in one more context, and with the first atom of the last few."""
    atoms = dict.fromkeys([*CONTEXTS, *(template.names[0] for template in accepted[-3:])])
    for template in accepted:
        if len(template.names) < _MOST_ATOMS:
            new = (name for name in atoms if name not in template.names)
            yield from (Template((*template.names, name)) for name in new)

"""What a selection found, as a template file and as a plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from featcoref import storage
from featcoref.classical.selection.search import Step
from featcoref.classical.selection.trials import Templates
from featcoref.classical.templates import sets
from featcoref.classical.templates.template import Template


@dataclass(frozen=True, slots=True)
class Selection:
    """The final templates, and the steps that led to them."""

    templates: Templates
    steps: tuple[Step, ...]
    rejected: tuple[Step, ...]
    metric: str

    @property
    def curve(self) -> list[Step]:
        """The steps that changed the set, after the start."""
        return [step for step in self.steps if step.action != "without"]

    def to_dict(self) -> dict[str, Any]:
        """What ``select-features --json`` prints."""
        steps = [
            {"action": s.action, "subject": s.subject, **s.outcome._asdict()} for s in self.steps
        ]
        rejected = [
            {"subject": s.subject, **s.outcome._asdict(), "why": s.why} for s in self.rejected
        ]
        templates = list(map(str, self.templates))
        return {"metric": self.metric, "steps": steps, "rejected": rejected, "templates": templates}

    def write(self, path: Path, command: str, start: str, language: str) -> None:
        """Write a file for ``train --feats``. Named sets that survive whole are only included."""
        include, included = sets.named_within(start, self.templates, language)
        first, last = self.curve[0].outcome.score, self.curve[-1].outcome.score
        header = [
            f"Made by: {' '.join(command.splitlines())}",
            f"Held-out {self.metric} score: {first:.2f} at the start, {last:.2f} at the end.",
            "The templates were picked for those gains, so expect less on new data.",
        ]
        notes = {}
        for number, step in enumerate(self.steps):
            gain = f"{step.outcome.gain:+.2f} ± {step.outcome.error:.2f}"
            if step.action == "add":
                notes[Template.parse(step.subject)] = (
                    f"step {number}: gain {gain}, loss {-step.outcome.fall:+.2f}%"
                )
            elif step.action != "start":
                header.append(
                    f"{'Removed' if step.action == 'remove' else 'Without'} {step.subject}: {gain}"
                )
        listed: Sequence[Template] = [t for t in self.templates if t not in included]
        storage.write_text(path, sets.dumps(listed, header, include, notes))

    def plot(self, path: Path) -> None:
        """Draw the score after each step. This needs Matplotlib."""
        from matplotlib.figure import Figure

        curve = self.curve
        figure = Figure((9, 1.5 + 0.25 * len(curve)), layout="constrained")
        axes, rows = figure.subplots(), range(len(curve))
        errors = [step.outcome.error for step in curve]
        axes.errorbar(
            [step.outcome.score for step in curve], rows, xerr=errors, marker="o", capsize=2
        )
        signs = {"start": "start:", "add": "+", "remove": "−"}
        axes.set_yticks(
            rows, [f"{signs[step.action]} {step.subject}" for step in curve], fontsize=8
        )
        axes.invert_yaxis()
        axes.set_xlabel(f"Held-out {self.metric} score, with each gain's standard error")
        axes.grid(alpha=0.3)
        with storage.new_file(path) as stream:
            figure.savefig(stream, format="png", dpi=120)

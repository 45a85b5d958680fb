"""``featcoref select-features``."""

import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featcoref.cli import options
from featcoref.core.errors import UsageError

if TYPE_CHECKING:
    from featcoref.classical.selection.search import Step

_SYSTEMS = ("stacked", "stacked-2012", "ranker")
_HEADINGS = ("Step", "Score", "Gain", "Error", "Loss (%)", "Error of loss")


@click.command("select-features", context_settings={"show_default": True})
@options.recipe
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.toml"
)
@click.option("--overwrite", is_flag=True, help="Replace --out even if no search wrote it.")
@click.option(
    "--pool",
    metavar="SET",
    help="Templates to try. [default: the set named pool, and plugin features]",
)
@click.option(
    "--metric",
    default="conll",
    metavar="NAME",
    help="conll, pronouns, or any metric of `featcoref score`.",
)
@click.option(
    "--protocol",
    type=click.Choice(["folds", "paper"]),
    default="folds",
    help="paper: hold out one fold, retrain for every template, with no significance test.",
)
@click.option("--folds", type=click.IntRange(2), default=4, metavar="N")
@click.option(
    "--judge",
    type=click.Choice(["likelihood", "metric"]),
    help="What must improve. [default: likelihood; with --min-gain, metric]",
)
@click.option(
    "--min-gain", type=click.FloatRange(0), help="The least gain in the metric, in points."
)
@click.option(
    "--clearance",
    type=click.FloatRange(0),
    default=2.0,
    help="The standard errors by which a template must help.",
)
@click.option(
    "--grow/--no-grow",
    default=None,
    help="Conjoin accepted templates further. [default: with the default pool]",
)
@click.option(
    "--shortlist",
    type=click.IntRange(0),
    default=8,
    help="Templates retrained in each round; 0 is all.",
)
@click.option("--max-added", type=click.IntRange(0), metavar="N", help="Stop after N templates.")
@click.option("--backward", is_flag=True, help="Then remove the templates that do not help.")
@click.option("--ablate", is_flag=True, help="Then score the set without each group of atoms.")
@options.workers
@options.as_json
def command(
    out: Path, overwrite: bool, jobs: int, scheduler: str | None, as_json: bool, **given: Any
) -> None:
    """Choose templates from a pool, starting from --feats.

    It works for stacked, stacked-2012 and ranker. Only the training documents are read, never
    --dev. An interrupted run resumes from FILE.journal.
    """
    from featcoref import storage
    from featcoref.classical.selection.selector import Plan, Selector
    from featcoref.classical.system import ClassicalSystem
    from featcoref.cli.terminal import growing_table, note, print_json, print_table

    given["system"] = given["system"] or "stacked"
    if given["system"] not in _SYSTEMS:
        hint = "boosted uses the ranker's templates"
        raise UsageError(f"select-features works for {', '.join(_SYSTEMS)} ({hint})")
    trainer = options.make_trainer(given)
    assert isinstance(trainer.system, ClassicalSystem)
    selector = Selector(trainer.system, Plan(**{name: given[name] for name in Plan.__slots__}))
    if out.suffix != ".toml":
        raise UsageError(f"--out names a template file; call it {out.with_suffix('.toml')}")
    journal, plot = out.with_suffix(".journal"), out.with_suffix(".png")
    if not overwrite and not journal.exists() and (taken := [p for p in (out, plot) if p.exists()]):
        raise UsageError(f"{taken[0]} exists; choose another --out, or pass --overwrite")
    storage.check_writable(out)
    examples = trainer.annotate(options.read_data(given, with_dev=False)[0])[0]
    note(f"{len(selector.pool)} templates in the pool")
    with growing_table(_HEADINGS, final=not as_json) as add_row:
        selection = selector.run(
            examples, journal, jobs, scheduler, lambda step: add_row(_row(step))
        )
    if selection.rejected and not as_json:
        click.echo()
        rows = ([*_row(step), step.why] for step in selection.rejected)
        print_table(("Best rejected", *_HEADINGS[1:], "Why"), rows, numeric=True)
    selection.write(out, _this_command(), str(trainer.system.feats), given["language"])
    if find_spec("matplotlib"):
        selection.plot(plot)
        note(f"Drew the curve in {plot}")
    else:
        note('No plot was drawn. For one, run pip install ".[plot]" and this command again.')
    if as_json:
        print_json(selection.to_dict())
    note(f"Wrote {out}; use it with: featcoref train --system {given['system']} --feats {out}")


def _row(step: "Step") -> list[str]:
    score, gain, error, fall, fall_error = step.outcome
    changes = [f"{gain:+.2f}", f"{error:.2f}", f"{-fall:+.2f}", f"{fall_error:.2f}"]
    changes = [""] * len(changes) if step.action == "start" else changes
    return [f"{step.action} {step.subject}", f"{score:.2f}", *changes]


def _this_command() -> str:
    """The options given, less those that cannot change the result."""
    context, words = click.get_current_context(), ["featcoref", "select-features"]
    for option in context.command.params:
        value = context.params.get(name := str(option.name))
        given = context.get_parameter_source(name) == click.core.ParameterSource.COMMANDLINE
        if given and name not in ("out", "overwrite", "jobs", "scheduler", "as_json"):
            for one in value if isinstance(value, tuple) else [value]:
                if isinstance(one, bool):
                    words.append(option.opts[0] if one else option.secondary_opts[0])
                else:
                    words += [option.opts[0], str(one)]
    return shlex.join(words)

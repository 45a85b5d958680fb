"""``featcoref experiment``."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from featcoref.cli import options
from featcoref.core.errors import FeatcorefError, UsageError

if TYPE_CHECKING:
    from featcoref.experiments.spec import Data, Experiment

_path = click.argument("path", type=click.Path(path_type=Path), metavar="EXPERIMENT")
_out = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder of results and tables. [default: the experiment's]",
)


@click.group("experiment")
def command() -> None:
    """Run the rows of an experiment file, and make its tables."""


def _experiments(path: Path, out: Path | None) -> list[tuple["Experiment", Path]]:
    """The experiment at a path, or those in its folders, each with its results' folder."""
    from featcoref.experiments import spec

    inner = [] if (path / spec.FILE).exists() else sorted(path.glob(f"*/{spec.FILE}"))
    if inner:
        return [(spec.read(file), (out or path) / file.parent.name) for file in inner]
    experiment = spec.read(path)
    return [(experiment, out or experiment.folder)]


def _data(
    experiment: "Experiment", corpus: str | None, train_paths: tuple[str, ...], dev_path: str | None
) -> "Data":
    from featcoref.corpora.catalogue import language_of
    from featcoref.experiments.runner import located

    options.check_data(corpus, train_paths, dev_path)
    data = experiment.data
    if corpus:
        dev, test = data.dev and f"{corpus}:dev", data.test and f"{corpus}:test"
        return replace(
            data, train=(f"{corpus}:train",), dev=dev, test=test, language=language_of(corpus)
        )
    if not train_paths:
        return located(data, experiment.folder)
    if not dev_path and not data.folds:
        raise UsageError("this experiment scores on dev; add --dev")
    folds = None if dev_path else data.folds
    return located(replace(data, train=train_paths, dev=dev_path, test=None, folds=folds), Path())


def _publish(experiment: "Experiment", out: Path) -> None:
    from featcoref.cli.terminal import note, print_table
    from featcoref.experiments.publishing import write_tables
    from featcoref.experiments.summary import Summary

    write_tables(summary := Summary(experiment, out), out)
    for scores in (one.scores() for one in (summary, summary.on_test) if one):
        print_table(scores.headings, scores.rows, numeric=True)
        click.echo(scores.caption)
    note(f"Wrote {out / 'table.md'}; LaTeX, CSV and plots are in {out / 'tables'}")


@command.command("run")
@_path
@options.data
@options.test
@options.allow_overlap
@_out
@click.option("--only", multiple=True, metavar="NAME", help="Only this run. May be repeated.")
@click.option("--keep", is_flag=True, help="Keep each run's model and responses.")
@options.workers
def run(
    path: Path,
    out: Path | None,
    only: tuple[str, ...],
    keep: bool,
    test_path: str | None,
    allow_overlap: bool,
    jobs: int,
    scheduler: str | None,
    **given: Any,
) -> None:
    """Run whatever is not finished, then make the tables. A folder of experiments runs each."""
    from featcoref.experiments import runner

    failures = 0
    for experiment, folder in _experiments(path, out):
        data = _data(experiment, **given)
        data = replace(data, allow_overlap=data.allow_overlap or allow_overlap)
        if test_path and data.folds:
            raise UsageError("folds leave no one model to test; add --train and --dev")
        if test_path:
            data = replace(data, test=runner.located(replace(data, test=test_path), Path()).test)
        failures += runner.run(experiment, data, folder, only, jobs, scheduler, keep)
        _publish(experiment, folder)
    if failures:
        raise FeatcorefError(f"{failures} runs failed; the same command tries them again")


@command.command("table")
@_path
@_out
def table(path: Path, out: Path | None) -> None:
    """Make Markdown, LaTeX and CSV tables, and plots, from the result files alone."""
    for experiment, folder in _experiments(path, out):
        _publish(experiment, folder)


@command.command("report")
@_path
@options.data
@_out
@click.option("--pair", nargs=2, metavar="BASELINE RUN", help="[default: the last that is tested]")
def report(path: Path, out: Path | None, pair: tuple[str, str] | None, **given: Any) -> None:
    """Write report.html: the tables, the plots, and the links that one run fixed or broke.

    The page holds the text of the scored documents.
    """
    from featcoref import storage
    from featcoref.cli.terminal import note
    from featcoref.experiments import publishing, spec
    from featcoref.experiments.summary import Summary
    from featcoref.experiments.task import splits

    experiment = spec.read(path)
    out, data = out or experiment.folder, _data(experiment, **given)
    page = publishing.report(Summary(experiment, out), splits(data)[1], pair or ())
    storage.write_text(out / "report.html", page)
    note(f"Wrote {out / 'report.html'}")

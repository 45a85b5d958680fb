"""Running whatever an experiment has not finished."""

import logging
import shutil
import subprocess
import sys
from collections.abc import Collection, Iterator
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from featcoref import migrations, storage
from featcoref.annotate.other_parses import parses_of
from featcoref.core.digests import changed, digest
from featcoref.core.errors import FeatcorefError, InputError, UsageError, unknown
from featcoref.core.progress import track
from featcoref.corpora.catalogue import read
from featcoref.corpora.specification import Specification, read_key
from featcoref.experiments.measuring import measure
from featcoref.experiments.results import RunResult, finished, result_path
from featcoref.experiments.spec import FILE, Data, Experiment, Row
from featcoref.experiments.task import (
    TEST,
    KeptFiles,
    Task,
    corpus_digest,
    data_inputs,
    data_of,
    splits,
)
from featcoref.formats.folders import matching
from featcoref.languages import get_language
from featcoref.pipeline.mixing import check_overlap
from featcoref.pipeline.training import describe
from featcoref.workers import in_own_process, workers

log = logging.getLogger(__name__)


def located(data: Data, folder: Path) -> Data:
    """The data with its paths, where they are files, taken from ``folder``."""

    def find(text: str) -> str:
        path = Specification.parse(text, folder).path
        is_here = (folder / path).exists() or any(matching(folder / path))
        return str((folder / path).absolute()) + text.removeprefix(path) if is_here else text

    dev, test = (path and find(path) for path in (data.dev, data.test))
    return replace(data, train=tuple(map(find, data.train)), dev=dev, test=test)


def _is_there(folder: Path, file: str) -> bool:
    return (folder / Specification.parse(file, folder).path).exists()


def _has_gpu() -> bool:
    probe = "import sys, torch; sys.exit(not torch.cuda.is_available())"
    return not subprocess.run([sys.executable, "-c", probe], capture_output=True).returncode


@dataclass(frozen=True, slots=True)
class _Identity:
    """The hashes by which results name their data."""

    data: dict[str, Any]
    inputs: dict[str, str]
    test: dict[str, Any] | None

    @classmethod
    def of(cls, data: Data) -> "_Identity":
        train, key = splits(data)
        test = read_key(data.test) if data.test else []
        check_overlap(train, key if data.dev else (), "dev", data.allow_overlap)
        check_overlap(train, test, "test", data.allow_overlap)
        inputs = data_inputs(train, key) | ({TEST: corpus_digest(test)} if test else {})
        inputs |= migrations.corpus_digest([*train, *key], get_language(data.language).is_universal)
        return cls(data_of(data, train, key), inputs, describe(test) if data.test else None)


def _check_current(result: RunResult, path: Path, task: Task, identity: _Identity) -> None:
    """Refuse a finished result whose data or files have changed."""
    task.load_plugins()
    is_same_test = not (result.test and identity.test) or result.test == identity.test
    if what := changed(result.inputs, identity.inputs | task.inputs(result.inputs)):
        fix = "delete it to run it again, or name a new folder with --out"
        raise InputError(path, None, f"{what} has changed, so this is for other data; {fix}")
    is_same = result.data == identity.data and result.signature == task.data.scoring.signature()
    if not (is_same and is_same_test):
        problem = "this result is for other data, or another way of scoring"
        raise InputError(path, None, f"{problem}; name a new folder with --out")


def _waiting(
    experiment: Experiment, data: Data, out: Path, rows: list[Row], keep: bool
) -> Iterator[tuple[Task, Path]]:
    identity, folder = _Identity.of(data), experiment.folder.absolute()
    has_gpu = any(row.needs_gpu for row in rows) and _has_gpu()
    for row in experiment.rows:
        done, tasks = {result.seed: result for result in finished(out, row)}, []
        for seed in row.seeds:
            run = identity.data, str(out.absolute()), row.slug, row.recipe.given, seed
            migrations.work_folder(work := storage.home() / "runs" / digest(run=run), *run)
            kept, result = KeptFiles.under(out.absolute(), f"{row.slug}.{seed}"), done.get(seed)
            is_kept = keep or kept.model.exists()  # or a stale model would outlive its result
            task = Task(row.name, row.recipe, seed, data, folder, work, experiment.version)
            task = replace(task, kept=kept if is_kept else None, finished=result)
            if result:
                _check_current(result, result_path(out, row, seed), task, identity)
            if result is None or (data.test and not result.test):
                tasks.append((task, result_path(out, row, seed)))
            elif keep and row in rows and not (kept.model.exists() or row.recipe.response):
                log.warning("%s has no kept model; delete its result to train it again", row.name)
        if row not in rows or not tasks:
            continue
        if row.needs_gpu and not has_gpu:
            log.warning("%s is not run: it needs a GPU", row.name)
        elif (file := row.recipe.response or row.recipe.syntax) and not _is_there(folder, file):
            log.warning("%s is not run: there is no %s", row.name, file)
        else:
            yield from tasks


def _attempt(_: None, task: Task) -> RunResult | str:
    try:
        return in_own_process(measure, task)
    except FeatcorefError as error:
        return str(error)
    except BrokenExecutor:
        return "its process was killed, perhaps for memory; use fewer --jobs"


def _write(result: RunResult, task: Task, path: Path) -> None:
    """A run that was trained again for its test must not silently replace its reported score."""
    old = task.finished
    if old and [one.counts for one in old.documents] != [one.counts for one in result.documents]:
        old.write(superseded := path.with_suffix(".superseded"))
        log.warning("%s now scores otherwise on dev; its old result is %s", task.name, superseded)
    result.write(path)


def run(
    experiment: Experiment,
    data: Data,
    out: Path,
    only: Collection[str],
    jobs: int,
    scheduler: str | None,
    keep: bool = False,
) -> int:
    """Check and then run the rows named, or all. The result is the number that failed."""
    names = [row.name for row in experiment.rows]
    for name in set(only) - set(names):
        raise unknown("run", name, names)
    rows = [row for row in experiment.rows if row.name in only or not only]
    waiting, failures = list(_waiting(experiment, data, out, rows, keep or experiment.keep)), 0
    for task, path in waiting:
        storage.check_writable(path)
        try:
            task.load_plugins()
            task.selector(task.trainer())
            if task.recipe.syntax and data.test:  # or it would fail only after the training
                parses_of(list(read(data.test)), read(task.folder / task.recipe.syntax))
        except UsageError as error:
            raise InputError(
                experiment.folder / FILE, None, f"run {task.name!r}: {error}"
            ) from None
    with workers(None, jobs, scheduler) as pool:
        results = pool.map(_attempt, [task for task, _ in waiting])
        for (task, path), result in zip(waiting, track(results, "Runs", len(waiting)), strict=True):
            if isinstance(result, str):
                log.error("%s, seed %d: %s", task.name, task.seed, result)
                failures += 1
            else:
                _write(result, task, path)
                shutil.rmtree(task.work, ignore_errors=True)
                log.info("Finished %s, seed %d", task.name, task.seed)
    return failures

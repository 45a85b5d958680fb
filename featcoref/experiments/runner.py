"""Running whatever an experiment has not finished."""

import hashlib
import logging
import shutil
import subprocess
import sys
from collections.abc import Collection, Iterator
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from pathlib import Path

from featcoref import storage
from featcoref.core.errors import FeatcorefError, InputError, UsageError, unknown
from featcoref.core.progress import track
from featcoref.corpora.specification import Specification
from featcoref.experiments.measuring import Task, data_of, layers_digest, measure, splits
from featcoref.experiments.results import RunResult, finished, result_path
from featcoref.experiments.spec import FILE, Data, Experiment, Row
from featcoref.formats.folders import matching
from featcoref.pipeline.mixing import warn_of_overlap
from featcoref.workers import in_own_process, workers

log = logging.getLogger(__name__)


def located(data: Data, folder: Path) -> Data:
    """The data with its paths, where they are files, taken from ``folder``."""

    def find(text: str) -> str:
        path = Specification.parse(text, folder).path
        is_here = (folder / path).exists() or any(matching(folder / path))
        return str((folder / path).absolute()) + text.removeprefix(path) if is_here else text

    return replace(data, train=tuple(map(find, data.train)), dev=data.dev and find(data.dev))


def _has_gpu() -> bool:
    probe = "import sys, torch; sys.exit(not torch.cuda.is_available())"
    return not subprocess.run([sys.executable, "-c", probe], capture_output=True).returncode


def _waiting(
    experiment: Experiment, data: Data, out: Path, rows: list[Row], keep: bool
) -> Iterator[tuple[Task, Path]]:
    (train, key), folder = splits(data), experiment.folder.absolute()
    if data.dev:
        warn_of_overlap(train, key)
    identity, corpus = data_of(data, train, key), {"the corpus": layers_digest([*train, *key])}
    signature = f"match:{data.match}|singletons:{data.singletons}|"
    has_gpu = any(row.needs_gpu for row in rows) and _has_gpu()
    for row in experiment.rows:
        done = {result.seed: result for result in finished(out, row)}
        for seed, result in done.items():
            if result.data != identity or not result.signature.startswith(signature):
                problem = "this result is for other data, or another way of scoring"
                raise InputError(
                    result_path(out, row, seed), None, f"{problem}; name a new folder with --out"
                )
            now = corpus | Task(row.name, row.recipe, seed, data, folder, out).inputs()
            changed = [name for name, then in result.inputs.items() if now.get(name, then) != then]
            if changed:
                fix = "delete it to run it again, or name a new folder with --out"
                problem = f"{changed[0]} has changed; {fix}"
                raise InputError(result_path(out, row, seed), None, problem)
        if row not in rows or len(done) == len(row.seeds):
            continue
        if row.needs_gpu and not has_gpu:
            log.warning("%s is not run: it needs a GPU", row.name)
        elif (file := row.recipe.response or row.recipe.syntax) and not (folder / file).exists():
            log.warning("%s is not run: there is no %s", row.name, file)
        else:
            for seed in (seed for seed in row.seeds if seed not in done):
                label = ascii((identity, str(out.absolute()), row.slug, row.recipe.digest, seed))
                work = storage.home() / "runs" / hashlib.sha256(label.encode()).hexdigest()[:16]
                model = out.absolute() / "models" / f"{row.slug}.{seed}" if keep else None
                task = Task(row.name, row.recipe, seed, data, folder, work, model)
                yield task, result_path(out, row, seed)


def _attempt(_: None, task: Task) -> RunResult | str:
    try:
        return in_own_process(measure, task)
    except FeatcorefError as error:
        return str(error)
    except BrokenExecutor:
        return "its process was killed, perhaps for memory; use fewer --jobs"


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
    waiting, failures = list(_waiting(experiment, data, out, rows, keep)), 0
    for task, path in waiting:
        storage.check_writable(path)
        try:
            task.selector(task.trainer())
        except UsageError as error:
            raise InputError(
                experiment.folder / FILE, None, f"run {task.name!r}: {error}"
            ) from None
    with workers(None, "experiment", jobs, scheduler) as pool:
        results = pool.map(_attempt, [task for task, _ in waiting])
        for (task, path), result in zip(waiting, track(results, "Runs", len(waiting)), strict=True):
            if isinstance(result, str):
                log.error("%s, seed %d: %s", task.name, task.seed, result)
                failures += 1
            else:
                result.write(path)
                shutil.rmtree(task.work, ignore_errors=True)
                log.info("Finished %s, seed %d", task.name, task.seed)
    return failures

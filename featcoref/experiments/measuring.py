"""One run, from data to result. It gets a process of its own, so that its memory is its own."""

import hashlib
import os
import platform
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, cast

from featcoref import storage
from featcoref.annotate.other_parses import parses_of
from featcoref.classical.selection.selector import Plan, Selector
from featcoref.classical.systems.base import ClassicalSystem
from featcoref.classical.templates import sets
from featcoref.core.coreference import Example, text_order
from featcoref.core.errors import UsageError
from featcoref.core.keys import as_key
from featcoref.core.settings import override
from featcoref.core.system import Options
from featcoref.corpora.catalogue import read
from featcoref.corpora.specification import Specification
from featcoref.evaluation import metrics
from featcoref.evaluation.breakdowns import break_down
from featcoref.evaluation.scorer import pair_documents, score
from featcoref.experiments.results import RunResult, Scored
from featcoref.experiments.spec import Data, Recipe
from featcoref.languages import get_language
from featcoref.pipeline.mixing import mixed, scorable
from featcoref.pipeline.model import Model, load
from featcoref.pipeline.training import Trainer, cross_validate, describe

_PARSED_LAYERS = ("tags", "lemmas", "trees", "dependencies", "entities")
_RECORDED = ("settings", "rules", "deps", "parser", "versions", "chosen_on_dev", "learning_curve")


@dataclass(frozen=True, slots=True)
class Task:
    """The recipe's paths are relative to ``folder``. ``work`` holds what a killed run needs."""

    name: str
    recipe: Recipe
    seed: int
    data: Data
    folder: Path
    work: Path
    model: Path | None = None  # where to keep it, if anywhere

    def _located(self, feats: str) -> str:
        paths = ((part, self.folder / part) for part in feats.split("+"))
        return "+".join(str(path) if path.is_file() else part for part, path in paths)

    def inputs(self) -> dict[str, str]:
        """A hash of each of the user's files that the recipe names, and that is still there."""
        recipe, contents = self.recipe, {}
        for feats in (recipe.feats, (recipe.select or {}).get("pool")):
            if isinstance(feats, str) and (paths := self._located(feats)) != feats:
                contents[feats] = sets.dumps(sets.load(paths, self.data.language)).encode()
        for name in (recipe.response, recipe.syntax):
            if name and (self.folder / name).is_file():
                contents[name] = (self.folder / name).read_bytes().replace(b"\r\n", b"\n")
        return {name: hashlib.sha256(data).hexdigest()[:16] for name, data in contents.items()}

    def trainer(self, feats: str | None = None) -> Trainer:
        """The recipe, checked."""
        recipe = self.recipe
        feats = feats or (recipe.feats and self._located(recipe.feats))
        options = Options(recipe.system, feats, self.data.language, recipe.settings, self.seed)
        return Trainer(options, cast(Any, recipe.deps), recipe.parser)

    def selector(self, trainer: Trainer) -> Selector | None:
        """The search for templates, checked, if the recipe has one."""
        if (options := self.recipe.select) is None:
            return None
        if not isinstance(trainer.system, ClassicalSystem) or self.recipe.system == "boosted":
            raise UsageError(f"{self.recipe.system} cannot select templates; remove `select`")
        if (pool := self.folder / str(options.get("pool"))).is_file():
            options = {**options, "pool": str(pool)}
        return Selector(trainer.system, override(Plan(), options))


def _shown(examples: Sequence[Example], task: Task) -> list[Example]:
    """The examples with the layers that the run may see."""
    recipe, shown = task.recipe, []
    parses = parses_of(examples, read(task.folder / recipe.syntax)) if recipe.syntax else None
    for number, example in enumerate(examples):
        document = example.document
        if parses or recipe.reparse:
            parse = parses[number] if parses else None
            layers: dict[str, Any] = {name: getattr(parse, name, None) for name in _PARSED_LAYERS}
            document = replace(document, **layers)
        if recipe.gold_mentions:
            mentions = sorted((m for chain in example.clusters for m in chain), key=text_order)
            spans = dict.fromkeys((m.start, m.end) for m in mentions if m.start < m.end)
            document = replace(document, mentions=tuple(spans))
        shown.append(replace(example, document=document))
    return shown


class _Meter:
    """Trains and predicts for a task, and adds up the time and the space that it takes."""

    def __init__(self, task: Task) -> None:
        self.task, self.about = task, dict[str, Any]()
        self._models = self._tokens = 0
        self._resolving_seconds, self._totals = 0.0, Counter[Any]()

    @contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        started = _clock()
        yield
        self._totals.update({name: _clock() - started})

    def train(self, examples: Sequence[Example], dev: Sequence[Example] = ()) -> Model:
        """The model as a user would load it: with no cache to read from."""
        task, trainer = self.task, self.task.trainer()
        work = task.work / str(self._models)
        with tempfile.TemporaryDirectory() as temporary:
            if selector := task.selector(trainer):
                with self._timed("selection_seconds"):
                    found = selector.run(trainer.annotate(examples)[0], work / "selection.journal")
                storage.write_text(
                    chosen := Path(temporary, "chosen.toml"), sets.dumps(found.templates)
                )
                trainer = task.trainer(str(chosen))
            is_resumed = any(work.rglob("checkpoint.*"))
            with nullcontext() if is_resumed else self._timed("training_seconds"):
                model = trainer.train(examples, dev, work)
            folder = task.model or Path(temporary, "model")
            folder = folder / f"fold-{self._models}" if task.data.folds else folder
            model.save(folder, overwrite=True)
            size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
            model = load(folder)
        self._models += 1
        self._totals.update({"model_megabytes": size / 1e6})
        self.about = {key: model.manifest[key] for key in _RECORDED if key in model.manifest}
        if isinstance(trainer.system, ClassicalSystem):
            self.about["templates"] = list(map(str, trainer.system.templates))
        list(model.predict(examples[:1]))  # the first document pays for word lists and parsers
        return model

    def predict(self, model: Model, example: Example) -> Example:
        """One document's answer."""
        started = _clock()
        (predicted,) = model.predict([example])
        self._resolving_seconds += _clock() - started
        self._tokens += len(example.document.words)
        return predicted

    def costs(self) -> dict[str, float]:
        """The mean over the models."""
        if not self._models:
            return {}
        costs = {name: total / self._models for name, total in self._totals.items()}
        costs["tokens_a_second"] = self._tokens / max(self._resolving_seconds, 1e-9)
        if peak := peak_megabytes():
            costs["peak_megabytes"] = peak
        return {name: round(value, 2) for name, value in costs.items()}


def _clock() -> float:
    """Processor time, which other work on the machine leaves alone. A GPU's time is not in it."""
    torch = sys.modules.get("torch")
    return time.perf_counter() if torch and torch.cuda.is_available() else time.process_time()


def _hardware() -> dict[str, Any]:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text("utf-8").splitlines()
        processor = next(line for line in lines if line.startswith("model name")).split(": ")[1]
    found = {"processor": processor, "cores": os.cpu_count(), "python": platform.python_version()}
    if torch := sys.modules.get("torch"):  # only if the run imported it
        found["threads"] = torch.get_num_threads()
        found["gpu"] = torch.cuda.get_device_name() if torch.cuda.is_available() else None
    return found


def peak_megabytes() -> float:
    """The most memory that this process has held, or 0 where the platform does not say."""
    if sys.platform == "win32":
        return 0
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def splits(data: Data) -> tuple[list[Example], list[Example]]:
    """What is trained on, and what is scored."""
    corpora = [Specification.parse(text).corpus() for text in data.train]
    train = mixed(corpora, get_language(data.language))
    return train, as_key(read(data.dev)) if data.dev else [train[i] for i in scorable(train)]


def measure(task: Task) -> RunResult:
    """Train, predict and count. Costs are the mean over the folds."""
    recipe, data, meter = task.recipe, task.data, _Meter(task)
    train, key = splits(data)
    inputs = task.inputs() | {"the corpus": layers_digest([*train, *key])}
    if recipe.response:
        predicted = list(read(task.folder / recipe.response))
    elif data.folds:
        predicted = cross_validate(_shown(train, task), data.folds, meter.train, meter.predict)
    else:
        dev = _shown(key, task)
        model = meter.train(_shown(train, task), dev)
        predicted = [meter.predict(model, example) for example in dev]
    how: Any = {"match": data.match, "singletons": data.singletons, "language": data.language}
    scores, documents = score(key, predicted, **how), []
    for (gold, own), counts in zip(pair_documents(key, predicted), scores.counts, strict=True):
        least = 2 if data.singletons == "drop" else 1
        wanted, given = (tuple(c for c in side.clusters if len(c) >= least) for side in (gold, own))
        breakdown = break_down(replace(gold, clusters=wanted), given, get_language(data.language))
        named = dict(zip(metrics.ROWS, counts.round(9).tolist(), strict=True))
        chains = [[[m.start, m.end] for m in chain] for chain in own.clusters]
        document = gold.document
        documents.append(
            Scored(document.id, document.genre, len(document.words), named, breakdown, chains)
        )
    return RunResult(
        {name: value for name, value in asdict(recipe).items() if value},
        recipe.digest,
        task.seed,
        data_of(data, train, key),
        scores.signature,
        meter.about,
        _hardware(),
        meter.costs(),
        documents,
        inputs,
    )


def layers_digest(examples: Sequence[Example]) -> str:
    """A hash of what ``data_of`` leaves out: the annotation that systems read."""
    digest = hashlib.sha256()
    for own in (example.document for example in examples):
        trees = own.trees and (own.trees.labels, own.trees.parents)
        arcs = own.dependencies and (own.dependencies.governors, own.dependencies.relations)
        entities = [(entity.start, entity.end, entity.label) for entity in own.entities or ()]
        columns = own.sentence_starts, own.tags, own.lemmas, own.speakers, own.genre
        digest.update(ascii((columns, trees, arcs, entities)).encode())
    return digest.hexdigest()[:16]


def data_of(data: Data, train: Sequence[Example], key: Sequence[Example]) -> dict[str, Any]:
    """What identifies a result's data."""
    return {"train": describe(train), "scored": describe(key), "folds": data.folds}

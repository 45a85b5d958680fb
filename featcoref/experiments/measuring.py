"""One run, from data to result. It gets a process of its own, so that its memory is its own."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from featcoref import storage
from featcoref.annotate.annotator import Annotator
from featcoref.annotate.parser import TAGGER
from featcoref.classical.system import ClassicalSystem
from featcoref.classical.templates import sets
from featcoref.core.coreference import Example
from featcoref.core.document import Document, Trees
from featcoref.core.errors import FeatcorefError
from featcoref.corpora.catalogue import read
from featcoref.corpora.specification import read_key
from featcoref.evaluation import brackets, metrics
from featcoref.evaluation.breakdowns import break_down
from featcoref.evaluation.scorer import pair_documents, score
from featcoref.evaluation.words import aligned_only
from featcoref.experiments.costs import hardware, peak_megabytes, stopwatch
from featcoref.experiments.results import RunResult, Scored
from featcoref.experiments.task import (
    TEST,
    Task,
    corpus_digest,
    data_inputs,
    data_of,
    shown,
    some_texts,
    splits,
)
from featcoref.formats import files
from featcoref.languages import get_language
from featcoref.languages.identification import other_tags
from featcoref.languages.language import Language
from featcoref.pipeline.folder import MANIFEST
from featcoref.pipeline.model import Model, load
from featcoref.pipeline.training import cross_validate, describe

_RECORDED = "settings rules deps parser versions chosen_on_dev learning_curve parent".split()


def _is_on_projected_trees(model: Model, example: Example) -> bool:
    """Whether a model reads trees that are made from dependencies."""
    if not model.annotator.deps or model.annotator.language.is_universal:
        return model.manifest["settings"].get("graph") in ("constituents", "both")
    trees = model.annotator.complete([example.document])[0].trees
    return bool(trees and trees.origin == "converted")


class _Meter:
    """Trains and predicts for a task, and adds up the time and the space that it takes."""

    def __init__(self, task: Task) -> None:
        self.task, self.about = task, dict[str, Any]()
        self._models = self._tokens = 0
        self._selected: list[list[str]] = []  # the templates that each fold added
        self.trees: dict[str, Trees] = {}  # those that the models saw, by their documents' ids
        self._resolving_seconds, self._totals = 0.0, Counter[Any]()

    @contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        seconds = stopwatch()
        yield
        self._totals.update({name: seconds()})

    def train(self, examples: Sequence[Example], dev: Sequence[Example] = ()) -> Model:
        """Train, save and reload a model, so that like a user's it reads from no cache."""
        task, trainer = self.task, self.task.trainer()
        work, examples = task.work / str(self._models), some_texts(examples, task.recipe.documents)
        with tempfile.TemporaryDirectory() as temporary:
            if selector := task.selector(trainer):
                with self._timed("selection_seconds"):
                    found = selector.run(trainer.annotate(examples)[0], work / "selection.journal")
                storage.write_text(
                    chosen := Path(temporary, "chosen.toml"), sets.dumps(found.templates)
                )
                before = getattr(trainer.system, "templates", ())
                self._selected.append([str(one) for one in found.templates if one not in before])
                trainer = task.trainer(str(chosen))
            is_resumed = any(work.rglob("checkpoint.*"))
            with nullcontext() if is_resumed else self._timed("training_seconds"):
                model = trainer.train(examples, dev, work)
            folder = task.kept.model if task.kept else Path(temporary, "model")
            folder = folder / f"fold-{self._models}" if task.data.folds else folder
            model.save(folder, overwrite=True)
            size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
            model = load(folder, any_language=True)
        self._models += 1
        self._totals.update({"model_megabytes": size / 1e6})
        self.about = {key: model.manifest[key] for key in _RECORDED if key in model.manifest}
        if isinstance(trainer.system, ClassicalSystem):
            self.about["templates"] = list(map(str, trainer.system.templates))
        self.about |= {"selected": self._selected} if selector else {}
        self.about |= {"projected": True} if _is_on_projected_trees(model, examples[0]) else {}
        list(model.predict(examples[:1]))  # the first document pays for word lists and parsers
        return model

    def predict(self, model: Model, examples: Sequence[Example]) -> list[Example]:
        """Resolve some documents, and time that."""
        seconds = stopwatch()
        predicted = list(model.predict(examples))
        self._resolving_seconds += seconds()
        self._tokens += sum(len(example.document.words) for example in examples)
        recipe = self.task.recipe
        has_other_trees = recipe.reparse or recipe.syntax or recipe.shuffle_trees
        if model.annotator.deps and (has_other_trees or "trees" in recipe.hide):
            seen = model.annotator.complete([example.document for example in examples])
            self.trees |= {document.id: document.trees for document in seen if document.trees}
        return predicted

    def costs(self) -> dict[str, float]:
        """The costs, as means over the models."""
        if not self._models:
            return {}
        costs = {name: total / self._models for name, total in self._totals.items()}
        costs["tokens_a_second"] = self._tokens / max(self._resolving_seconds, 1e-9)
        if peak := peak_megabytes():
            costs["peak_megabytes"] = peak
        return {name: round(value, 2) for name, value in costs.items()}


def with_known_tags(
    documents: Sequence[Document], language: Language, parser: str | None
) -> list[Document]:
    """The documents, with a parser's tags where they have none that the analyses know."""
    annotator, found = None, []
    for document in documents:
        if document.words and (not language.tags_of(document) or other_tags([document], language)):
            document = Document(document.id, document.words, document.sentence_starts)
            with suppress(FeatcorefError):  # there is no parser, and the tables will say so
                how: Any = (None, TAGGER) if language.segment and not parser else ("given", parser)
                annotator = annotator or Annotator(
                    language, how[0], how[1], cached=True, any_language=True
                )
                (document,) = annotator.complete([document])
        found.append(document)
    return found


def _by_metric(counts: Any, index: int) -> dict[str, list[float]]:
    rows = [] if counts is None else counts[index].round(9).tolist()
    return dict(zip(metrics.ROWS, rows, strict=False))


def _scored(
    key: Sequence[Example], predicted: Sequence[Example], task: Task, trees: Mapping[str, Trees]
) -> tuple[str, list[Scored]]:
    """The scorer's signature, and each document's counts."""
    scoring, language = task.data.scoring, get_language(task.data.language)
    tagged = with_known_tags([example.document for example in key], language, task.recipe.parser)
    scores, documents = score(key, predicted, **asdict(scoring)), []
    for index, (gold, answer) in enumerate(pair_documents(key, predicted)):
        aligned = scoring.aligned(gold, answer)
        given = tuple(tuple(aligned.get(m, m) for m in chain) for chain in scoring.counted(answer))
        breakdown = break_down(Example(tagged[index], scoring.counted(gold)), given, language)
        named, linked = (
            _by_metric(c, index) for c in (scores.counts, scores.counts_without_singletons)
        )
        chains = [[[m.start, m.end] for m in chain] for chain in answer.clusters]
        document = gold.document
        if document.trees and document.id in trees:
            breakdown["brackets"] = {"all": brackets.count(document.trees, trees[document.id])}
        about = document.id, document.genre, len(document.words)
        documents.append(Scored(*about, named, breakdown, chains, linked))
    return scores.signature, documents


def _with_test(
    result: RunResult,
    task: Task,
    answer: Callable[[list[Example]], list[Example]],
    trees: Mapping[str, Trees],
) -> RunResult:
    """Add the test scores. Test is read only now, when there is nothing left to decide."""
    if not task.data.test:
        return result
    key = read_key(task.data.test)
    if not (predicted := answer(key)):
        return result
    if task.kept:
        _keep(key, predicted, task.kept.test_response)
    inputs = task.inputs() | result.inputs | {TEST: corpus_digest(key)}
    documents = _scored(key, predicted, task, trees)[1]
    return replace(result, inputs=inputs, test=describe(key), test_documents=documents)


def _keep(key: Sequence[Example], predicted: Sequence[Example], path: Path) -> None:
    pairs = pair_documents(key, predicted)
    answers = [Example(gold.document, answer.clusters) for gold, answer in pairs]
    answers = [replace(one, clusters=aligned_only(one.clusters)) for one in answers]
    mentions = (mention for answer in answers for chain in answer.clusters for mention in chain)
    is_plain = not any(mention.empty_nodes or mention.gaps for mention in mentions)
    files.write(answers, path if is_plain else path.with_suffix(".conllu"), lose=["crossing"])


def _among(response: Sequence[Example], key: Sequence[Example]) -> list[Example]:
    """Another tool's answers to some of the documents that it was given."""
    ids = {name for one in key for name in (one.document.id, f"{one.document.id}_0")}
    return [example for example in response if example.document.id in ids]


def measure(task: Task) -> RunResult:
    """Train, predict and count. A run that has finished, and kept its model, is only tested."""
    task.load_plugins()
    recipe, data, meter, model = task.recipe, task.data, _Meter(task), None

    def answer(key: list[Example]) -> list[Example]:
        if recipe.response:
            response = list(read(task.folder / recipe.response))
            return _among(response, key) if data.test else response
        assert model
        return meter.predict(model, shown(key, task))

    if task.finished and task.kept and (task.kept.model / MANIFEST).exists():
        model = load(task.kept.model, any_language=True)
        model.use_caches()
        return _with_test(task.finished, task, answer, meter.trees)
    train, key = splits(data)
    inputs = task.inputs() | data_inputs(train, key)
    if data.folds and not recipe.response:
        predicted = cross_validate(shown(train, task), data.folds, meter.train, meter.predict)
    else:
        model = None if recipe.response else meter.train(shown(train, task), shown(key, task))
        predicted = answer(key)
    signature, documents = _scored(key, predicted, task, meter.trees)
    if task.kept:
        _keep(key, predicted, task.kept.response)
    result = RunResult(
        recipe.given,
        task.seed,
        data_of(data, train, key),
        signature,
        meter.about,
        hardware(),
        meter.costs(),
        documents,
        task.inputs() | inputs,  # by now, plugins have read all that they need
    )
    if model:  # the timing is over, and a corpus's runs share their encodings of test
        model.use_caches()
    return _with_test(result, task, answer, meter.trees)

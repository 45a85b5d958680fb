"""One run of one seed: its recipe with the paths resolved, and the data that it sees."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from featcoref import migrations, shipped, storage
from featcoref.annotate.other_parses import parses_of
from featcoref.classical.features.plugins import FEATURES, load_plugin
from featcoref.classical.features.probing import digests
from featcoref.classical.selection.selector import Plan, Selector
from featcoref.classical.system import ClassicalSystem
from featcoref.classical.templates import sets
from featcoref.core.coreference import Example, text_order
from featcoref.core.digests import Digests, digest
from featcoref.core.errors import UsageError
from featcoref.core.settings import override
from featcoref.core.system import Options
from featcoref.corpora.catalogue import read
from featcoref.corpora.specification import Specification, read_key
from featcoref.experiments.results import RunResult
from featcoref.experiments.spec import FILE, Data, Recipe
from featcoref.formats.reading import split_options
from featcoref.languages import get_language
from featcoref.pipeline.folder import MANIFEST, model_folder, read_manifest
from featcoref.pipeline.mixing import mixed, scorable
from featcoref.pipeline.training import Trainer, describe, parent_of
from featcoref.syntax.shuffling import with_shuffled_trees

TEST = "the test corpus"  # among a result's inputs
_PARSED_LAYERS = ("tags", "lemmas", "trees", "dependencies", "entities", "upos", "feats")


@dataclass(frozen=True, slots=True)
class KeptFiles:
    """Where a run's model and responses go."""

    model: Path
    response: Path
    test_response: Path

    @classmethod
    def under(cls, out: Path, name: str) -> "KeptFiles":
        """In an experiment's folder of results."""
        responses = (out / "responses" / f"{name}{part}.jsonlines" for part in ("", ".test"))
        return cls(out / "models" / name, *responses)


@dataclass(frozen=True, slots=True)
class Task:
    """One run of one seed. Paths are relative to ``folder``; ``work`` lets a killed run resume."""

    name: str
    recipe: Recipe
    seed: int
    data: Data
    folder: Path
    work: Path
    version: int | None  # of the experiment file
    kept: KeptFiles | None = None
    finished: RunResult | None = None  # an earlier result, which lacks only the test documents

    def load_plugins(self) -> None:
        """Run the recipe's plugins in this process."""
        for name in self.recipe.plugin:
            load_plugin(self.folder / name)

    def _located(self, feats: str) -> str:
        def locate(part: str) -> str:
            if (self.folder / part).is_file():
                return str(self.folder / part)
            return sets.meant_by(part, self.data.language, self.folder / FILE, self.version)

        return "+".join(map(locate, feats.split("+")))

    def _parent(self) -> str | Path:
        folder = self.folder / (name := str(self.recipe.start))
        return name if name in shipped.MODELS and not (folder / MANIFEST).exists() else folder

    def inputs(self, earlier: Collection[str] = ()) -> dict[str, str]:
        """A hash of each of the user's files that the recipe leads to, and that is still there."""
        recipe, found = self.recipe, {}
        for feats in (recipe.feats, (recipe.select or {}).get("pool")):
            if isinstance(feats, str) and (paths := self._located(feats)) != feats:
                templates = sets.dumps(sets.load(paths, self.data.language), version=1)
                found[feats] = hashlib.sha256(templates.encode()).hexdigest()[:16]
        parser, encoder = (recipe.parser or "").partition(":")[2], recipe.settings.get("encoder")
        for name in filter(None, (recipe.response, recipe.syntax, *recipe.plugin, encoder)):
            if (path := self.folder / split_options(str(name), self.folder)[0]).exists():
                found[str(name)] = storage.checksum(path)
        for name in filter(None, (parser, encoder)):  # which may also be in the working folder
            if str(name) not in found and Path(str(name)).is_dir():
                found[str(name)] = storage.checksum(Path(str(name)))
        if recipe.start and (manifest := model_folder(self._parent()) / MANIFEST).exists():
            found[recipe.start] = digest(files=read_manifest(manifest.parent)["files"])
        plugins = {(self.folder / name).absolute() for name in recipe.plugin}
        files = {name: Path(one.function.__code__.co_filename) for name, one in FEATURES.items()}
        names = [name for name, file in files.items() if file.absolute() in plugins]
        return found | digests(names, get_language(self.data.language), earlier)

    def trainer(self, feats: str | None = None) -> Trainer:
        """The trainer that the recipe describes, checked."""
        recipe = self.recipe
        feats = feats or (recipe.feats and self._located(recipe.feats))
        settings = migrations.run_defaults(recipe.system, self.version) | dict(recipe.settings)
        if (encoder := self.folder / str(settings.get("encoder"))).is_dir():
            settings["encoder"] = str(encoder)
        parent = parent_of(self._parent()) if recipe.start else None
        options = Options(
            recipe.system, feats, self.data.language, settings, self.seed, None, parent
        )
        trainer = Trainer(options, cast(Any, recipe.deps), recipe.parser, self.data.any_language)
        if not (feats or parent) and isinstance(trainer.system, ClassicalSystem):
            return self.trainer(self._located(trainer.system.default_feats))
        return trainer

    def selector(self, trainer: Trainer) -> Selector | None:
        """The search for templates, checked, if the recipe has one."""
        if (options := self.recipe.select) is None:
            return None
        if not isinstance(trainer.system, ClassicalSystem) or self.recipe.system == "boosted":
            raise UsageError(f"{self.recipe.system} cannot select templates; remove `select`")
        if self.recipe.start:
            raise UsageError("selection starts from no model; remove `select`, or `from`")
        if isinstance(pool := options.get("pool"), str):
            options = {**options, "pool": self._located(pool)}
        return Selector(trainer.system, override(Plan(), options))


def shown(examples: Sequence[Example], task: Task) -> list[Example]:
    """The examples with the layers that the run may see."""
    recipe, seen = task.recipe, []
    parses = parses_of(examples, read(task.folder / recipe.syntax)) if recipe.syntax else None
    for number, example in enumerate(examples):
        document = example.document
        if parses or recipe.reparse:
            parse = parses[number] if parses else None
            layers: dict[str, Any] = {name: getattr(parse, name, None) for name in _PARSED_LAYERS}
            document = replace(document, **layers)
        for name in recipe.hide:
            without: dict[str, Any] = {"tags": document.upos} if name == "xpos" else {name: None}
            document = replace(document, **without)
        if recipe.gold_mentions:
            mentions = sorted((m for chain in example.clusters for m in chain), key=text_order)
            spans = dict.fromkeys((m.start, m.end) for m in mentions if m.start < m.end)
            document = replace(document, mentions=tuple(spans))
        seen.append(replace(example, document=document))
    if recipe.shuffle_trees:
        if not all(example.document.trees for example in seen if example.document.words):
            raise UsageError("shuffle_trees needs the corpus's own trees; remove it, or add those")
        shuffled = with_shuffled_trees([example.document for example in seen], task.seed)
        return [replace(e, document=d) for e, d in zip(seen, shuffled, strict=True)]
    return seen


def some_texts(examples: Sequence[Example], count: int | None) -> list[Example]:
    """That many of the wholly annotated texts, evenly spread, and all the others."""
    names = list(dict.fromkeys(e.document.name for e in examples if e.judged is None))
    if (count := count or len(names)) > len(names):
        raise UsageError(f"there are only {len(names)} texts to train on; lower `documents`")
    kept = {names[place * len(names) // count] for place in range(count)}
    return [e for e in examples if e.judged is not None or e.document.name in kept]


def splits(data: Data) -> tuple[list[Example], list[Example]]:
    """What is trained on, and what is scored."""
    corpora = [Specification.parse(text).corpus() for text in data.train]
    train = mixed(corpora, get_language(data.language))
    return train, read_key(data.dev) if data.dev else [train[i] for i in scorable(train)]


def corpus_digest(examples: Sequence[Example]) -> str:
    """A hash of everything that was read: every layer, and every mention's pieces and head."""
    return digest(examples=[example.digest for example in examples])


def data_inputs(train: Sequence[Example], key: Sequence[Example]) -> Digests:
    """The hashes by which a result knows its training and scored documents."""
    types = [sorted((example.types or {}).items()) for example in train]
    return {
        "the training corpus": corpus_digest(train),
        "an entity type in the training corpus": digest(types=types),
        "the scored corpus": corpus_digest(key),
    }


def data_of(data: Data, train: Sequence[Example], key: Sequence[Example]) -> dict[str, Any]:
    """What identifies a result's data."""
    return {"train": describe(train), "scored": describe(key), "folds": data.folds}
